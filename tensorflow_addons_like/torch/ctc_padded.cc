#include "tensorflow_addons_like/torch/ctc_padded.h"

#include <algorithm>
#include <functional>
#include <string>
#include <type_traits>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal::pytorch {
namespace {

using ctc::Hypothesis;

template <typename Value>
int32_t TypeFor() {
  return std::is_same_v<Value, char>    ? aoti_torch_dtype_uint8()
         : std::is_same_v<Value, float> ? aoti_torch_dtype_float32()
                                        : aoti_torch_dtype_int64();
}

Shape ShapeOf(const Results& results) {
  if (results.nbest) return {results.emissions[0], *results.nbest};
  return {results.emissions[0]};
}

// One `value_of(result)` for each.
template <typename Value, typename ValueOf>
Tensor Numbers(const Results& results, ValueOf value_of) {
  const Tensor tensor = Empty(ShapeOf(results), TypeFor<Value>());
  std::ranges::transform(results.all, static_cast<Value*>(tensor.data_ptr()),
                         value_of);
  return tensor;
}

// A row for each result, with `field` of each of `list_of(result)`. It is
// padded with -1, which as a byte is kNoText, to the longest or to `width`.
template <typename Value, typename ListOf, typename Field = std::identity>
Tensor Rows(const Results& results, ListOf list_of, Field field = {},
            int64_t width = 0) {
  for (const Hypothesis& result : results.all) {
    width = std::max<int64_t>(width, std::invoke(list_of, result).size());
  }
  Shape shape = ShapeOf(results);
  shape.push_back(width);
  const Tensor tensor = Empty(shape, TypeFor<Value>());
  auto* row = static_cast<Value*>(tensor.data_ptr());
  for (const Hypothesis& result : results.all) {
    Value* const end =
        std::ranges::transform(std::invoke(list_of, result), row, field).out;
    row += width;
    std::fill(end, row, static_cast<Value>(-1));
  }
  return tensor;
}

const std::vector<ctc::Word>& Words(const Hypothesis& result) {
  return *result.words;
}

// In one row, so that one long word does not widen all the others.
std::string JoinedWords(const Hypothesis& result) {
  std::string joined;
  for (const ctc::Word& word : Words(result)) (joined += word.text) += kNoText;
  return joined;
}

Tensor ReadableText(const Tensor& text, int64_t rank, const char* complaint) {
  if (TypeOf(text) != aoti_torch_dtype_uint8() || text.dim() != rank) {
    throw InvalidArgument(complaint);
  }
  return OnCpu(text, aoti_torch_dtype_uint8());
}

std::vector<ctc::Hotword> HotwordsOfRow(const Tensor& text, int64_t row) {
  const size_t width = text.size(text.dim() - 1);
  std::string_view rest(
      static_cast<const char*>(text.const_data_ptr()) + row * width, width);
  std::vector<std::string> phrases;
  while (!rest.empty()) {
    const size_t size = std::min(rest.find(kNoText), rest.size());
    if (size > 0) phrases.emplace_back(rest.substr(0, size));
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  return ctc::ParseHotwords(std::move(phrases));
}

}  // namespace

Tensor PaddedField(const Results& results, std::string_view name) {
  if (name == "text") return Rows<char>(results, &Hypothesis::text);
  if (name == "score") return Numbers<float>(results, &Hypothesis::score);
  if (name == "labels" || name == "wide_labels") {
    return Rows<int64_t>(results, &Hypothesis::tokens, &ctc::Token::label,
                         name == "labels" ? 0 : results.emissions[1]);
  }
  if (name == "label_lengths") {
    return Numbers<int64_t>(
        results, [](const Hypothesis& result) { return result.tokens.size(); });
  }
  if (name == "words") return Rows<char>(results, JoinedWords);
  if (name == "word_start") {
    return Rows<int64_t>(results, Words, &ctc::Word::start);
  }
  if (name == "word_end") return Rows<int64_t>(results, Words, &ctc::Word::end);
  if (name == "word_confidence") {
    return Rows<float>(results, Words, &ctc::Word::confidence);
  }
  throw InvalidArgument(
      Concat("a result has no field \"", name,
             "\"; if a later release made this program, upgrade"));
}

std::vector<ctc::Hotword> HotwordsOf(const std::optional<Tensor>& phrases) {
  if (!phrases) return {};
  return HotwordsOfRow(
      ReadableText(*phrases, 1, "a tensor of hotwords must be uint8 [bytes]"),
      0);
}

std::optional<std::vector<std::vector<ctc::Hotword>>> ItemHotwordsOf(
    const std::optional<Tensor>& phrases) {
  if (!phrases) return {};
  const Tensor text = ReadableText(
      *phrases, 2, "a tensor of item_hotwords must be uint8 [batch, bytes]");
  std::vector<std::vector<ctc::Hotword>> lists(text.size(0));
  for (size_t item = 0; item < lists.size(); ++item) {
    lists[item] = HotwordsOfRow(text, item);
  }
  return lists;
}

}  // namespace tfal::pytorch
