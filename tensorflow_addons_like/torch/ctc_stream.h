// torch.classes.tfal.CTCStream and its results. Saved models hold these names
// and signatures.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_STREAM_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_STREAM_H_

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_outputs.h"
#include "tensorflow_addons_like/torch/ctc_top_k.h"
#include "torch/custom_class.h"
#include "torch/library.h"

namespace tfal {

// A finished stream's result.
struct CTCHypothesis : torch::CustomClassHolder {
  CTCHypothesis(const ctc::Labels& labels, const ctc::Hypothesis& hypothesis)
      : score(hypothesis.score), fields(FieldsOf(labels, hypothesis)) {
    WarnOf(hypothesis.warning);
  }

  const double score;
  const OneResult fields;
};

// A stream's result after one chunk. Its strings are built when they are read.
struct CTCPartial : torch::CustomClassHolder {
  explicit CTCPartial(ctc::Partial partial) : partial(std::move(partial)) {
    WarnOf(this->partial.warning());
  }

  const ctc::Partial partial;
};

class CTCStream : public torch::CustomClassHolder {
 public:
  CTCStream(std::shared_ptr<const ctc::Decoder> decoder,
            std::shared_ptr<const ctc::Hotwords> hotwords,
            std::optional<int64_t> flush_after)
      : stream_(std::move(decoder), std::move(hotwords), flush_after) {}

  c10::intrusive_ptr<CTCPartial> Feed(const c10::IValue& given) {
    const Input chunk = InputOf(given);
    const ctc::Decoder& decoder = stream_.decoder();
    return CatchErrors([&] {
      ctc::CheckChunkShape(chunk.values.sizes().vec());
      ctc::Partial partial = WithSmallestCopy(
          decoder, chunk, [&] { return input_type_.load(); },
          [&](const Input& input) {
            return stream_.Feed(Readable(input, "the emissions").AsChunk());
          });
      if (!chunk.classes && chunk.values.numel() > 0 &&
          !has_begun_.exchange(true) && GainsByTopK(decoder, chunk)) {
        input_type_ = CommonInputType(decoder, chunk.values.unsqueeze(0));
      }
      return c10::make_intrusive<CTCPartial>(std::move(partial));
    });
  }

  c10::intrusive_ptr<CTCPartial> Flush() {
    return CatchErrors(
        [&] { return c10::make_intrusive<CTCPartial>(stream_.Flush()); });
  }

  c10::intrusive_ptr<CTCHypothesis> Finish() {
    return CatchErrors([&] {
      return c10::make_intrusive<CTCHypothesis>(stream_.decoder().labels(),
                                                stream_.Finish());
    });
  }

 private:
  static Input InputOf(const c10::IValue& chunk) {
    if (chunk.isTensor()) return {chunk.toTensor()};
    if (chunk.isTuple()) {
      const auto& pair = chunk.toTupleRef().elements();
      if (pair.size() == 2 && pair[0].isTensor() && pair[1].isTensor()) {
        return {pair[0].toTensor(), pair[1].toTensor()};
      }
    }
    C10_THROW_ERROR(Error, "a chunk must be a tensor, or a TopK of tensors");
  }

  ctc::Stream stream_;
  // The first dense chunk is copied whole, as the core tells the input's type
  // from it. Until then, no TopK is made.
  std::atomic<bool> has_begun_{false};
  std::atomic<ctc::InputType> input_type_{ctc::InputType::kAuto};
};

template <auto kField>
auto Field() {
  return [](const c10::intrusive_ptr<CTCHypothesis>& self) {
    return self->fields.*kField;
  };
}

template <auto kMethod>
auto PartialText() {
  return [](const c10::intrusive_ptr<CTCPartial>& self) {
    return CatchErrors([&] { return (self->partial.*kMethod)(); });
  };
}

inline auto NewWords(const c10::intrusive_ptr<CTCPartial>& self) {
  using Span = std::tuple<std::string, int64_t, int64_t, double>;
  return ListOf<Span>(self->partial.new_words(), [](const ctc::Word& word) {
    return Span(word.text, word.start, word.end, word.confidence);
  });
}

inline void DefineStreams(torch::Library& library) {
  library.class_<CTCHypothesis>("CTCHypothesis")
      .def_property("text", Field<&OneResult::text>())
      .def_readonly("score", &CTCHypothesis::score)
      .def_property("labels", Field<&OneResult::labels>())
      .def_property("words", Field<&OneResult::words>())
      .def_property("word_start", Field<&OneResult::word_start>())
      .def_property("word_end", Field<&OneResult::word_end>())
      .def_property("word_confidence", Field<&OneResult::word_confidence>());
  library.class_<CTCPartial>("CTCPartial")
      .def_property("text", PartialText<&ctc::Partial::Text>())
      .def_property("stable", PartialText<&ctc::Partial::Stable>())
      .def_property("silent_frames",
                    [](const c10::intrusive_ptr<CTCPartial>& self) {
                      return int64_t{self->partial.silent_frames()};
                    })
      .def_property("new_words",
                    [](const c10::intrusive_ptr<CTCPartial>& self) {
                      return CatchErrors([&] { return NewWords(self); });
                    });
  library.class_<CTCStream>("CTCStream")
      .def("feed", &CTCStream::Feed, "", {torch::arg("chunk")})
      .def("flush", &CTCStream::Flush)
      .def("finish", &CTCStream::Finish);
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_STREAM_H_
