#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_COUNT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_COUNT_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {

// Pays `word_bonus` where there is no model to count the words.
class WordCount : public ScorerPart {
 public:
  struct State {
    int32_t words;
    bool is_counted;  // Whether the word that is being spelled is.
  };

  static bool IsNeeded(const Ingredients& in) {
    return in.weights.word_bonus != 0;
  }
  explicit WordCount(const Ingredients& in) : bonus_(in.weights.word_bonus) {}

  double Extend(State& state, const Letter&) const {
    Count(true, state);
    return bonus_ * state.words;
  }
  double Extend(State& state, const Segmentation& next) const {
    for (const Stroke& stroke : next.strokes) {
      if (stroke.kind == Stroke::kRest) continue;
      if (stroke.kind == Stroke::kUnspaced) state.is_counted = false;
      Count(!stroke.ends_word(), state);
    }
    return bonus_ * state.words;
  }
  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    return MixHash(hash, uint64_t{state.is_counted} << 32);
  }
  bool HaveOneKey(const State& a, const State& b) const {
    return a.is_counted == b.is_counted;
  }
  double End(State& state, TextScores&) const { return bonus_ * state.words; }

 private:
  static void Count(bool in_word, State& state) {
    state.words += in_word & !state.is_counted;
    state.is_counted = in_word;
  }

  double bonus_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_COUNT_H_
