// The documented limits. Input past one of them gets an error that names it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LIMITS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LIMITS_H_

#include <cstdint>

namespace tfal {

inline constexpr int64_t kMaxClasses = 1 << 20;
inline constexpr int64_t kMaxBeamWidth = 1 << 16;
inline constexpr int64_t kMaxOrder = 32;
inline constexpr int64_t kMaxMixedModels = 64;
inline constexpr int64_t kMaxLineBytes = 1 << 20;
inline constexpr int64_t kMaxLexiconWords = 1'000'000;
inline constexpr int64_t kMaxHotwords = 1'000'000;

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LIMITS_H_
