// Vector types for the including file's kLanes and TFAL_SIMD. That file then
// defines the primitives declared at the end, and includes kernels.inc.

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Lanes = uint32_t;  // A bit per lane.

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TFAL_SIMD Floats Splat(float value) { return value - Floats{}; }

TFAL_SIMD Floats Load(const float* values) {
  Floats v;
  __builtin_memcpy(&v, values, sizeof v);
  return v;
}

TFAL_SIMD Ints Load(const int32_t* values) {
  Ints v;
  __builtin_memcpy(&v, values, sizeof v);
  return v;
}

TFAL_SIMD void Store(Floats v, float* out) {
  __builtin_memcpy(out, &v, sizeof v);
}

TFAL_SIMD void Store(Ints v, int32_t* out) {
  __builtin_memcpy(out, &v, sizeof v);
}

TFAL_SIMD Ints LaneIndices() {
  static constexpr int32_t kIndices[] = {0, 1, 2,  3,  4,  5,  6,  7,
                                         8, 9, 10, 11, 12, 13, 14, 15};
  return Load(kIndices);
}

// `count` is in [0, kLanes].
TFAL_SIMD Lanes FirstLanes(int count) { return (Lanes{1} << count) - 1; }

// Reads only `count` values, in [0, kLanes]; the other lanes get `fill`.
TFAL_SIMD Floats LoadFirst(const float* values, int count, float fill);
TFAL_SIMD Floats LoadHalves(const uint16_t* values);
TFAL_SIMD Floats MulAdd(Floats a, Floats b, Floats c);
// Gives `b` where either is NaN.
TFAL_SIMD Floats Max(Floats a, Floats b);
TFAL_SIMD float ReduceMax(Floats v);
TFAL_SIMD float ReduceSum(Floats v);
TFAL_SIMD Lanes Above(Floats a, Floats b);
TFAL_SIMD Lanes AtLeast(Floats a, Floats b);
TFAL_SIMD Ints CountIfAbove(Ints counts, Floats a, Floats b);
TFAL_SIMD int CountLanes(Lanes lanes);
// Moves the chosen lanes to the front; the rest are unspecified.
TFAL_SIMD Ints Compress(Ints v, Lanes lanes);
// Reads a table of 32 by each lane's low bits. Only needed with 16 lanes.
template <typename Table>
TFAL_SIMD Ints LookUp(const Table& table, Ints places);
