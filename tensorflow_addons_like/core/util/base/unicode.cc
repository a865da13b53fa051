#include "tensorflow_addons_like/core/util/base/unicode.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace tfal {
namespace {

constexpr char32_t kAsciiEnd = 0x80;

}  // namespace

Character TakeCharacter(std::string_view& text) {
  const auto take = [&text](char32_t code, size_t size,
                            bool cut_short = false) {
    const Character character{code, text.substr(0, size), cut_short};
    text.remove_prefix(size);
    return character;
  };
  const uint8_t lead = text[0];
  if (lead < kAsciiEnd) return take(lead, 1);
  if (lead < 0xc2 || lead > 0xf4) return take(kReplacementCharacter, 1);
  const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // The second byte's range rules out overlong forms and surrogates.
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  char32_t code = lead & (0x7f >> size);
  for (size_t i = 1; i < size; ++i, low = 0x80, high = 0xbf) {
    if (i == text.size()) return take(kReplacementCharacter, i, true);
    const uint8_t next = text[i];
    if (next < low || next > high) return take(kReplacementCharacter, i);
    code = code << 6 | (next & 0x3f);
  }
  return take(code, size);
}

void AppendCharacter(char32_t code, std::string& text) {
  if (code < kAsciiEnd) return text.push_back(static_cast<char>(code));
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xff80 >> trailing | code >> 6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) {
    text.push_back(static_cast<char>(0x80 | (code >> 6 * i & 0x3f)));
  }
}

std::u32string DecodeUtf8(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) codes.push_back(TakeCharacter(text).code);
  return codes;
}

std::string EncodeUtf8(std::u32string_view text) {
  std::string bytes;
  for (const char32_t code : text) AppendCharacter(code, bytes);
  return bytes;
}

std::string RepairUtf8(std::string_view text) {
  std::string repaired;
  repaired.reserve(text.size());
  while (!text.empty()) AppendCharacter(TakeCharacter(text).code, repaired);
  return repaired;
}

bool EndsMidCharacter(std::string_view text) {
  text.remove_prefix(text.size() - std::min<size_t>(text.size(), 3));
  while (!text.empty()) {
    if (TakeCharacter(text).cut_short) return true;
  }
  return false;
}

bool IsUnspaced(char32_t code) {
  static constexpr std::pair<char32_t, char32_t> kRanges[] = {
      {0x0e00, 0x109f},    // Thai, Lao, Tibetan, Myanmar
      {0x1780, 0x17ff},    // Khmer
      {0x1950, 0x19ff},    // Tai Le, New Tai Lue
      {0x2e80, 0x312f},    // Radicals, CJK punctuation, kana, bopomofo
      {0x3190, 0xa4cf},    // Ideographs, Yi
      {0xf900, 0xfaff},    // Compatibility ideographs
      {0xff01, 0xff9f},    // Full-width forms, half-width katakana
      {0x20000, 0x3ffff},  // Rare ideographs
  };
  return std::any_of(std::begin(kRanges), std::end(kRanges),
                     [code](auto range) {
                       return code >= range.first && code <= range.second;
                     });
}

Cases CasesIn(std::string_view text, Cases cases) {
  while (!text.empty()) {
    const char32_t code = TakeCharacter(text).code;
    cases.upper |= ToLower(code) != code;
    cases.lower |= ToUpper(code) != code && ToLower(code) == code;
  }
  return cases;
}

}  // namespace tfal
