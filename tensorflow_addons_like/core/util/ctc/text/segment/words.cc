#include "tensorflow_addons_like/core/util/ctc/text/segment/words.h"

#include <algorithm>
#include <optional>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/alphabet.h"

namespace tfal::ctc {

constexpr Text kOpening = U"([{（［｛「『〈《【〔〖“‘«";
constexpr Text kClosing = U"）］｝」』〉》】〕〗";

bool IsLetter(char32_t code) {
  const CharacterKind kind = KindOf(code);
  return (kind == CharacterKind::kLetter || kind == CharacterKind::kDigit) &&
         !IsApostrophe(code);
}

bool ContinuesLetter(char32_t code) {
  // The vowel AM of Thai and Lao, and half-width voicing marks, are letters.
  constexpr Text kTrailing = U"\u0e33\u0eb3\uff9e\uff9f";
  return KindOf(code) == CharacterKind::kMark ||
         kTrailing.find(code) != Text::npos;
}

bool StandsWithMarks(char32_t code) {
  return code < 0x2000 && IsUnspaced(code);
}

bool IsSpoken(std::string_view word) {
  const std::u32string codes = DecodeUtf8(word);
  return std::any_of(codes.begin(), codes.end(), [](char32_t code) {
    return IsLetter(code) || IsSpokenSign(code);
  });
}

std::vector<Text> SplitAtSpaces(Text text) {
  const auto is_space = [](char32_t code) {
    return KindOf(code) == CharacterKind::kSpace;
  };
  std::vector<Text> words;
  for (auto at = text.begin();
       (at = std::find_if_not(at, text.end(), is_space)) != text.end();) {
    const auto end = std::find_if(at, text.end(), is_space);
    words.emplace_back(&*at, end - at);
    at = end;
  }
  return words;
}

std::vector<Text> SplitUnspaced(Text word) {
  std::vector<Text> parts;
  size_t begin = 0, end = 0;  // Opening brackets wait after `end`.
  std::optional<bool> was_unspaced;
  for (size_t at = 0; at < word.size(); ++at) {
    const char32_t code = word[at];
    if (kOpening.find(code) != Text::npos) continue;
    const bool unspaced = IsUnspaced(code);
    const bool attached = ContinuesLetter(code) ||
                          (unspaced ? kClosing.find(code) != Text::npos
                                    : !IsLetter(code) && !IsSpokenSign(code));
    if (!attached) {
      if (was_unspaced && (unspaced || *was_unspaced)) {
        parts.push_back(word.substr(begin, end - begin));
        begin = end;
      }
      was_unspaced = unspaced;
    }
    end = at + 1;
  }
  parts.push_back(word.substr(begin));
  return parts;
}

}  // namespace tfal::ctc
