#if defined(__x86_64__)

#include <immintrin.h>

#include <array>
#include <limits>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/simd/kernels.h"

#define TFAL_SIMD __attribute__((target("avx2,fma,f16c,popcnt"))) inline

namespace tfal::ctc::simd {
namespace {

constexpr int kLanes = 8;
#include "tensorflow_addons_like/core/util/simd/vectors.inc"

// For each set of lanes, their indices, a byte each.
constexpr std::array<uint64_t, 256> kLaneIndices = [] {
  std::array<uint64_t, 256> table{};
  for (int lanes = 0; lanes < 256; ++lanes) {
    for (int lane = kLanes - 1; lane >= 0; --lane) {
      if (lanes >> lane & 1) table[lanes] = table[lanes] << 8 | lane;
    }
  }
  return table;
}();

TFAL_SIMD Floats LoadFirst(const float* values, int count, float fill) {
  const Ints inside = LaneIndices() < count;
  return inside ? Floats(_mm256_maskload_ps(values, __m256i(inside)))
                : Splat(fill);
}
TFAL_SIMD Floats LoadHalves(const uint16_t* values) {
  return _mm256_cvtph_ps(
      _mm_loadu_si128(reinterpret_cast<const __m128i*>(values)));
}
TFAL_SIMD Floats MulAdd(Floats a, Floats b, Floats c) {
  return _mm256_fmadd_ps(a, b, c);
}
TFAL_SIMD Floats Max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
TFAL_SIMD float ReduceMax(Floats v) {
  v = Max(v, _mm256_permute2f128_ps(v, v, 1));
  v = Max(v, _mm256_permute_ps(v, 0x4e));
  return Max(v, _mm256_permute_ps(v, 0xb1))[0];
}
TFAL_SIMD float ReduceSum(Floats v) {
  v += _mm256_permute2f128_ps(v, v, 1);
  v += _mm256_permute_ps(v, 0x4e);
  return (v + _mm256_permute_ps(v, 0xb1))[0];
}
TFAL_SIMD Lanes Above(Floats a, Floats b) {
  return _mm256_movemask_ps(Floats(a > b));
}
TFAL_SIMD Lanes AtLeast(Floats a, Floats b) {
  return _mm256_movemask_ps(Floats(a >= b));
}
TFAL_SIMD Ints CountIfAbove(Ints counts, Floats a, Floats b) {
  return counts - (a > b);
}
TFAL_SIMD int CountLanes(Lanes lanes) { return __builtin_popcount(lanes); }
TFAL_SIMD Ints Compress(Ints v, Lanes lanes) {
  return Ints(_mm256_permutevar8x32_epi32(
      __m256i(v),
      _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kLaneIndices[lanes]))));
}

#include "tensorflow_addons_like/core/util/simd/kernels.inc"

}  // namespace

extern const Kernels kAvx2Kernels = MakeKernels("avx2");

}  // namespace tfal::ctc::simd

#endif  // defined(__x86_64__)
