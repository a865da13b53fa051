#include "tensorflow_addons_like/core/util/lm/text.h"

#include <algorithm>
#include <cstdint>

namespace tfal::lm {
namespace {

// The size of the UTF-8 character that starts `text`, or 0 if none does.
size_t CharacterSize(std::string_view text) {
  const uint8_t lead = text[0];
  if (lead < 0x80) return 1;
  const size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || size > text.size()) return 0;
  uint32_t code = lead & (0x7F >> size);
  for (const uint8_t byte : text.substr(1, size - 1)) {
    if (byte >> 6 != 2) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr uint32_t kSmallest[] = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return code < kSmallest[size - 2] || code > 0x10FFFF || is_surrogate ? 0
                                                                       : size;
}

// The size of the white space character that starts `text`, or 0.
size_t SpaceSize(std::string_view text) {
  const uint8_t lead = text[0];
  if (lead < 0xC2) {
    return (lead >= 0x1C && lead <= ' ') || (lead >= '\t' && lead <= '\r');
  }
  if (lead != 0xC2 && (lead < 0xE1 || lead > 0xE3)) return 0;
  const std::string_view character = text.substr(0, CharacterSize(text));
  constexpr std::string_view kOthers[] = {"\xC2\x85", "\u00A0", "\u1680",
                                          "\u2028",   "\u2029", "\u202F",
                                          "\u205F",   "\u3000"};
  const bool is_space =
      (character >= "\u2000" && character <= "\u200A") ||
      std::count(std::begin(kOthers), std::end(kOthers), character) > 0;
  return is_space ? character.size() : 0;
}

}  // namespace

void SplitAtWhiteSpace(std::string_view text,
                       std::vector<std::string_view>& words) {
  words.clear();
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const uint8_t byte = text[at];
    if (byte > ' ' && byte < 0xC2) continue;
    const size_t size = byte == ' ' ? 1 : SpaceSize(text.substr(at));
    if (size == 0) continue;
    if (at > start) words.emplace_back(&text[start], at - start);
    start = at + size;
  }
  if (start < text.size()) words.push_back(text.substr(start));
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t size = CharacterSize(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string Quote(std::string_view text) {
  constexpr size_t kMaxQuoted = 80;
  constexpr char kDigits[] = "0123456789abcdef";
  std::string quoted = "'";
  while (!text.empty() && quoted.size() < kMaxQuoted) {
    const size_t size = CharacterSize(text);
    const uint8_t lead = text[0];
    if (size == 0 || (lead < ' ' && lead != '\t') || lead == 0x7F) {
      quoted += {'\\', 'x', kDigits[lead >> 4], kDigits[lead & 15]};
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return quoted + (text.empty() ? "'" : "...'");
}

}  // namespace tfal::lm
