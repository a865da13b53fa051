#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_VOCABULARY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_VOCABULARY_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_list.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {

// Forbids every word that is not listed, and is not a number where those are
// allowed. Where punctuation is not, the segmentations have no outer marks.
class Vocabulary : public ScorerPart {
 public:
  // How far the word is a number, such as 45.20. There is no word while
  // an outer mark's bytes are still coming.
  enum class Number : uint8_t {
    kEmpty,
    kInOuterMark,
    kAfterDigit,
    kAfterMark,
    kNone
  };
  struct State {
    WordList::Node prefix;
    Number number;
  };

  static bool IsNeeded(const Ingredients& in) { return in.words.is_closed(); }
  explicit Vocabulary(const Ingredients& in)
      : list_(&in.words.list()), allows_numbers_(in.words.allows().numbers) {}

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat = false;
    traits.constrains = true;
  }

  double Extend(State& state, const Letter& next) const {
    state = {list_->Follow(state.prefix, next.key), Number::kNone};
    return Share(state);
  }
  double Extend(State& state, const Segmentation& next) const {
    for (const Stroke& stroke : next.strokes) {
      if (stroke.kind == Stroke::kRest &&
          state.number == Number::kInOuterMark) {
        continue;
      }
      if (!stroke.ends_word()) {
        state = {list_->Follow(state.prefix, stroke.key),
                 After(state.number, stroke)};
      } else if (CanEnd(state)) {
        state = {WordList::kWordStart, stroke.uses & Stroke::kCutShort
                                           ? Number::kInOuterMark
                                           : Number::kEmpty};
      } else {
        return kImpossible;
      }
    }
    return Share(state);
  }

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    return MixHash(hash, uint64_t{state.prefix} << 25 |
                             static_cast<uint64_t>(state.number) << 22);
  }
  bool CanEnd(const State& state) const {
    return state.prefix == WordList::kWordStart ||
           state.number == Number::kAfterDigit ||
           (*list_)[state.prefix].word != WordList::kNoWord;
  }
  double End(State& state, TextScores&) const {
    return CanEnd(state) ? 0 : kImpossible;
  }

 private:
  Number After(Number number, const Stroke& stroke) const {
    if (!allows_numbers_ || number == Number::kNone) return Number::kNone;
    if (stroke.kind == Stroke::kDigit) return Number::kAfterDigit;
    return number == Number::kAfterDigit && (stroke.uses & Stroke::kInNumbers)
               ? Number::kAfterMark
               : Number::kNone;
  }
  static double Share(const State& state) {
    return state.prefix == WordList::kUnlisted && state.number == Number::kNone
               ? kImpossible
               : 0;
  }

  const WordList* list_;
  bool allows_numbers_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_VOCABULARY_H_
