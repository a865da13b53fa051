// torch.classes.tfal.CTCDecoder, and the ops that take one, for
// TorchScript and for older exported programs. Saved models hold these names
// and signatures, so a changed contract needs a new name.

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ATen/core/Tensor.h"
#include "ATen/ops/empty.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/torch/class_stream.h"
#include "tensorflow_addons_like/torch/class_values.h"
#include "tensorflow_addons_like/torch/ctc_calls.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_padded.h"
#include "torch/custom_class.h"
#include "torch/library.h"

namespace tfal::pytorch {
namespace {

using ::at::Tensor;
using ::c10::intrusive_ptr;
using Lengths = std::optional<Tensor>;
using Strings = std::vector<std::string>;
using Phrases = std::optional<Strings>;
using Counts = std::vector<int64_t>;

// A call's hotwords, and all its items' in a row, with each item's number.
struct CallPhrases {
  Phrases shared;
  Strings by_item = {};
  std::optional<Counts> counts = {};
};

std::vector<ctc::Hotword> Parsed(Phrases phrases) {
  return ctc::ParseHotwords(std::move(phrases).value_or(Strings()));
}

// `counts` says how many of `phrases` each item has.
std::vector<std::vector<ctc::Hotword>> ListsOf(Strings phrases,
                                               const Counts& counts) {
  std::vector<std::vector<ctc::Hotword>> lists;
  auto next = std::make_move_iterator(phrases.begin());
  const auto end = std::make_move_iterator(phrases.end());
  for (const int64_t count : counts) {
    TORCH_CHECK(count >= 0 && count <= end - next,
                "the counts do not add up to the number of phrases");
    lists.push_back(ctc::ParseHotwords({next, next + count}));
    next += count;
  }
  TORCH_CHECK(next == end, "the counts do not add up to the number of phrases");
  return lists;
}

// Dense values, or a TopK.
struct Emissions {
  Tensor values;
  std::optional<Tensor> classes = std::nullopt;
};

std::optional<pytorch::Tensor> IfAny(const std::optional<Tensor>& tensor) {
  return tensor ? std::optional(ToStable(*tensor)) : std::nullopt;
}

// Immutable. Its state is the bytes of a decoder's file, as a uint8 tensor.
class CTCDecoder : public torch::CustomClassHolder {
 public:
  explicit CTCDecoder(const Tensor& state) {
    TORCH_CHECK_TYPE(state.scalar_type() == at::kByte,
                     "a decoder's state must be a uint8 tensor");
    const Tensor bytes = state.cpu().contiguous();
    hosted_ = CatchErrors([&] {
      return ctc::HostedDecoder::Open(
          Bytes::Copy({static_cast<const char*>(bytes.const_data_ptr()),
                       static_cast<size_t>(bytes.numel())}),
          "the stored decoder");
    });
  }

  // Whoever loads a model has not seen what ctc.Decoder said when it was made.
  static intrusive_ptr<CTCDecoder> Restore(const Tensor& state) {
    auto self = c10::make_intrusive<CTCDecoder>(state);
    for (const std::string& warning : self->hosted_->decoder()->Warnings()) {
      TORCH_WARN(warning);
    }
    return self;
  }

  Tensor State() const {
    const Bytes& file = hosted_->file();
    Tensor state = at::empty({static_cast<int64_t>(file.size())}, at::kByte);
    std::copy_n(file.data(), file.size(), static_cast<char*>(state.data_ptr()));
    return state;
  }

  // What a tracer may know: no tensors, and the file's checksum.
  auto Flatten() const {
    const std::string_view file = hosted_->file().view();
    int64_t checksum = 0;
    for (const uint8_t byte : file.substr(file.size() - 4)) {
      checksum = checksum << 8 | byte;
    }
    return std::make_tuple(
        std::tuple<std::string, int64_t>("checksum", checksum));
  }

  auto Decode(const Emissions& emissions, const Lengths& lengths,
              CallPhrases hotwords) const {
    return CatchErrors([&] {
      auto all = Search(emissions, lengths, std::move(hotwords), std::nullopt);
      const Tensor score = FieldOf(all, emissions, "score");
      OneResult::Outer batch;
      for (auto& result : all) Append(FieldsOf(std::move(result)), batch);
      return ToTuple(batch, score);
    });
  }

  auto DecodeNbest(const Emissions& emissions, int64_t nbest,
                   const Lengths& lengths, CallPhrases hotwords) const {
    return CatchErrors([&] {
      auto all = Search(emissions, lengths, std::move(hotwords), nbest);
      const Tensor score = FieldOf(all, emissions, "score", nbest);
      OneResult::Outer::Outer batch;
      for (auto next = all.begin(); next != all.end();) {
        OneResult::Outer list;
        for (int64_t rank = 0; rank < nbest; ++rank) {
          Append(FieldsOf(std::move(*next++)), list);
        }
        Append(std::move(list), batch);
      }
      return ToTuple(batch, score);
    });
  }

  std::tuple<Tensor, Tensor, Tensor> DecodeLabels(const Emissions& emissions,
                                                  const Lengths& lengths,
                                                  CallPhrases hotwords) const {
    return CatchErrors([&] {
      const auto all = Search(emissions, lengths, std::move(hotwords),
                              std::nullopt, /*with_words=*/false);
      return std::tuple(FieldOf(all, emissions, "wide_labels"),
                        FieldOf(all, emissions, "label_lengths"),
                        FieldOf(all, emissions, "score"));
    });
  }

  intrusive_ptr<CTCStream> Stream(Phrases hotwords,
                                  std::optional<int64_t> flush_after) const {
    return CatchErrors([&] {
      return c10::make_intrusive<CTCStream>(
          hosted_->decoder(), Parsed(std::move(hotwords)), flush_after);
    });
  }

 private:
  static Tensor FieldOf(const std::vector<ctc::Hypothesis>& all,
                        const Emissions& emissions, const char* name,
                        std::optional<int64_t> nbest = std::nullopt) {
    const Tensor& values = emissions.values;
    const Results results = {all, values.sizes().vec(), nbest};
    return FromStable(PaddedField(results, name)).to(values.device());
  }

  std::vector<ctc::Hypothesis> Search(const Emissions& emissions,
                                      const Lengths& lengths,
                                      CallPhrases phrases,
                                      std::optional<int64_t> nbest,
                                      bool with_words = true) const {
    std::optional<std::vector<ctc::BatchHotwords::List>> by_item;
    if (phrases.counts) {
      by_item = ListsOf(std::move(phrases.by_item), *phrases.counts);
    }
    const ctc::Decoder& decoder = *hosted_->decoder();
    const ctc::BatchHotwords hotwords(
        decoder, Parsed(std::move(phrases.shared)), std::move(by_item));
    return DecodeBatch(decoder,
                       {ToStable(emissions.values), IfAny(emissions.classes)},
                       IfAny(lengths), hotwords, nbest, with_words);
  }

  std::shared_ptr<const ctc::HostedDecoder> hosted_;
};

TORCH_LIBRARY_FRAGMENT(tfal, library) {
  using Self = intrusive_ptr<CTCDecoder>;
  DefineStreams(library);
  library.class_<CTCDecoder>("CTCDecoder")
      .def(torch::init<Tensor>())
      .def("decode",
           [](const Self& self, const Tensor& emissions, const Lengths& lengths,
              Phrases hotwords) {
             return self->Decode({emissions}, lengths, {std::move(hotwords)});
           })
      .def("decode_nbest",
           [](const Self& self, const Tensor& emissions, int64_t nbest,
              const Lengths& lengths, Phrases hotwords) {
             return self->DecodeNbest({emissions}, nbest, lengths,
                                      {std::move(hotwords)});
           })
      .def("decode_items",
           [](const Self& self, const Tensor& emissions, const Lengths& lengths,
              Phrases hotwords, Strings by_item, Counts counts) {
             return self->Decode(
                 {emissions}, lengths,
                 {std::move(hotwords), std::move(by_item), std::move(counts)});
           })
      .def("decode_items_nbest",
           [](const Self& self, const Tensor& emissions, int64_t nbest,
              const Lengths& lengths, Phrases hotwords, Strings by_item,
              Counts counts) {
             return self->DecodeNbest(
                 {emissions}, nbest, lengths,
                 {std::move(hotwords), std::move(by_item), std::move(counts)});
           })
      .def("decode_top_k",
           [](const Self& self, const Tensor& values, const Tensor& classes,
              const Lengths& lengths, Phrases hotwords, Strings by_item,
              std::optional<Counts> counts) {
             return self->Decode(
                 {values, classes}, lengths,
                 {std::move(hotwords), std::move(by_item), std::move(counts)});
           })
      .def("decode_top_k_nbest",
           [](const Self& self, const Tensor& values, const Tensor& classes,
              int64_t nbest, const Lengths& lengths, Phrases hotwords,
              Strings by_item, std::optional<Counts> counts) {
             return self->DecodeNbest(
                 {values, classes}, nbest, lengths,
                 {std::move(hotwords), std::move(by_item), std::move(counts)});
           })
      .def("stream",
           [](const Self& self, Phrases hotwords) {
             return self->Stream(std::move(hotwords), std::nullopt);
           })
      .def("stream_with_flushes", &CTCDecoder::Stream)
      .def("__obj_flatten__", &CTCDecoder::Flatten)
      .def_pickle(
          [](const intrusive_ptr<CTCDecoder>& self) { return self->State(); },
          [](Tensor state) { return CTCDecoder::Restore(state); });

  library.def(
      "ctc_decode_labels(__torch__.torch.classes.tfal.CTCDecoder decoder, "
      "Tensor emissions, Tensor? lengths, str[]? hotwords) -> "
      "(Tensor, Tensor, Tensor)");
  library.impl(
      "ctc_decode_labels", c10::DispatchKey::CompositeExplicitAutograd,
      [](const intrusive_ptr<CTCDecoder>& decoder, const Tensor& emissions,
         const Lengths& lengths, Phrases hotwords) {
        return decoder->DecodeLabels({emissions}, lengths,
                                     {std::move(hotwords)});
      });
  library.def(
      "ctc_decode_item_labels(__torch__.torch.classes.tfal.CTCDecoder decoder, "
      "Tensor emissions, Tensor? lengths, str[]? hotwords, str[] by_item, "
      "int[] counts) -> (Tensor, Tensor, Tensor)");
  library.impl(
      "ctc_decode_item_labels", c10::DispatchKey::CompositeExplicitAutograd,
      [](const Self& decoder, const Tensor& emissions, const Lengths& lengths,
         Phrases hotwords, Strings by_item, c10::IntArrayRef counts) {
        return decoder->DecodeLabels(
            {emissions}, lengths,
            {std::move(hotwords), std::move(by_item), counts.vec()});
      });
  library.def(
      "ctc_decode_top_k_labels(__torch__.torch.classes.tfal.CTCDecoder "
      "decoder, "
      "Tensor log_probabilities, Tensor classes, Tensor? lengths, "
      "str[]? hotwords, str[] by_item, int[]? counts) -> (Tensor, Tensor, "
      "Tensor)");
  library.impl(
      "ctc_decode_top_k_labels", c10::DispatchKey::CompositeExplicitAutograd,
      [](const Self& decoder, const Tensor& values, const Tensor& classes,
         const Lengths& lengths, Phrases hotwords, Strings by_item,
         at::OptionalIntArrayRef counts) {
        CallPhrases phrases = {std::move(hotwords), std::move(by_item)};
        if (counts) phrases.counts = counts->vec();
        return decoder->DecodeLabels({values, classes}, lengths,
                                     std::move(phrases));
      });
  // A search has no gradient.
  for (const char* name : {"ctc_decode_labels", "ctc_decode_item_labels",
                           "ctc_decode_top_k_labels"}) {
    library.impl(name, c10::DispatchKey::Autograd,
                 torch::CppFunction::makeFallthrough());
  }
}

}  // namespace
}  // namespace tfal::pytorch
