#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_PART_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_PART_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_graph.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"

namespace tfal::ctc {

// Forbids every prefix that leaves the graph of a pattern or a vocabulary.
class ConstraintPart : public ScorerPart {
 public:
  struct State {
    ConstraintGraph::State graph_state;
  };

  static bool IsNeeded(const Ingredients& in) { return in.graph != nullptr; }
  explicit ConstraintPart(const Ingredients& in) : graph_(in.graph) {}

  void Describe(Scorer::Traits& traits) const {
    traits.pause_ends_word = graph_->lists_words;
  }

  double Extend(State& state, const Segmentation& next) const {
    for (const ConstraintGraph::State source : GraphStates(state)) {
      if (source == kDead) continue;
      const auto target = graph_->Next(source, graph_->SymbolOf(next.move));
      if (target == kDead) continue;
      state.graph_state = target;
      return 0;
    }
    return kImpossible;
  }
  double Extend(State& state, const Pause&) const {
    state.graph_state = 0;
    return 0;
  }

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    return MixHash(hash, uint64_t{state.graph_state} << 24);
  }
  bool HaveOneKey(const State& a, const State& b) const {
    return a.graph_state == b.graph_state;
  }
  double End(State& state, TextScores&) const {
    const auto [own, exit] = GraphStates(state);
    return graph_->Matches(exit != kDead ? exit : own) ? 0 : kImpossible;
  }
  Scorer::StatePair GraphStates(const State& state) const {
    return {state.graph_state, graph_->ExitOf(state.graph_state)};
  }

 private:
  static constexpr ConstraintGraph::State kDead = ConstraintGraph::kDead;

  const ConstraintGraph* graph_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_PART_H_
