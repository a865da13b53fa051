// Scanning the text of models and corpora, the same in every locale.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tfal::lm {

// Only these part words. Other kinds of space are letters, as they are to the
// tools that write ARPA files.
inline bool IsBlank(char c) { return c == ' ' || c == '\t'; }
inline bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
inline bool IsSeparator(char c) { return IsBlank(c) || IsLineEnd(c); }

// How far past a line's end FindSeparator may read.
inline constexpr size_t kScanPadding = 16;

// There must be a separator at or after `text`.
inline const char* FindSeparator(const char* text) {
#ifdef __SSE2__
  for (;; text += 16) {
    const __m128i block =
        _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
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

bool IsUtf8(std::string_view text);

// For a message: in quotes, cut if long, and with unprintable bytes escaped.
std::string Quote(std::string_view text);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_TEXT_H_
