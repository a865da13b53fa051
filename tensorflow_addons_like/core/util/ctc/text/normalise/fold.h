// Normalise: the forms in which texts are compared, whatever the labels.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_FOLD_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_FOLD_H_

#include <string>
#include <string_view>

namespace tfal::ctc {

// For words: "STRASSE’S" and "Straße's" both give "strasse's", in NFC.
std::string Caseless(std::string_view text);
// For names of labels, where ß and ss differ: NFC, and perhaps in one case.
std::string Composed(std::string_view text, bool fold_case);
// As people write it: "ΛΟΓΟΣ" gives "λογος". If `turkic`, I gives ı.
std::u32string InLowerCase(std::u32string text, bool turkic);

// " a \t b " gives "a b". Any ASCII white space counts as a space.
std::string CollapseSpaces(std::string_view text);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_FOLD_H_
