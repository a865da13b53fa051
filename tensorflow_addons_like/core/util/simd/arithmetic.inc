// Exponentials and logarithms of whole vectors.

// An exponential is 2^(n / kSteps) * 2^fraction. Where one shuffle can read a
// table of 32 steps, the fraction is so small that a short series will do.
constexpr int kStepBits = kLanes == 16 ? 5 : 0;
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

// Adds exp(x) to each sum, to 2e-7 for x < 88. NaN stays NaN. Tiny results are
// rounded up to e^-69, which spares the processor its slow subnormal numbers.
// Each step waits for the last, so several vectors take each step together.
template <int kCount>
[[gnu::always_inline]] TFAL_SIMD void AddExps(const Floats* x, Floats* sums) {
  constexpr float kLog2E = 1.44269504f;
  // Adding this leaves n, and an exponent's bias, in the mantissa's low bits.
  constexpr float kRounder = 0x1.8p23f / kSteps + 127;
  Floats rounded[kCount], fraction[kCount], power[kCount];
  for (int u = 0; u < kCount; ++u) {
    const Floats clamped = Max(Splat(-69), x[u]);
    rounded[u] = MulAdd(clamped, Splat(kLog2E), Splat(kRounder));
    fraction[u] = MulAdd(clamped, Splat(kLog2E), kRounder - rounded[u]);
    power[u] = Splat(kExpSeries[0]);
  }
#pragma GCC unroll 5
  for (std::size_t term = 1; term < kExpSeries.size(); ++term) {
    for (int u = 0; u < kCount; ++u) {
      power[u] = MulAdd(power[u], fraction[u], Splat(kExpSeries[term]));
    }
  }
  using Bits = uint32_t __attribute__((vector_size(sizeof(Floats))));
  for (int u = 0; u < kCount; ++u) {
    Bits step = Bits(rounded[u]) << kStepShift;
    if constexpr (kSteps == 32) {
      step += Bits(LookUp(kStepTable, Ints(rounded[u])));
    }
    sums[u] = MulAdd(power[u], Floats(step), sums[u]);
  }
}

TFAL_SIMD Floats Exp(Floats x) {
  Floats sum = {};
  AddExps<1>(&x, &sum);
  return sum;
}

// log((1 + s) / (1 - s)), to 2e-8 for |s| <= 1/2.
TFAL_SIMD Floats LogOfRatio(Floats s) {
  const Floats s2 = s * s;
  const Floats s4 = s2 * s2;
  Floats series = MulAdd(s2, Splat(0.378780984f), Splat(0.154915528f));
  series =
      MulAdd(series, s4, MulAdd(s2, Splat(0.295668711f), Splat(0.399349593f)));
  series = MulAdd(series, s4, MulAdd(s2, Splat(0.666681329f), Splat(2)));
  return series * s;
}

// log(1 + x), for x in [0, 2].
TFAL_SIMD Floats LogOnePlus(Floats x) { return LogOfRatio(x / (x + 2)); }

TFAL_SIMD Floats Log(Floats x) {
  constexpr int32_t kSqrtHalfBits = 0x3f3504f3;
  // Scaling first makes subnormal numbers normal.
  const Ints bits = Ints(x * 0x1p24f) & 0x7fffffff;
  const Ints exponent = (bits - kSqrtHalfBits) >> 23;
  const Floats mantissa =
      Floats(((bits - kSqrtHalfBits) & 0x7fffff) + kSqrtHalfBits);
  const Floats log =
      MulAdd(__builtin_convertvector(exponent - 24, Floats),
             Splat(0.693147181f), LogOfRatio((mantissa - 1) / (mantissa + 1)));
  return x > 0 ? log : (x == 0 ? Splat(-kInfinity) : x);
}
