// Spell: from a text as people write it to the keys of labels that say it.
// Unlike a model's words, such a text may lose punctuation, or break there.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_SPELLING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_SPELLING_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// How labels spell a word. On a to z, "Wi-Fi!" has the key "wi fi", whose
// space is optional.
struct Spelling {
  std::string text;  // As written.
  std::string key;   // Empty if the labels cannot spell the word.
  // The offsets of the key's bytes that may be left out.
  std::vector<int32_t> optional;
  // Whether the labels can spell the space that comes with the word.
  bool has_break = true;
};

// `word` holds no white space. There is a result for each part that
// SplitUnspaced finds. Labels may reach from one into the next, or have a
// break.
std::vector<Spelling> SpellWord(const Keys& keys, std::string_view word);

// A phrase's few keys, sorted, with single spaces between words: "wi fi" and
// "wifi". None if the labels cannot spell all that is read aloud, as in "C++".
std::vector<std::string> SpellPhrase(const Keys& keys, std::string_view phrase);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_SPELLING_H_
