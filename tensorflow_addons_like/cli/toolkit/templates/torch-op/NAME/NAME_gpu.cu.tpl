// The kernel for CUDA tensors. An op for the CPU alone needs no such file.

#include <cuda_runtime.h>

#include <cstdint>

#include "torch/csrc/stable/accelerator.h"
#include "torch/csrc/stable/library.h"
#include "torch/csrc/stable/ops.h"
#include "torch/csrc/stable/tensor.h"

// So that the library also loads into a PyTorch without CUDA.
#pragma weak aoti_torch_get_current_cuda_stream

namespace {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

__global__ void Multiply(const float* input, double factor, int64_t size,
                         float* output) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) output[i] = factor * input[i];
}

Tensor %{Name}OnGpu(const Tensor& x, double factor) {
  STD_TORCH_CHECK(x.scalar_type() == ScalarType::Float, "x must be float32");
  const torch::stable::accelerator::DeviceGuard guard(x.get_device_index());
  const Tensor dense = torch::stable::contiguous(x);
  const Tensor y = torch::stable::new_empty(x, x.sizes());
  const int64_t size = x.numel();
  if (size == 0) return y;

  // On PyTorch's stream, the kernel runs after whatever computes x.
  void* stream = nullptr;
  TORCH_ERROR_CODE_CHECK(
      aoti_torch_get_current_cuda_stream(x.get_device_index(), &stream));
  constexpr int kThreads = 256;
  const auto blocks = static_cast<unsigned>((size + kThreads - 1) / kThreads);
  Multiply<<<blocks, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(
      dense.const_data_ptr<float>(), factor, size, y.mutable_data_ptr<float>());
  const cudaError_t error = cudaGetLastError();
  STD_TORCH_CHECK(error == cudaSuccess, cudaGetErrorString(error));
  return y;
}

STABLE_TORCH_LIBRARY_IMPL(%{name}, CUDA, library) {
  library.impl("%{name}", TORCH_BOX(&%{Name}OnGpu));
}

}  // namespace
