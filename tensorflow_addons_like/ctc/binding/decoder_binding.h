// What the bindings that take emissions share. The Python side has already
// converted each array, so that a frame's classes are adjacent floats.
#ifndef TENSORFLOW_ADDONS_LIKE_CTC_BINDING_DECODER_BINDING_H_
#define TENSORFLOW_ADDONS_LIKE_CTC_BINDING_DECODER_BINDING_H_

#include <nanobind/ndarray.h>
#include <nanobind/stl/variant.h>

#include <memory>
#include <variant>

#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {

template <size_t kRank, typename... More>
using Array = nb::ndarray<More..., nb::ro, nb::ndim<kRank>, nb::device::cpu>;
// A TopK, or dense. The tuple must come first: asked for an array, nanobind
// takes a class of this package for TensorFlow's, and imports that.
template <size_t kRank>
using Input = std::variant<nb::tuple, Array<kRank>>;
using Matrix = Input<2>;

// Valid while `matrix` lives.
ctc::Emissions ViewOf(const Matrix& matrix);

// From what _options.hotword_rows gives.
std::vector<ctc::Hotword> HotwordsOf(const nb::list& rows);

// A hypothesis, with the labels that it needs to work out its words when asked.
struct Result {
  ctc::Hypothesis hypothesis;
  std::shared_ptr<const ctc::Labels> labels;
};

// As (text, start, end, confidence) tuples.
nb::list ToPython(const std::vector<ctc::Word>& words);
// As (frame, probability) tuples.
nb::list ToPython(const std::vector<ctc::Discard>& discards);

}  // namespace tfal::python

#endif  // TENSORFLOW_ADDONS_LIKE_CTC_BINDING_DECODER_BINDING_H_
