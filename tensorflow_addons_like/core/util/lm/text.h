// Scanning the text of models and corpora, the same in every locale.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tfal::lm {

// Only these part words. Other kinds of space are letters, as they are to the
// tools that write ARPA files.
inline bool IsBlank(char c) { return c == ' ' || c == '\t'; }
inline bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
inline bool IsSeparator(char c) { return IsBlank(c) || IsLineEnd(c); }

// How far past a line's end the scanning functions may read.
inline constexpr size_t kScanPadding = 32;

#ifdef __SSE2__
inline __m128i LoadBlock(const char* text) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
}
#endif

// There must be a separator at or after `text`.
inline const char* FindSeparator(const char* text) {
#ifdef __SSE2__
  for (;; text += 16) {
    const __m128i block = LoadBlock(text);
    const auto is = [block](char c) {
      return _mm_cmpeq_epi8(block, _mm_set1_epi8(c));
    };
    const int found = _mm_movemask_epi8(_mm_or_si128(
        _mm_or_si128(is(' '), is('\t')), _mm_or_si128(is('\n'), is('\r'))));
    if (found != 0) return text + __builtin_ctz(found);
  }
#else
  while (!IsSeparator(*text)) ++text;
  return text;
#endif
}

// Whether `text` starts with `prefix`, which has 1 to 32 bytes; false for any
// other prefix. Both need padding.
inline bool StartsWithShort(const char* text, std::string_view prefix) {
  if (prefix.size() - 1 >= kScanPadding) return false;
#ifdef __SSE2__
  const auto equal = [&](int offset) -> uint64_t {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(LoadBlock(text + offset),
                                            LoadBlock(prefix.data() + offset)));
  };
  return static_cast<size_t>(__builtin_ctzll(~(equal(0) | equal(16) << 16))) >=
         prefix.size();
#else
  return std::string_view(text, prefix.size()) == prefix;
#endif
}

// Replaces `words` by those that Python's str.split finds in UTF-8 `text`.
void SplitAtWhiteSpace(std::string_view text,
                       std::vector<std::string_view>& words);

bool IsUtf8(std::string_view text);

// For a message: in quotes, cut if long, and with unprintable bytes escaped.
std::string Quote(std::string_view text);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_
