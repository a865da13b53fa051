#include "tensorflow_addons_like/core/util/simd/kernels.h"

#include <cstdlib>
#include <cstring>

namespace tfal::ctc::simd {

extern const Kernels kAvx512Kernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kPortableKernels;

std::vector<const Kernels*> SupportedKernels() {
  std::vector<const Kernels*> supported;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    supported.push_back(&kAvx512Kernels);
  }
  // Every processor with these two also has F16C.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back(&kAvx2Kernels);
  }
#endif
  supported.push_back(&kPortableKernels);
  return supported;
}

const Kernels& ActiveKernels() {
  static const Kernels* const active = [] {
    const std::vector<const Kernels*> supported = SupportedKernels();
    if (const char* wanted = std::getenv("TFAL_INSTRUCTION_SET")) {
      for (const Kernels* kernels : supported) {
        if (std::strcmp(kernels->name, wanted) == 0) return kernels;
      }
    }
    return supported.front();
  }();
  return *active;
}

}  // namespace tfal::ctc::simd
