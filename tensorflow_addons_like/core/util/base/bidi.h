// What Unicode's bidirectional algorithm knows about a character.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BIDI_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BIDI_H_

#include <cstdint>

namespace tfal {

// Each has Unicode's name for it. The earlier ones have more say.
enum class BidiClass : uint8_t {
  kRightToLeft,   // R: Hebrew letters.
  kArabicLetter,  // AL.
  kLeftToRight,   // L: Latin letters, and those of most other scripts.
  kArabicDigit,   // AN.
  kDigit,         // EN.
  kUnit,          // ET: % and $.
  kSign,          // ES: + and -.
  kSeparator,     // CS: the marks in 1,000.5 and 3:45 and 1/2.
  kNeutral,       // All the rest.
  kSpace,         // WS.
  kMark,          // NSM and BN, which go with the character before.
};

BidiClass BidiClassOf(char32_t code);

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BIDI_H_
