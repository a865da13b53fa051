#include "tensorflow_addons_like/core/util/simd/kernels.h"

#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

// Highway compiles kernels.inc for what every processor of the architecture
// has, and on x86-64 for AVX2 and AVX-512 too. The kernels need vectors of a
// fixed size, which SVE and RVV lack.
#define HWY_HEADER_ONLY
#define HWY_DISABLE_PCLMUL_AES
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE2))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV)
#endif
#define HWY_TARGET_INCLUDE "tensorflow_addons_like/core/util/simd/kernels.inc"
#include "hwy/foreach_target.h"
// That leaves out the baseline.
#include HWY_TARGET_INCLUDE

namespace tfal::ctc::simd {

// Highway's own dispatch needs its compiled library.
std::vector<const Kernels*> SupportedKernels() {
  std::vector<const Kernels*> supported;
#if defined(__x86_64__) && HWY_STATIC_TARGET != HWY_AVX3
  // Every processor with these also has F16C.
  const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  // Every one with these also has AVX-512 F and CD.
  if (has_avx2 && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    supported.push_back(&N_AVX3::kKernels);
  }
  if (has_avx2 && HWY_STATIC_TARGET != HWY_AVX2) {
    supported.push_back(&N_AVX2::kKernels);
  }
#endif
  supported.push_back(&HWY_STATIC_NAMESPACE::kKernels);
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
