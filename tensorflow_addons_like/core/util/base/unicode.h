// What the decoder must know about Unicode text. The tables are those of
// Unicode 14, whatever ran the build.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_UNICODE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_UNICODE_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tfal {

inline constexpr char32_t kReplacementCharacter = 0xfffd;

struct Character {
  char32_t code;  // kReplacementCharacter if the bytes are malformed.
  std::string_view bytes;
  bool cut_short;  // Whether more bytes could complete it.
};

// Takes the first character off `text`, which must not be empty.
Character TakeCharacter(std::string_view& text);

void AppendCharacter(char32_t code, std::string& text);

// From and to UTF-8. Each malformed sequence gives U+FFFD.
std::u32string DecodeUtf8(std::string_view text);
std::string EncodeUtf8(std::u32string_view text);

// Replaces each malformed sequence with U+FFFD.
std::string RepairUtf8(std::string_view text);

// Whether the last character lacks some of its bytes.
bool EndsMidCharacter(std::string_view text);

// Whether the character's script is written without spaces between words.
bool IsUnspaced(char32_t code);

enum class CharacterKind : uint8_t {
  kLetter,  // Also private and unassigned characters.
  kMark,    // An accent or a vowel sign, which belongs to the letter before.
  kDigit,   // Any numeral.
  kPunctuation,
  kSymbol,
  kSpace,
  kOther,  // Invisible: controls, joiners, the soft hyphen.
};

CharacterKind KindOf(char32_t code);

// Whether it is a mark or symbol that is read aloud, such as %, $ or +.
bool IsSpokenSign(char32_t code);

// The other case if that is one character, and otherwise `code`.
char32_t ToLower(char32_t code);
char32_t ToUpper(char32_t code);
// Unicode's full case folding, in which ß is ss.
std::u32string FoldCase(char32_t code);

// For a part of a Hangul syllable, the letter that stands alone. Else `code`.
char32_t JamoLetter(char32_t code);

// Unicode's normal forms.
std::u32string Nfc(std::u32string_view text);
std::u32string Nfd(std::u32string_view text);
std::u32string Nfkd(std::u32string_view text);

struct Cases {
  bool upper = false;
  bool lower = false;
};

// Those of UTF-8 text, added to `cases`.
Cases CasesIn(std::string_view text, Cases cases = {});

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_UNICODE_H_
