// Normalise: a text in the characters that one set of labels has.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_ALPHABET_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_ALPHABET_H_

#include <bitset>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// Takes a character with its accents, or a Hangul syllable, off `text`, which
// must not be empty.
std::u32string_view TakeCluster(std::u32string_view& text);

// Whether people type it for an apostrophe.
bool IsApostrophe(char32_t code);

// The characters that labels have, and the nearest to those that they lack. On
// a to z, "É" is written "e" and "ß" "ss".
class Alphabet {
 public:
  // From best to worst.
  enum class Fit { kSame, kOtherCase, kLossy, kNone };

  struct Context {
    bool turkic;             // Whether I goes with ı, and i with İ.
    bool ends_word = false;  // Where Σ is ς.
    bool use_bytes = true;   // Whether byte pieces may spell what is missing.
  };

  explicit Alphabet(const Labels& labels);

  // Whether a label that is not special has the character whole.
  bool Has(char32_t code) const { return code < has_.size() && has_[code]; }
  const std::u32string& characters() const { return characters_; }
  // If so, a word's I or i can be read in two ways.
  bool has_turkic_i() const { return Has(U'ı') || Has(U'İ'); }
  // The likelier of them: false for an alphabet of many languages.
  bool is_turkic() const { return is_turkic_; }

  // Appends the labels' characters for one cluster, or nothing if kNone.
  Fit WriteCluster(std::u32string_view cluster, Context context,
                   std::u32string& out) const;
  // The same for a word, which returns the worst fit. A cluster that has none
  // is appended as it is.
  Fit Write(std::u32string_view word, Context context,
            std::u32string& out) const;

 private:
  bool WriteAsIs(std::u32string_view text, std::u32string& out) const;
  bool WriteEquivalent(std::u32string_view cluster, std::u32string& out) const;
  Fit WriteInEitherCase(std::u32string_view cluster, Context context,
                        std::u32string& out) const;
  Fit WriteInBytes(std::u32string cluster, Context context,
                   std::u32string& out) const;
  bool WriteLookAlike(char32_t code, std::u32string& out) const;
  bool WriteInstead(std::u32string_view text, Context context,
                    std::u32string& out) const;
  bool WritePlainer(std::u32string_view cluster, Context context,
                    std::u32string& out) const;

  std::u32string characters_;
  std::vector<bool> has_;
  std::map<std::u32string, char32_t> composed_;  // By their NFD.
  std::bitset<256> loose_bytes_;  // Of byte pieces and parts of characters.
  bool has_capitals_ = false;
  bool has_small_letters_ = false;
  bool is_turkic_ = false;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_ALPHABET_H_
