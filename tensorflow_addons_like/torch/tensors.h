// What PyTorch's stable ABI lacks or does only for some devices. Its Device
// and ScalarType refuse what they do not list, so these use neither.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_TENSORS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_TENSORS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "torch/csrc/stable/stableivalue_conversions.h"
#include "torch/csrc/stable/tensor.h"

namespace tfal::pytorch {

using ::torch::stable::Tensor;
using Shape = std::vector<int64_t>;

// Calls an op whose first `kResults` results are of type Result.
template <typename Result = Tensor, size_t kResults = 1, typename... Arguments>
std::array<Result, kResults> Dispatch(const char* name, const char* overload,
                                      const Arguments&... arguments) {
  StableIValue stack[] = {torch::stable::detail::from(arguments)...};
  STD_TORCH_CHECK(torch_call_dispatcher(name, overload, stack,
                                        TORCH_ABI_VERSION) == TORCH_SUCCESS,
                  name, " failed");
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{torch::stable::detail::to<Result>(stack[kIndex])...};
  }(std::make_index_sequence<kResults>());
}

// Types are those of aoti_torch_dtype_float32() and its like.
int32_t TypeOf(const Tensor& tensor);
bool IsDense(const Tensor& tensor);
bool IsInteger(const Tensor& tensor);
bool IsComplex(const Tensor& tensor);
// As NumPy names it. Only for a tensor that is not of integers.
std::string TypeNameOf(const Tensor& tensor);
Shape ShapeOf(const Tensor& tensor);

// These give contiguous tensors on the CPU, and throw std::bad_alloc.
Tensor Empty(const Shape& shape, int32_t type);
// Copies only if need be.
Tensor OnCpu(const Tensor& tensor, int32_t type);

// `tensor` with its own type, on the device of `other`.
Tensor Beside(const Tensor& other, const Tensor& tensor);
// `tensor` on its own device, with another type.
Tensor Converted(const Tensor& tensor, int32_t type);

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_TENSORS_H_
