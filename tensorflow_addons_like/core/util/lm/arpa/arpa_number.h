// The numbers of an ARPA file, read the same in every locale.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_NUMBER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_NUMBER_H_

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {

// Joins eight digits, one to a byte with the first lowest, into their number.
inline uint64_t JoinDigits(uint64_t digits) {
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
}

// Reads the usual form, one digit and some decimals, faster than the library
// does. Returns its end, or null for any other form. `text` needs padding.
inline const char* ParseShortDecimal(const char* text, float& value) {
  static constexpr double kScales[] = {1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const auto digit = [](char c) { return static_cast<uint8_t>(c - '0'); };
  const bool negative = *text == '-';
  text += negative;
  uint64_t scaled = digit(*text++);
  if (scaled > 9) return nullptr;
  scaled *= 100'000'000;
  size_t further_decimals = 0;
  if (*text == '.') {
    // Up to eight decimals at once, with no branch on their number.
    const uint64_t bytes =
        LoadLittleEndian<uint64_t>(++text) ^ 0x3030303030303030;
    const uint64_t non_digits =
        (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
    if (non_digits != 0) {
      scaled += JoinDigits(bytes & ((non_digits ^ (non_digits - 1)) >> 8));
      text += __builtin_ctzll(non_digits) / 8;
    } else {
      scaled += JoinDigits(bytes);
      for (text += 8; digit(*text) <= 9; ++further_decimals)
        scaled = 10 * scaled + digit(*text++);
      if (further_decimals >= std::size(kScales)) return nullptr;
    }
  }
  if (!IsSeparator(*text)) return nullptr;
  const double size = static_cast<int64_t>(scaled) / kScales[further_decimals];
  value = negative ? -size : size;
  return text;
}

// A finite log, or nothing if `text` is no number, NaN or positive infinity.
inline std::optional<float> ParseAnyNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-')
    text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  if (value == -HUGE_VAL) return kLogOfZero;
  if (!std::isfinite(value)) return std::nullopt;
  return std::clamp<double>(value, -kMaxLogMagnitude, kMaxLogMagnitude);
}

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_NUMBER_H_
