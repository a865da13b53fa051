// Spell: a lexicon's pronunciations in one set of labels.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_PHONES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_PHONES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/lexicon.h"

namespace tfal::ctc {

// Which label each of a lexicon's phones is. One that the labels lack may be
// there without its stress: AH for AH0.
class Phones {
 public:
  // Throws InvalidArgument if the labels have the phones of no word.
  Phones(const Lexicon& lexicon, const Labels& labels);

  // Without pauses at either end. Empty if the labels lack a phone, or if it is
  // only a pause.
  std::vector<int32_t> LabelsOf(const Lexicon::Entry& entry) const;
  // Of labels with one name, the first stands for all.
  int32_t FirstAlike(int32_t label) const { return first_alike_[label]; }
  // The labels that may stand between words: the separator, silence, and marks
  // such as <s> that no word has.
  const std::vector<int32_t>& pauses() const { return pauses_; }
  // If so, two words need a pause between them.
  bool has_separator() const { return has_separator_; }

  // About words with phones that the labels lack; empty if there are none.
  const std::string& warning() const { return warning_; }

 private:
  static constexpr int32_t kUnknown = -1;
  static constexpr int32_t kUnwritten = -2;

  void FindLabels(const Lexicon& lexicon, const Labels& labels);
  void FindPauses(const Lexicon& lexicon, const Labels& labels);
  void CountLosses(const Lexicon& lexicon);

  bool has_separator_;
  std::vector<int32_t> labels_;  // By phone.
  std::vector<int32_t> first_alike_;
  std::vector<int32_t> pauses_;
  std::string warning_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_PHONES_H_
