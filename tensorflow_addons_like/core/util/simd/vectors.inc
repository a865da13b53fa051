// Highway's vectors of 32-bit lanes. Its operations are found by their
// arguments. It names a vector's type with a tag, here kFloats or kInts.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<int32_t> kInts;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Mask = hn::Mask<hn::ScalableTag<float>>;

constexpr int kLanes = MaxLanes(kFloats);
static_assert(kLanes >= 4 && kLanes <= kPadding);
constexpr int kUnroll = 4;
constexpr int kStretch = kUnroll * kLanes;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats Splat(float value) { return Set(kFloats, value); }

HWY_INLINE int LanesLeft(int remaining) {
  return remaining < kLanes ? remaining : kLanes;
}

// The lanes before `remaining`, which may be past the last.
HWY_INLINE Mask Before(int remaining) {
  return RebindMask(kFloats, Iota(kInts, 0) < Set(kInts, remaining));
}

// Reads no more than `remaining` values. The other lanes get `fill`.
HWY_INLINE Floats LoadFirst(const float* values, int remaining, float fill) {
  return LoadNOr(Splat(fill), kFloats, values, LanesLeft(remaining));
}

HWY_INLINE Floats LoadHalves(const uint16_t* values) {
  const auto bits = LoadU(hn::Rebind<uint16_t, decltype(kFloats)>(), values);
  const hn::Rebind<hwy::float16_t, decltype(kFloats)> halves;
  const Floats wide = PromoteTo(kFloats, BitCast(halves, bits));
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET_IS_NEON
  return wide;
#else
  // Without an instruction for it, infinities and NaN come out as numbers.
  return IfThenElse(Abs(wide) < Splat(0x1p16f), wide, wide | Splat(kInfinity));
#endif
}

HWY_INLINE int Count(Mask lanes) {
#if HWY_TARGET == HWY_SSE2
  // It has no instruction for this. Here are all 16 answers, a hex digit each.
  return 0x4332322132212110 >> (4 * BitsFromMask(kFloats, lanes)) & 0xf;
#else
  return CountTrue(kFloats, lanes);
#endif
}

// Writes the chosen lanes, and after them anything, to fill a whole vector.
template <typename Vector>
HWY_INLINE void StoreChosen(Vector v, Mask lanes, hn::TFromV<Vector>* out) {
  Ints bits = BitCast(kInts, v);
#if HWY_TARGET == HWY_AVX3
  // Compress zeroes the other lanes, which has a false dependency on Zen.
  bits.raw = _mm512_mask_compress_epi32(bits.raw, lanes.raw, bits.raw);
#elif HWY_TARGET == HWY_SSE2
  // Compress would move each byte on its own, and halve a search's speed.
  const unsigned set = BitsFromMask(kFloats, lanes);
  int32_t all[kLanes];
  StoreU(bits, kInts, all);
  bits = Dup128VecFromValues(kInts, all[__builtin_ctz(set | 8)],
                             all[__builtin_ctz((set & (set - 1)) | 8)],
                             all[(set & 7) == 7 ? 2 : 3], all[3]);
#else
  bits = Compress(bits, RebindMask(kInts, lanes));
#endif
  const hn::DFromV<Vector> tag;
  StoreU(BitCast(tag, bits), tag, out);
}

// Max, but a NaN in `v` stays. Only x86's own instruction promises that.
HWY_INLINE Floats RaiseTo(Floats floor, Floats v) {
  return HWY_ARCH_X86 ? Max(floor, v) : IfThenElse(v < floor, floor, v);
}

// A floor that no -inf reaches.
HWY_INLINE Floats FiniteFloor(float floor) {
  return Max(Splat(floor), Splat(std::numeric_limits<float>::lowest()));
}
