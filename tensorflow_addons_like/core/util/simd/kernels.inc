// The kernels of kernels.h for one instruction set. kernels.cc has Highway
// include this file once for each.

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tfal::ctc::simd::HWY_NAMESPACE {
namespace {

// Each builds on those before.
// clang-format off
#include "tensorflow_addons_like/core/util/simd/vectors.inc"
#include "tensorflow_addons_like/core/util/simd/arithmetic.inc"
#include "tensorflow_addons_like/core/util/simd/beam_kernels.inc"
#include "tensorflow_addons_like/core/util/simd/frame_kernels.inc"
// clang-format on

constexpr const char* kName = HWY_TARGET == HWY_AVX3   ? "avx512"
                              : HWY_TARGET == HWY_AVX2 ? "avx2"
                              : HWY_TARGET_IS_NEON     ? "neon"
                                                       : "portable";

constexpr Kernels kKernels = {
    kName,          48 * kLanes,    WidenFloat16, WidenBfloat16, Summarize,
    LogAll,         Scan,           Select,       Normalize,     Advance,
    RebaseIfSorted, CountAbove,     ListReaching, Bisect,        CountHigher,
    KeepAbove,      AppendChildren, CountBelow};

}  // namespace
}  // namespace tfal::ctc::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
