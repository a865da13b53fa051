#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_POLICY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_POLICY_H_

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_graph.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"

namespace tfal::ctc {

// All that the guided search knows of a constraint.
struct Policy {
  using State = ConstraintGraph::State;
  static constexpr int32_t kForever = std::numeric_limits<int32_t>::max();

  const ConstraintGraph* graph;  // It must outlive the policy.
  // Whether the best allowed path is found for certain. If not, the trellis is
  // pruned as a beam is.
  bool is_exact = true;
  // Whether a state with many arcs tries only a frame's best labels. Only if it
  // is not exact, and the graph tells ways apart.
  bool selects_labels = false;
  // Whether the paths to all states can come to share their past. If not, the
  // whole input is held until it ends.
  bool may_agree = true;
  // After this many frames without agreement, the leading path's past stands.
  int32_t patience = kForever;
  // What an impossible blank scores.
  float least_blank = -std::numeric_limits<float>::infinity();
  // In each pair, all that may follow the first state may follow the second.
  std::vector<std::pair<State, State>> inclusions = {};

  // By state, or empty: what the scorer is likely to add for the word that goes
  // on from it, and for one that ends at it. Only if it is not exact.
  std::vector<float> look_aheads = {};
  std::vector<float> exit_scores = {};
  float most_gain = 0;  // From those, on any one arc.
};

// Each has a file of its own.
Policy PatternPolicy(const ConstraintGraph& graph);
Policy VocabularyPolicy(const ConstraintGraph& graph, size_t words,
                        bool has_model);
Policy LexiconPolicy(const LexiconTables& lexicon, const lm::Model* model,
                     Weights weights);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_POLICY_H_
