#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/pattern_tables.h"

namespace tfal::ctc {

// Forbids every prefix that cannot grow into a match.
class Pattern : public ScorerPart {
 public:
  struct State {
    PatternTables::State pattern_state;
  };

  static bool IsNeeded(const Ingredients& in) { return in.pattern != nullptr; }
  explicit Pattern(const Ingredients& in) : tables_(in.pattern) {}

  void Describe(Scorer::Traits& traits) const { traits.pattern = tables_; }

  template <typename Next>
  double Extend(State& state, const Next& next) const {
    const PatternTables::State target = tables_->automaton().Next(
        state.pattern_state, tables_->GroupOf(next.label));
    if (target == SparseAutomaton::kDead) return kImpossible;
    state.pattern_state = target;
    return 0;
  }

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    return MixHash(hash, uint64_t{state.pattern_state} << 24);
  }
  bool CanEnd(const State& state) const {
    return tables_->automaton().Matches(state.pattern_state);
  }
  double End(State& state, TextScores&) const {
    return CanEnd(state) ? 0 : kImpossible;
  }
  uint32_t PatternState(const State& state) const {
    return state.pattern_state;
  }

 private:
  const PatternTables* tables_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_H_
