#include <cstdint>

#include "torch/csrc/stable/library.h"
#include "torch/csrc/stable/ops.h"
#include "torch/csrc/stable/tensor.h"

namespace {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

// Multiplies each element by `factor`. It may run in several threads at once.
Tensor %{Name}OnCpu(const Tensor& x, double factor) {
  // Python raises RuntimeError.
  STD_TORCH_CHECK(x.scalar_type() == ScalarType::Float, "x must be float32");
  const Tensor dense = torch::stable::contiguous(x);
  const Tensor y = torch::stable::new_empty(x, x.sizes());
  const float* input = dense.const_data_ptr<float>();
  float* output = y.mutable_data_ptr<float>();
  const int64_t size = x.numel();
  for (int64_t i = 0; i < size; ++i) output[i] = factor * input[i];
  return y;
}

// Python sees torch.ops.%{name}.%{name}. Exported programs refer to that name.
STABLE_TORCH_LIBRARY_FRAGMENT(%{name}, library) {
  library.def("%{name}(Tensor x, float factor=2.0) -> Tensor");
}

STABLE_TORCH_LIBRARY_IMPL(%{name}, CPU, library) {
  library.impl("%{name}", TORCH_BOX(&%{Name}OnCpu));
}

}  // namespace
