#include <algorithm>

#include "tensorflow_addons_like/core/kernels/my_add_op.h"

namespace tfal {
namespace {

constexpr int kThreadsPerBlock = 256;
constexpr int64_t kMaxBlocks = 4096;

__global__ void MyAddKernel(int64_t size, const int32_t* x, const int32_t* y,
                            int32_t* z) {
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size;
       i += stride) {
    z[i] = MyAddElement(i, x[i], y[i]);
  }
}

}  // namespace

cudaError_t LaunchMyAdd(cudaStream_t stream, int64_t size, const int32_t* x,
                        const int32_t* y, int32_t* z) {
  const int blocks = std::min((size - 1) / kThreadsPerBlock + 1, kMaxBlocks);
  MyAddKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(size, x, y, z);
  return cudaGetLastError();
}

}  // namespace tfal
