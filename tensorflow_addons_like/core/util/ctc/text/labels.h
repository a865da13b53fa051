#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_LABELS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_LABELS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {

// What each class adds to the text. Characters with a separator and the several
// kinds of pieces all come down to bytes in which a space is a word break.
class Labels {
 public:
  static constexpr std::string_view kAutoBoundary = "auto";
  static constexpr int kNoSeparator = -1;
  // In any letter case. The first that is present is the blank.
  static constexpr std::string_view kBlankNames[] = {
      "", "<blank>", "<blk>", "<pad>", "[pad]", "<ctc>"};

  // Without `blank` it is found by name. `boundary` is a separator label, a
  // piece marker or kAutoBoundary; without it each label is a word. `joiner`
  // is written between labels that no break parts. With `is_separator`, the
  // boundary is no marker, whatever other labels have it. Throws
  // InvalidArgument.
  Labels(std::vector<std::string> names, std::optional<int64_t> blank,
         const std::optional<std::string>& boundary, std::string joiner = "",
         bool is_separator = false);

  // A blank and then a label for each word, which is written whole, and after a
  // space unless its script has none.
  static Labels OfWords(const std::vector<std::string>& words);

  int size() const { return static_cast<int>(names_.size()); }
  int blank() const { return blank_; }
  const std::vector<std::string>& names() const { return names_; }
  // As found; never kAutoBoundary.
  const std::optional<std::string>& boundary() const { return boundary_; }
  // The label that stands between words, where there are no pieces.
  int separator() const { return separator_; }
  // What the empty text counts as ending in. A separator that follows is then a
  // repeat, like a doubled one.
  int label_before_text() const {
    return separator_ != kNoSeparator ? separator_ : blank_;
  }
  // If not, each label is a word, and a space in a spelling is no break.
  bool has_boundary() const { return boundary_.has_value(); }
  // It only shows in results: words are matched without it.
  const std::string& joiner() const { return joiner_; }
  // Whether a label holds both letters and a break, and whether the break then
  // comes last, as in "the▁".
  bool has_pieces() const { return has_pieces_; }
  bool break_follows() const { return break_follows_; }
  bool are_words() const { return are_words_; }
  // Whether a spelling may be part of a character.
  bool has_bytes() const { return has_bytes_; }
  // Whether the labels have both capitals and small letters.
  bool has_both_cases() const { return has_both_cases_; }

  // Empty for the blank and for marks such as <s>. "▁the" gives " the".
  const std::string& spelling(int label) const { return spellings_[label]; }
  // The blank, and names in brackets such as <s>, <unk>, <0xE4> and [NOISE].
  // Their characters say nothing about what the model writes.
  bool IsSpecial(int label) const;
  // Nor do a byte-level model's single letters, in a case that none of its
  // longer pieces has: every byte is a label, whatever it was taught.
  bool IsSpareLetter(int label) const;

  // Throws InvalidArgument, with the likely cause, unless `classes` is size().
  void CheckClasses(int64_t classes, int64_t frames) const;

 private:
  Labels() = default;

  int FindBlank() const;
  int Find(std::string_view name) const;
  int CountPieces(std::string_view marker) const;
  bool HasSignsOfPrint() const;
  std::optional<std::string> FindBoundary() const;
  void SpellLabels();
  void FindCases();

  std::vector<std::string> names_;
  std::string joiner_;
  int blank_ = 0;
  std::optional<std::string> boundary_;
  int separator_ = kNoSeparator;
  bool has_pieces_ = false;
  bool break_follows_ = false;
  bool are_words_ = false;
  bool has_bytes_ = false;
  bool has_both_cases_ = false;
  Cases spare_cases_;
  std::vector<std::string> spellings_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_LABELS_H_
