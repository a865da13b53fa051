// Exponentials and logarithms of whole vectors.

// An exponential is 2^(n / kSteps) * 2^fraction. Where one shuffle can read a
// table of 32 steps, the fraction is so small that a short series will do.
constexpr int kStepBits = HWY_TARGET == HWY_AVX3 ? 5 : 0;
constexpr int kSteps = 1 << kStepBits;
constexpr int kStepShift = 23 - kStepBits;

// The bits of 2^(n / 32), less what shifting n into place adds to them.
constexpr std::array<int32_t, 32> kStepTable = [] {
  std::array<int32_t, 32> table{};
  double power = 1;
  for (int n = 0; n < 32; ++n, power *= 1.0218971486541166) {
    table[n] = static_cast<int32_t>((power - 1) * 0x1p23 + 0.5) - (n << 18);
  }
  return table;
}();

// For 2^fraction, from the highest power down.
constexpr auto kExpSeries = [] {
  if constexpr (kSteps == 32) {
    return std::array{0.240226507f, 0.693157343f, 1.f};
  } else {
    return std::array{0.00132647274f, 0.00967151297f, 0.0555073375f,
                      0.240222421f,   0.693146978f,   1.f};
  }
}();

// Two multiplications shorter, for ratios of exponentials. It is right to 3e-6
// but for a factor of 104, by which its first coefficient is 1.
constexpr auto kRatioSeries = [] {
  if constexpr (kSteps == 32) {
    return kExpSeries;
  } else {
    return std::array{1.f, 5.84297443f, 25.103959f, 72.42575f, 104.492017f};
  }
}();

// Adds exp(x) to each sum, to 2e-7 for x < 88. NaN stays NaN. Tiny results are
// rounded up to e^-69, which spares the processor its slow subnormal numbers.
// Each step waits for the last, so several vectors take each step together.
template <int kCount, const auto& kSeries = kExpSeries>
HWY_INLINE void AddExps(const Floats* x, Floats* sums) {
  constexpr float kLog2E = 1.44269504f;
  // Adding this leaves n, and an exponent's bias, in the mantissa's low bits.
  constexpr float kRounder = 0x1.8p23f / kSteps + 127;
  Floats rounded[kCount], fraction[kCount], power[kCount];
  for (int u = 0; u < kCount; ++u) {
    const Floats clamped = RaiseTo(Splat(-69), x[u]);
    rounded[u] = MulAdd(clamped, Splat(kLog2E), Splat(kRounder));
    fraction[u] = MulAdd(clamped, Splat(kLog2E), Splat(kRounder) - rounded[u]);
    power[u] = kSeries[0] == 1
                   ? fraction[u] + Splat(kSeries[1])
                   : MulAdd(fraction[u], Splat(kSeries[0]), Splat(kSeries[1]));
  }
#pragma GCC unroll 5
  for (std::size_t term = 2; term < kSeries.size(); ++term) {
    for (int u = 0; u < kCount; ++u) {
      power[u] = MulAdd(power[u], fraction[u], Splat(kSeries[term]));
    }
  }
  for (int u = 0; u < kCount; ++u) {
    const Ints n = BitCast(kInts, rounded[u]);
    Ints step = hn::ShiftLeft<kStepShift>(n);
#if HWY_TARGET == HWY_AVX3
    // The instruction reads only the low bits of n.
    step += TwoTablesLookupLanes(LoadU(kInts, &kStepTable[0]),
                                 LoadU(kInts, &kStepTable[kLanes]),
                                 hn::Indices512<int32_t>{n.raw});
#endif
    sums[u] = MulAdd(power[u], BitCast(kFloats, step), sums[u]);
  }
}

template <const auto& kSeries = kExpSeries>
inline Floats Exp(Floats x) {
  Floats sum = Zero(kFloats);
  AddExps<1, kSeries>(&x, &sum);
  return sum;
}

// log((1 + s) / (1 - s)), to 2e-8 for |s| <= 1/2.
inline Floats LogOfRatio(Floats s) {
  const Floats s2 = s * s;
  const Floats s4 = s2 * s2;
  Floats series = MulAdd(s2, Splat(0.378780984f), Splat(0.154915528f));
  series =
      MulAdd(series, s4, MulAdd(s2, Splat(0.295668711f), Splat(0.399349593f)));
  series = MulAdd(series, s4, MulAdd(s2, Splat(0.666681329f), Splat(2)));
  return series * s;
}

// log(1 + x), for x in [0, 2].
inline Floats LogOnePlus(Floats x) { return LogOfRatio(x / (x + Splat(2))); }

inline Floats Log(Floats x) {
  const Ints sqrt_half = Set(kInts, 0x3f3504f3);
  // Scaling first makes subnormal numbers normal.
  const Ints bits = BitCast(kInts, Abs(x * Splat(0x1p24f))) - sqrt_half;
  const Ints exponent = hn::ShiftRight<23>(bits) - Set(kInts, 24);
  const Floats mantissa =
      BitCast(kFloats, (bits & Set(kInts, 0x7fffff)) + sqrt_half);
  const Floats log =
      MulAdd(ConvertTo(kFloats, exponent), Splat(0.693147181f),
             LogOfRatio((mantissa - Splat(1)) / (mantissa + Splat(1))));
  return IfThenElse(x > Zero(kFloats), log,
                    IfThenElse(x == Zero(kFloats), Splat(-kInfinity), x));
}
