#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_VOCABULARY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_VOCABULARY_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/word_list.h"

namespace tfal::ctc {

// Forbids every word that is not listed.
class Vocabulary : public ScorerPart {
 public:
  struct State {
    WordList::Node prefix;
  };

  static bool IsNeeded(const Ingredients& in) { return in.words.is_closed(); }
  explicit Vocabulary(const Ingredients& in) : list_(&in.words.list()) {}

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat = false;
    traits.constrains = true;
  }

  double Extend(State& state, const Letter& next) const {
    state.prefix = list_->Follow(state.prefix, next.key);
    return Share(state);
  }
  double Extend(State& state, const Reading& next) const {
    for (const Stroke& stroke : next.strokes) {
      if (stroke.kind == Stroke::kSpace) {
        if (!CanEnd(state)) return kImpossible;
        state.prefix = WordList::kWordStart;
        continue;
      }
      for (const char byte : stroke.key) {
        state.prefix = list_->Follow(state.prefix, byte);
      }
    }
    return Share(state);
  }

  uint64_t Future(const State& state, uint64_t hash) const {
    return MixHash(hash, uint64_t{state.prefix} << 24);
  }
  bool CanEnd(const State& state) const {
    return state.prefix == WordList::kWordStart ||
           (*list_)[state.prefix].word != WordList::kNoWord;
  }
  double End(State& state, TextScores&) const {
    return CanEnd(state) ? 0 : kImpossible;
  }

 private:
  static double Share(const State& state) {
    return state.prefix == WordList::kUnlisted ? kImpossible : 0;
  }

  const WordList* list_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_VOCABULARY_H_
