// From a text as people write it to the keys of labels that say it. Unlike a
// model's words, such a text may lose punctuation, or break there.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELLING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELLING_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/keys.h"

namespace tfal::ctc {

// How labels spell a word. On a to z, "Wi-Fi!" has the key "wi fi", whose
// space is optional.
struct Form {
  std::string text;  // As written.
  std::string key;   // Empty if the labels cannot spell the word.
  // The offsets of the key's bytes that may be left out.
  std::vector<int32_t> optional;
  // Whether the labels can spell the space that comes with the word.
  bool has_break = true;
};

// False for punctuation that stands alone.
bool IsSpoken(std::string_view word);

// `word` holds no white space. It has one form, unless it has characters of a
// script without spaces: "用Python写。" has those of 用, Python, 写 and 。.
// Labels may reach from one form into the next, or have a break between them.
std::vector<Form> SpellWord(const Keys& keys, std::string_view word);

// A phrase's few keys, sorted, with single spaces between words: "wi fi" and
// "wifi". None if the labels cannot spell all that is read aloud, as in "C++".
std::vector<std::string> SpellPhrase(const Keys& keys, std::string_view phrase);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELLING_H_
