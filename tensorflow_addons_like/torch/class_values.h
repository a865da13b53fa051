// Between TorchScript's values and those of the shared code.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_VALUES_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_VALUES_H_

#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ATen/core/List.h"
#include "ATen/core/Tensor.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/torch/tensors.h"
#include "torch/csrc/inductor/aoti_torch/utils.h"

namespace tfal::pytorch {

using ::c10::List;

inline Tensor ToStable(const at::Tensor& tensor) {
  return Tensor(torch::aot_inductor::new_tensor_handle(tensor.resolve_neg()));
}

inline at::Tensor FromStable(const Tensor& tensor) {
  return *torch::aot_inductor::tensor_handle_to_tensor_pointer(tensor.get());
}

// `field` is a member of the elements, or a function of one.
template <typename Value, typename Element, typename Field>
List<Value> ListOf(const std::vector<Element>& elements, Field field) {
  List<Value> list;
  list.reserve(elements.size());
  for (const Element& element : elements) {
    list.push_back(Value(std::invoke(field, element)));
  }
  return list;
}

// What TorchScript gets for one hypothesis, for an n-best list of them, or for
// a batch of either: each level adds a List around every field.
template <typename Text, typename Integers, typename Words, typename Reals>
struct Fields {
  using Outer = Fields<List<Text>, List<Integers>, List<Words>, List<Reals>>;

  Text text;
  Integers labels;
  Words words;
  Integers word_start;
  Integers word_end;
  Reals word_confidence;
};
using OneResult =
    Fields<std::string, List<int64_t>, List<std::string>, List<double>>;

// It must have its words.
inline OneResult FieldsOf(ctc::Hypothesis hypothesis) {
  const std::vector<ctc::Word>& words = *hypothesis.words;
  return {std::move(hypothesis.text),
          ListOf<int64_t>(hypothesis.tokens, &ctc::Token::label),
          ListOf<std::string>(words, &ctc::Word::text),
          ListOf<int64_t>(words, &ctc::Word::start),
          ListOf<int64_t>(words, &ctc::Word::end),
          ListOf<double>(words, &ctc::Word::confidence)};
}

template <typename Inner>
void Append(Inner inner, typename Inner::Outer& outer) {
  outer.text.push_back(std::move(inner.text));
  outer.labels.push_back(std::move(inner.labels));
  outer.words.push_back(std::move(inner.words));
  outer.word_start.push_back(std::move(inner.word_start));
  outer.word_end.push_back(std::move(inner.word_end));
  outer.word_confidence.push_back(std::move(inner.word_confidence));
}

// In the order of the Python modules' named tuples.
template <typename Batch>
auto ToTuple(const Batch& all, const at::Tensor& score) {
  return std::tuple(all.text, score, all.labels, all.words, all.word_start,
                    all.word_end, all.word_confidence);
}

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CLASS_VALUES_H_
