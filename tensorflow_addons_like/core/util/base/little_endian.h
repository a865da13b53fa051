// Numbers at any address, in the byte order of every saved file.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LITTLE_ENDIAN_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LITTLE_ENDIAN_H_

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace tfal {

inline constexpr bool kHostIsBigEndian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

template <typename Number>
Number LoadLittleEndian(const char* source) {
  static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool>);
  Number value;
  if constexpr (kHostIsBigEndian) {
    std::reverse_copy(source, source + sizeof value,
                      reinterpret_cast<char*>(&value));
  } else {
    std::memcpy(&value, source, sizeof value);
  }
  return value;
}

template <typename Number>
void StoreLittleEndian(Number value, char* target) {
  static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool>);
  std::memcpy(target, &value, sizeof value);
  if constexpr (kHostIsBigEndian) std::reverse(target, target + sizeof value);
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LITTLE_ENDIAN_H_
