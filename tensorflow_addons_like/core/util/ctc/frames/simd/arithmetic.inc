// Exponentials and logarithms of whole vectors.

// Adds exp(x) to each sum, to 2e-7 for x < 88. NaN stays NaN. Tiny results are
// rounded up to e^-69, which spares the processor its slow subnormal numbers.
// Each step waits for the last, so several vectors take each step together.
template <int kCount>
[[gnu::always_inline]] TFAL_SIMD void AddExps(const Floats* x, Floats* sums) {
  constexpr float kLog2E = 1.44269504f;
  // Adding this leaves the nearest integer in the low bits of the mantissa.
  constexpr float kRounder = 0x1.8p23f + 127;
  constexpr float kSeries[] = {0.00967151297f, 0.0555073375f, 0.240222421f,
                               0.693146978f, 1};
  Floats rounded[kCount], fraction[kCount], power[kCount];
  for (int u = 0; u < kCount; ++u) {
    const Floats clamped = Max(Splat(-69), x[u]);
    rounded[u] = MulAdd(clamped, Splat(kLog2E), Splat(kRounder));
    fraction[u] = MulAdd(clamped, Splat(kLog2E), kRounder - rounded[u]);
    power[u] = Splat(0.00132647274f);
  }
#pragma GCC unroll 5
  for (const float term : kSeries) {
    for (int u = 0; u < kCount; ++u) {
      power[u] = MulAdd(power[u], fraction[u], Splat(term));
    }
  }
  using Bits = uint32_t __attribute__((vector_size(sizeof(Floats))));
  for (int u = 0; u < kCount; ++u) {
    sums[u] = MulAdd(power[u], Floats(Bits(rounded[u]) << 23), sums[u]);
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
