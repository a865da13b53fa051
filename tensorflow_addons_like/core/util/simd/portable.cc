// The compiler turns these four-lane vectors into whatever every processor of
// the architecture has.

#include <array>
#include <limits>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/simd/kernels.h"

#define TFAL_SIMD inline

namespace tfal::ctc::simd {
namespace {

constexpr int kLanes = 4;
#include "tensorflow_addons_like/core/util/simd/vectors.inc"

inline Floats LoadFirst(const float* values, int count, float fill) {
  return Floats{count > 0 ? values[0] : fill, count > 1 ? values[1] : fill,
                count > 2 ? values[2] : fill, count > 3 ? values[3] : fill};
}
inline Floats LoadHalves(const uint16_t* values) {
  const Ints bits = {values[0], values[1], values[2], values[3]};
  const Ints magnitude = bits & 0x7fff;
  const Ints normal = (magnitude << 13) + ((127 - 15) << 23);
  const Ints subnormal =
      Ints(__builtin_convertvector(magnitude, Floats) * 0x1p-24f);
  const Ints finite = magnitude < 0x400 ? subnormal : normal;
  const Floats value =
      Floats(magnitude >= 0x7c00 ? normal | 0x7f800000 : finite);
  return bits >= 0x8000 ? -value : value;
}
inline Floats MulAdd(Floats a, Floats b, Floats c) { return a * b + c; }
inline Floats Max(Floats a, Floats b) { return a > b ? a : b; }
inline float ReduceMax(Floats v) {
  v = Max(v, Floats{v[2], v[3], v[0], v[1]});
  return v[0] > v[1] ? v[0] : v[1];
}
inline float ReduceSum(Floats v) { return (v[0] + v[2]) + (v[1] + v[3]); }
inline Lanes LanesWhere(Ints condition) {
  const Ints bits = condition & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
}
inline Lanes Above(Floats a, Floats b) { return LanesWhere(a > b); }
inline Lanes AtLeast(Floats a, Floats b) { return LanesWhere(a >= b); }
inline Ints CountIfAbove(Ints counts, Floats a, Floats b) {
  return counts - (a > b);
}
// The constant holds the answer for each of the 16 sets, a hex digit each.
inline int CountLanes(Lanes lanes) {
  return 0x4332322132212110 >> (4 * lanes) & 0xf;
}
inline Ints Compress(Ints v, Lanes lanes) {
  return Ints{v[__builtin_ctz(lanes | 8)],
              v[__builtin_ctz((lanes & (lanes - 1)) | 8)],
              v[lanes == 7 || lanes == 15 ? 2 : 3], v[3]};
}

#include "tensorflow_addons_like/core/util/simd/kernels.inc"

}  // namespace

extern const Kernels kPortableKernels = MakeKernels("portable");

}  // namespace tfal::ctc::simd
