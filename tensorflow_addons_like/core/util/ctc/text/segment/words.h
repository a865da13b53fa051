// Segment: where the words of a written text begin and end.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_WORDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_WORDS_H_

#include <string_view>
#include <vector>

namespace tfal::ctc {

using Text = std::u32string_view;

// A letter or a digit, but no apostrophe.
bool IsLetter(char32_t code);
// Whether it belongs to the letter before it, as a tone mark does.
bool ContinuesLetter(char32_t code);
// Whether it is of a script without spaces that writes marks on its letters:
// from Thai to New Tai Lue.
bool StandsWithMarks(char32_t code);
// False for punctuation that stands alone.
bool IsSpoken(std::string_view word);

// Both give views of their input. This one splits at any white space.
std::vector<Text> SplitAtSpaces(Text text);
// "用Python写。" gives 用, Python, 写 and 。. Brackets, other scripts'
// punctuation, and accents stay with a neighbour.
std::vector<Text> SplitUnspaced(Text word);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_WORDS_H_
