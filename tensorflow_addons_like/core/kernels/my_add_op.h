// What MyAdd's CPU and CUDA kernels share. It includes nothing of TensorFlow,
// so nvcc has little to compile.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_MY_ADD_OP_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_MY_ADD_OP_H_

#include <cstdint>

#if GOOGLE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tfal {

// Element `index` of the result. Unsigned addition wraps; signed overflow would
// be undefined.
constexpr int32_t MyAddElement(int64_t index, int32_t x, int32_t y) {
  if (index == 0) return 0;
  return static_cast<int32_t>(static_cast<uint32_t>(x) +
                              static_cast<uint32_t>(y));
}

#if GOOGLE_CUDA
// Queues the kernel on `stream`. The caller owns the three arrays, which hold
// `size` > 0 elements in device memory.
cudaError_t LaunchMyAdd(cudaStream_t stream, int64_t size, const int32_t* x,
                        const int32_t* y, int32_t* z);
#endif

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_MY_ADD_OP_H_
