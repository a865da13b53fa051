#if defined(__x86_64__)

// GCC 12 warns about the undefined vectors inside its own intrinsics.
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

#include <array>
#include <limits>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/simd/kernels.h"

#define TFAL_SIMD __attribute__((target("avx512f,avx512dq,popcnt"))) inline

namespace tfal::ctc::simd {
namespace {

constexpr int kLanes = 16;
#include "tensorflow_addons_like/core/util/simd/vectors.inc"

TFAL_SIMD Floats LoadFirst(const float* values, int count, float fill) {
  return _mm512_mask_loadu_ps(Splat(fill), FirstLanes(count), values);
}
TFAL_SIMD Floats LoadHalves(const uint16_t* values) {
  return _mm512_cvtph_ps(
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values)));
}
TFAL_SIMD Floats MulAdd(Floats a, Floats b, Floats c) {
  return _mm512_fmadd_ps(a, b, c);
}
TFAL_SIMD Floats Max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
TFAL_SIMD float ReduceMax(Floats v) { return _mm512_reduce_max_ps(v); }
TFAL_SIMD float ReduceSum(Floats v) { return _mm512_reduce_add_ps(v); }
TFAL_SIMD Lanes Above(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}
TFAL_SIMD Lanes AtLeast(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
}
TFAL_SIMD Ints CountIfAbove(Ints counts, Floats a, Floats b) {
  return Ints(_mm512_mask_sub_epi32(__m512i(counts), Above(a, b),
                                    __m512i(counts), _mm512_set1_epi32(-1)));
}
TFAL_SIMD int CountLanes(Lanes lanes) { return __builtin_popcount(lanes); }
TFAL_SIMD Ints Compress(Ints v, Lanes lanes) {
  // Merging into `v` avoids a false dependency of the zeroing form on Zen.
  return Ints(_mm512_mask_compress_epi32(__m512i(v), lanes, __m512i(v)));
}
template <typename Table>
TFAL_SIMD Ints LookUp(const Table& table, Ints places) {
  return Ints(_mm512_permutex2var_epi32(__m512i(Load(&table[0])),
                                        __m512i(places),
                                        __m512i(Load(&table[kLanes]))));
}

#include "tensorflow_addons_like/core/util/simd/kernels.inc"

}  // namespace

extern const Kernels kAvx512Kernels = MakeKernels("avx512");

}  // namespace tfal::ctc::simd

#endif  // defined(__x86_64__)
