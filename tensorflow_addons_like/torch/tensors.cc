#include "tensorflow_addons_like/torch/tensors.h"

#include <algorithm>
#include <new>

#include "torch/csrc/inductor/aoti_torch/generated/c_shim_aten.h"

namespace tfal::pytorch {
namespace {

bool IsOneOf(const Tensor& tensor, std::initializer_list<int32_t> types) {
  return std::ranges::count(types, TypeOf(tensor)) > 0;
}

// `tensor` with that type, on the device of `other`.
Tensor Moved(const Tensor& tensor, const Tensor& other, int32_t type) {
  const int64_t no_elements = 0;
  AtenTensorHandle example;
  TORCH_ERROR_CODE_CHECK(aoti_torch_aten_new_empty(other.get(), &no_elements, 1,
                                                   &type, nullptr, nullptr, 0,
                                                   nullptr, &example));
  return Dispatch("aten::to", "other", tensor, Tensor(example), false, false,
                  std::nullopt)[0];
}

}  // namespace

int32_t TypeOf(const Tensor& tensor) {
  int32_t type;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_dtype(tensor.get(), &type));
  return type;
}

bool IsDense(const Tensor& tensor) {
  int32_t layout;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_layout(tensor.get(), &layout));
  return layout == aoti_torch_layout_strided();
}

bool IsInteger(const Tensor& tensor) {
  return IsOneOf(tensor, {aoti_torch_dtype_int8(), aoti_torch_dtype_uint8(),
                          aoti_torch_dtype_int16(), aoti_torch_dtype_uint16(),
                          aoti_torch_dtype_int32(), aoti_torch_dtype_uint32(),
                          aoti_torch_dtype_int64(), aoti_torch_dtype_uint64()});
}

bool IsComplex(const Tensor& tensor) {
  return IsOneOf(tensor,
                 {aoti_torch_dtype_complex32(), aoti_torch_dtype_complex64(),
                  aoti_torch_dtype_complex128()});
}

std::string TypeNameOf(const Tensor& tensor) {
  if (TypeOf(tensor) == aoti_torch_dtype_bool()) return "bool";
  if (TypeOf(tensor) == aoti_torch_dtype_bfloat16()) return "bfloat16";
  return (IsComplex(tensor) ? "complex" : "float") +
         std::to_string(8 * tensor.element_size());
}

Shape ShapeOf(const Tensor& tensor) {
  const auto sizes = tensor.sizes();
  return {sizes.begin(), sizes.end()};
}

Tensor Empty(const Shape& shape, int32_t type) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    if (__builtin_mul_overflow(stride, std::max<int64_t>(shape[axis], 1),
                               &stride)) {
      throw std::bad_alloc();
    }
  }
  AtenTensorHandle tensor;
  if (aoti_torch_empty_strided(shape.size(), shape.data(), strides.data(), type,
                               aoti_torch_device_type_cpu(), 0,
                               &tensor) != TORCH_SUCCESS) {
    throw std::bad_alloc();
  }
  return Tensor(tensor);
}

Tensor OnCpu(const Tensor& tensor, int32_t type) {
  if (tensor.is_cpu() && TypeOf(tensor) == type && tensor.is_contiguous()) {
    return tensor;
  }
  // A lazy tensor cannot be copied into one of ours, only converted.
  if (!tensor.is_cpu()) {
    return OnCpu(Moved(tensor, Empty({0}, type), TypeOf(tensor)), type);
  }
  const Tensor copy = Empty(ShapeOf(tensor), type);
  TORCH_ERROR_CODE_CHECK(aoti_torch_copy_(copy.get(), tensor.get(), false));
  return copy;
}

Tensor Beside(const Tensor& other, const Tensor& tensor) {
  return other.is_cpu() ? tensor : Moved(tensor, other, TypeOf(tensor));
}

Tensor Converted(const Tensor& tensor, int32_t type) {
  return TypeOf(tensor) == type ? tensor : Moved(tensor, tensor, type);
}

}  // namespace tfal::pytorch
