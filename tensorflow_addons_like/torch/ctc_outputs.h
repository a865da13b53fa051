// From the core's results to TorchScript's lists.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_OUTPUTS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_OUTPUTS_H_

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ATen/core/List.h"
#include "ATen/core/Tensor.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal {

using ::c10::List;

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

inline OneResult FieldsOf(const ctc::Labels& labels,
                          ctc::Hypothesis hypothesis) {
  const auto words = ctc::WordsOf(labels, hypothesis);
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
template <typename Item>
auto ToTuple(std::vector<std::optional<Item>> items, const at::Tensor& score) {
  typename Item::Outer all;
  for (std::optional<Item>& item : items) Append(*std::move(item), all);
  return std::tuple(all.text, score, all.labels, all.words, all.word_start,
                    all.word_end, all.word_confidence);
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_OUTPUTS_H_
