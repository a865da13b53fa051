// Where one arc of a lattice ends and the next begins: between words.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_BOUNDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_BOUNDS_H_

#include <cstdint>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/words.h"

namespace tfal::ctc {

// What the arc that is being spelled holds so far.
enum class Tail : uint8_t { kNothing, kOpenWord, kWholeWord, kWordAndSpace };

// Whether `text`, which is not empty, starts with a word of one character.
inline bool StartsUnspaced(std::string_view text) {
  const uint8_t lead = text[0];
  // A byte piece may stop after such a byte, which begins U+4000 to U+9FFF.
  return lead >= 0x80 && ((lead >= 0xe4 && lead <= 0xe9) ||
                          IsUnspaced(TakeCharacter(text).code));
}

inline bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// Whether `text`, which is not empty, may start with a mark of a script such as
// Thai. A byte piece can stop too early to tell.
inline bool MayStartWithMark(std::string_view text) {
  const uint8_t lead = text[0];
  if (lead != 0xe0 && lead != 0xe1) return false;  // U+0800 to U+1FFF.
  const Character first = TakeCharacter(text);
  return first.cut_short ||
         (StandsWithMarks(first.code) && ContinuesLetter(first.code));
}

inline bool BeginsArc(const Labels& labels, Tail tail,
                      std::string_view spelling) {
  if (tail == Tail::kNothing || spelling.empty()) return false;
  if (tail == Tail::kWholeWord && MayStartWithMark(spelling)) return false;
  if (!labels.has_boundary()) return !IsContinuation(spelling[0]);
  if (spelling[0] == ' ') return spelling.size() > 1;
  return tail != Tail::kOpenWord || StartsUnspaced(spelling);
}

inline Tail TailAfter(const Labels& labels, Tail tail,
                      std::string_view spelling) {
  if (spelling.empty()) return tail;
  if (!labels.has_boundary()) return Tail::kWholeWord;
  if (spelling.back() == ' ') {
    return tail == Tail::kNothing && spelling.size() == 1 ? tail
                                                          : Tail::kWordAndSpace;
  }
  size_t last = spelling.size() - 1;
  while (last > 0 && IsContinuation(spelling[last])) --last;
  spelling.remove_prefix(last);
  return spelling.size() > 1 && !EndsMidCharacter(spelling) &&
                 StartsUnspaced(spelling)
             ? Tail::kWholeWord
             : Tail::kOpenWord;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_BOUNDS_H_
