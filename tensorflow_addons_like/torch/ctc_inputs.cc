#include "tensorflow_addons_like/torch/ctc_inputs.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal::pytorch {
namespace {

// The type in which the core reads these values, by its name and PyTorch's.
std::pair<ctc::ElementType, int32_t> ReadableTypeOf(const Tensor& values) {
  const int32_t type = TypeOf(values);
  if (type == aoti_torch_dtype_float32()) {
    return {ctc::ElementType::kFloat32, type};
  }
  if (type == aoti_torch_dtype_float16()) {
    return {ctc::ElementType::kFloat16, type};
  }
  if (type == aoti_torch_dtype_bfloat16()) {
    return {ctc::ElementType::kBfloat16, type};
  }
  return {ctc::ElementType::kFloat64, aoti_torch_dtype_float64()};
}

void CheckIntegers(const Tensor& tensor, const char* name) {
  if (IsInteger(tensor) || tensor.numel() == 0) return;
  throw InvalidArgument(
      Concat(name, " must be integers, not ", TypeNameOf(tensor), " values"));
}

Tensor ReadableClasses(const Tensor& classes) {
  const int32_t int32 = aoti_torch_dtype_int32();
  if (TypeOf(classes) == int32) return OnCpu(classes, int32);
  const Tensor wide = OnCpu(classes, aoti_torch_dtype_int64());
  const Tensor narrow = Empty(ShapeOf(wide), int32);
  const auto* first = static_cast<const int64_t*>(wide.const_data_ptr());
  std::transform(first, first + wide.numel(),
                 static_cast<int32_t*>(narrow.data_ptr()), [](int64_t index) {
                   // None may wrap into the range.
                   return std::clamp<int64_t>(index, INT32_MIN, INT32_MAX);
                 });
  return narrow;
}

}  // namespace

Readable::Readable(Input input, const char* name) : input_(std::move(input)) {
  auto& [values, classes] = input_;
  if (!IsDense(values)) {
    throw InvalidArgument(Concat(name, " must be dense, not sparse"));
  }
  if (IsComplex(values)) {
    throw InvalidArgument(Concat(name,
                                 " must be an array of real numbers, not ",
                                 TypeNameOf(values), " values"));
  }
  const auto [core_type, type] = ReadableTypeOf(values);
  type_ = core_type;
  // Dense frames may lie apart, as long as each one's classes are adjacent.
  if (classes || !values.is_cpu() || TypeOf(values) != type ||
      values.stride(values.dim() - 1) != 1) {
    values = OnCpu(values, type);
  }
  if (!classes) return;
  CheckIntegers(*classes, "the TopK's classes");
  ctc::CheckTopKShapes(ShapeOf(values), ShapeOf(*classes));
  classes = ReadableClasses(*classes);
  top_classes_ = static_cast<const int32_t*>(classes->const_data_ptr());
}

ctc::Emissions Readable::AsChunk() const {
  const Tensor& values = input_.values;
  return {values.const_data_ptr(),
          type_,
          values.size(0),
          values.size(1),
          values.stride(0),
          ctc::Emissions::kNotInBatch,
          top_classes_};
}

ctc::EmissionsBatch Readable::AsBatch() const {
  const Tensor& values = input_.values;
  return {values.const_data_ptr(), type_,          values.size(0),
          values.size(1),          values.size(2), values.stride(0),
          values.stride(1),        top_classes_};
}

std::optional<std::vector<int64_t>> LengthsOf(
    const std::optional<Tensor>& lengths) {
  if (!lengths) return std::nullopt;
  CheckIntegers(*lengths, "lengths");
  ctc::CheckLengthsShape(ShapeOf(*lengths));
  const Tensor values = OnCpu(*lengths, aoti_torch_dtype_int64());
  const auto* first = static_cast<const int64_t*>(values.const_data_ptr());
  return std::vector<int64_t>(first, first + values.numel());
}

}  // namespace tfal::pytorch
