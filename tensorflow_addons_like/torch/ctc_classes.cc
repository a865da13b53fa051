// torch.classes.tfal.CTCDecoder, and the ops that torch.compile and
// torch.export can trace. Saved models hold these names and signatures, so a
// changed contract needs a new name.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/core/Tensor.h"
#include "ATen/ops/empty.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_inputs.h"
#include "tensorflow_addons_like/torch/ctc_outputs.h"
#include "tensorflow_addons_like/torch/ctc_stream.h"
#include "tensorflow_addons_like/torch/ctc_top_k.h"
#include "torch/custom_class.h"
#include "torch/library.h"

namespace tfal {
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

std::vector<ctc::Hotword> HotwordsOf(Phrases phrases) {
  return ctc::ParseHotwords(std::move(phrases).value_or(Strings()));
}

// Calls `work(item)` on PyTorch's intra-op threads.
template <typename Work>
void ForEachItem(int64_t items, const Work& work) {
  WorkQueue queue(items);
  at::parallel_for(0, std::min<int64_t>(at::get_num_threads(), items), 1,
                   [&](int64_t, int64_t) { queue.Drain(work); });
  queue.RethrowFailure();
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

  auto Decode(const Input& emissions, const Lengths& lengths,
              CallPhrases hotwords) const {
    return WithCall(emissions, lengths, hotwords, {}, [&](const auto& call) {
      const Tensor score = at::empty({call.items()}, at::kFloat);
      float* const scores = score.data_ptr<float>();
      std::vector<std::optional<OneResult>> items(call.items());
      ForEachItem(call.items(), [&](int64_t item) {
        ctc::Hypothesis best = std::move(call.Decode(item)[0]);
        scores[item] = best.score;
        items[item] = FieldsOf(labels(), std::move(best));
      });
      return ToTuple(std::move(items), score.to(emissions.values.device()));
    });
  }

  auto DecodeNbest(const Input& emissions, int64_t nbest,
                   const Lengths& lengths, CallPhrases hotwords) const {
    return WithCall(emissions, lengths, hotwords, nbest, [&](const auto& call) {
      const Tensor score = at::empty({call.items(), nbest}, at::kFloat);
      float* const scores = score.data_ptr<float>();
      std::vector<std::optional<OneResult::Outer>> items(call.items());
      ForEachItem(call.items(), [&](int64_t item) {
        float* next_score = scores + item * nbest;
        OneResult::Outer& list = items[item].emplace();
        for (ctc::Hypothesis& hypothesis : call.Decode(item)) {
          *next_score++ = hypothesis.score;
          Append(FieldsOf(labels(), std::move(hypothesis)), list);
        }
      });
      return ToTuple(std::move(items), score.to(emissions.values.device()));
    });
  }

  // Labels [batch, time] padded with -1, their counts, and the scores.
  std::tuple<Tensor, Tensor, Tensor> DecodeLabels(const Input& emissions,
                                                  const Lengths& lengths,
                                                  CallPhrases hotwords) const {
    return WithCall(emissions, lengths, hotwords, {}, [&](const auto& call) {
      const int64_t frames = emissions.values.size(1);
      const Tensor padded = at::empty({call.items(), frames}, at::kLong);
      const Tensor count = at::empty({call.items()}, at::kLong);
      const Tensor score = at::empty({call.items()}, at::kFloat);
      int64_t* const rows = padded.data_ptr<int64_t>();
      int64_t* const counts = count.data_ptr<int64_t>();
      float* const scores = score.data_ptr<float>();
      ForEachItem(call.items(), [&](int64_t item) {
        const ctc::Hypothesis best = std::move(call.Decode(item)[0]);
        int64_t* label = rows + item * frames;
        for (const ctc::Token& token : best.tokens) *label++ = token.label;
        std::fill(label, rows + (item + 1) * frames, -1);
        counts[item] = best.tokens.size();
        scores[item] = best.score;
      });
      const at::Device device = emissions.values.device();
      return std::tuple(padded.to(device), count.to(device), score.to(device));
    });
  }

  intrusive_ptr<CTCStream> Stream(Phrases hotwords,
                                  std::optional<int64_t> flush_after) const {
    return CatchErrors([&] {
      const auto compiled =
          hosted_->decoder()->CompileHotwords(HotwordsOf(std::move(hotwords)));
      if (compiled) WarnOf(compiled->warning());
      return c10::make_intrusive<CTCStream>(hosted_->decoder(), compiled,
                                            flush_after);
    });
  }

 private:
  const ctc::Labels& labels() const { return hosted_->decoder()->labels(); }

  // Takes the phrases.
  ctc::BatchHotwords Compile(CallPhrases& phrases) const {
    std::optional<std::vector<ctc::BatchHotwords::List>> by_item;
    if (phrases.counts) {
      by_item = ListsOf(std::move(phrases.by_item), *phrases.counts);
    }
    ctc::BatchHotwords compiled(*hosted_->decoder(),
                                HotwordsOf(std::move(phrases.shared)),
                                std::move(by_item));
    WarnOf(compiled.warning());
    return compiled;
  }

  // Checks the inputs, and returns `body(call)`.
  template <typename Body>
  std::invoke_result_t<Body, const ctc::BatchCall&> WithCall(
      const Input& emissions, const Lengths& lengths, CallPhrases& hotwords,
      std::optional<int64_t> nbest, Body body) const {
    return CatchErrors([&] {
      const auto compiled = Compile(hotwords);
      ctc::CheckBatchShape(emissions.values.sizes().vec());
      const ctc::Decoder& decoder = *hosted_->decoder();
      return WithSmallestCopy(
          decoder, emissions,
          [&] { return CommonInputType(decoder, emissions.values); },
          [&](const Input& input) {
            const Readable batch(input, "the batch");
            const ctc::BatchCall call(decoder, batch.AsBatch(),
                                      LengthsOf(lengths), compiled, nbest);
            auto results = body(call);
            WarnOf(call.warning());
            return results;
          });
    });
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
}  // namespace tfal
