// The bodies of the kernels in kernels.h, over the primitives of vectors.inc.

constexpr int kUnroll = 4;
constexpr int kStretch = kUnroll * kLanes;

TFAL_SIMD int LanesLeft(int remaining) {
  return remaining < kLanes ? remaining : kLanes;
}

// A floor that no -inf reaches.
TFAL_SIMD Floats FiniteFloor(float floor) {
  return Max(Splat(floor), Splat(std::numeric_limits<float>::lowest()));
}

// Each builds on the one before.
#include "tensorflow_addons_like/core/util/simd/arithmetic.inc"
#include "tensorflow_addons_like/core/util/simd/beam_kernels.inc"
#include "tensorflow_addons_like/core/util/simd/frame_kernels.inc"

constexpr Kernels MakeKernels(const char* name) {
  return {name,           48 * kLanes, WidenFloat16,   WidenBfloat16,
          Summarize,      LogAll,      Scan,           Select,
          Normalize,      Advance,     RebaseIfSorted, CountAbove,
          ListReaching,   Bisect,      CountHigher,    KeepAbove,
          AppendChildren, CountBelow};
}
