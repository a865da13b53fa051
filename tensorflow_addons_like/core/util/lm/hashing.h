// Hashing for tables in memory. Nothing that is saved depends on it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_HASHING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_HASHING_H_

#include <cstdint>

namespace tfal::lm {

inline uint64_t MixHash(uint64_t a, uint64_t b) {
  // Addresses differ from run to run, so a file cannot be made to collide.
  static const char anchor = 0;
  const auto seed = reinterpret_cast<uintptr_t>(&anchor);
  const auto product = static_cast<__uint128_t>(a ^ seed ^ 0x9E3779B97F4A7C15) *
                       (b ^ seed ^ 0xD1B54A32D192ED03);
  return static_cast<uint64_t>(product ^ (product >> 64)) * 0x9E3779B97F4A7C15;
}

// A bucket in [0, bucket_count), from the hash's high bits.
inline uint64_t BucketOf(uint64_t hash, uint64_t bucket_count) {
  return (static_cast<__uint128_t>(hash) * bucket_count) >> 64;
}

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_HASHING_H_
