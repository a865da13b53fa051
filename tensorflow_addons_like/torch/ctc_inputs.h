// From PyTorch's tensors to what the core reads.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ATen/core/Tensor.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal {

inline std::string TypeNameOf(const at::Tensor& tensor) {
  return std::string(c10::getDtypeNames(tensor.scalar_type()).first);
}

// The values on the CPU, with adjacent classes. Copies only if need be.
inline std::pair<at::Tensor, ctc::ElementType> ReadableFloats(
    const at::Tensor& input, const char* name) {
  TORCH_CHECK_TYPE(!input.is_complex(), name,
                   " must be an array of real numbers, not ", TypeNameOf(input),
                   " values");
  const at::ScalarType given = input.scalar_type();
  const ctc::ElementType type =
      given == at::kHalf       ? ctc::ElementType::kFloat16
      : given == at::kBFloat16 ? ctc::ElementType::kBfloat16
      : given == at::kFloat    ? ctc::ElementType::kFloat32
                               : ctc::ElementType::kFloat64;
  at::Tensor values = input.detach().cpu().resolve_neg();
  if (type == ctc::ElementType::kFloat64) values = values.to(at::kDouble);
  return {values.stride(-1) == 1 ? values : values.contiguous(), type};
}

// Dense values, or a TopK.
struct Input {
  at::Tensor values;
  std::optional<at::Tensor> classes = std::nullopt;
};

// An input on the CPU, whose rank the caller has checked.
class Readable {
 public:
  Readable(const Input& input, const char* name) {
    std::tie(values_, type_) = ReadableFloats(input.values, name);
    if (!input.classes) return;
    const at::Tensor& given = *input.classes;
    TORCH_CHECK_TYPE(
        at::isIntegralType(given.scalar_type(), /*includeBool=*/false),
        "the TopK's classes must be integers, not ", TypeNameOf(given),
        " values");
    ctc::CheckTopKShapes(values_.sizes().vec(), given.sizes().vec());
    values_ = values_.contiguous();
    classes_ = given.cpu();
    if (given.scalar_type() != at::kInt) {  // None may wrap into the range.
      classes_ =
          classes_.to(at::kLong).clamp(INT32_MIN, INT32_MAX).to(at::kInt);
    }
    classes_ = classes_.contiguous();
    top_classes_ = classes_.const_data_ptr<int32_t>();
  }

  ctc::Emissions AsChunk() const {
    return {values_.const_data_ptr(),
            type_,
            values_.size(0),
            values_.size(1),
            values_.stride(0),
            ctc::Emissions::kNotInBatch,
            top_classes_};
  }
  ctc::EmissionsBatch AsBatch() const {
    return {values_.const_data_ptr(), type_,           values_.size(0),
            values_.size(1),          values_.size(2), values_.stride(0),
            values_.stride(1),        top_classes_};
  }

 private:
  at::Tensor values_;
  ctc::ElementType type_;
  at::Tensor classes_;
  ctc::TopClasses top_classes_;
};

inline std::optional<std::vector<int64_t>> LengthsOf(
    const std::optional<at::Tensor>& lengths) {
  if (!lengths) return std::nullopt;
  TORCH_CHECK_TYPE(
      at::isIntegralType(lengths->scalar_type(), /*includeBool=*/false) ||
          lengths->numel() == 0,
      "lengths must be integers, not ", TypeNameOf(*lengths), " values");
  ctc::CheckLengthsShape(lengths->sizes().vec());
  const at::Tensor values = lengths->to(at::kCPU, at::kLong).contiguous();
  const int64_t* first = values.const_data_ptr<int64_t>();
  return std::vector<int64_t>(first, first + values.numel());
}

// `counts` says how many of `phrases` each item has.
inline std::vector<std::vector<ctc::Hotword>> ListsOf(
    std::vector<std::string> phrases, const std::vector<int64_t>& counts) {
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

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_
