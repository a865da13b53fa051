// torch.classes.tfal.CTCStream and its results. Saved models hold these names
// and signatures.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_STREAM_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_STREAM_H_

#include <string>
#include <tuple>
#include <utility>

#include "tensorflow_addons_like/torch/class_values.h"
#include "tensorflow_addons_like/torch/ctc_calls.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "torch/custom_class.h"
#include "torch/library.h"

namespace tfal::pytorch {

// A finished stream's result.
struct CTCHypothesis : torch::CustomClassHolder {
  explicit CTCHypothesis(const ctc::Hypothesis& hypothesis)
      : score(hypothesis.score), fields(FieldsOf(hypothesis)) {}

  const double score;
  const OneResult fields;
};

// A stream's result after one chunk. Its strings are built when they are read.
struct CTCPartial : torch::CustomClassHolder {
  explicit CTCPartial(ctc::Partial partial) : partial(std::move(partial)) {}

  const ctc::Partial partial;
};

class CTCStream : public torch::CustomClassHolder {
 public:
  template <typename... Arguments>
  explicit CTCStream(Arguments... arguments)
      : stream_(std::move(arguments)...) {}

  c10::intrusive_ptr<CTCPartial> Feed(const c10::IValue& chunk) {
    return CatchErrors([&] {
      return c10::make_intrusive<CTCPartial>(stream_.Feed(InputOf(chunk)));
    });
  }

  c10::intrusive_ptr<CTCPartial> Flush() {
    return CatchErrors(
        [&] { return c10::make_intrusive<CTCPartial>(stream_.Flush()); });
  }

  c10::intrusive_ptr<CTCHypothesis> Finish() {
    return CatchErrors(
        [&] { return c10::make_intrusive<CTCHypothesis>(stream_.Finish()); });
  }

 private:
  static Input InputOf(const c10::IValue& chunk) {
    if (chunk.isTensor()) return {ToStable(chunk.toTensor())};
    if (chunk.isTuple()) {
      const auto& pair = chunk.toTupleRef().elements();
      if (pair.size() == 2 && pair[0].isTensor() && pair[1].isTensor()) {
        return {ToStable(pair[0].toTensor()), ToStable(pair[1].toTensor())};
      }
    }
    C10_THROW_ERROR(Error, "a chunk must be a tensor, or a TopK of tensors");
  }

  TensorStream stream_;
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

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_STREAM_H_
