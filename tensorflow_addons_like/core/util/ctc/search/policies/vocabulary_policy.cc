// Any word may follow any other, so paths soon agree, and one that can end is
// never far behind.

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/policy.h"

namespace tfal::ctc {

Policy VocabularyPolicy(const ConstraintGraph& graph, size_t words,
                        bool has_model) {
  Policy policy = {&graph};
  // With a model, the path that sounds best is not the one that is asked for.
  policy.is_exact = words <= kMostWordsForExactness && !has_model;
  // Selecting can miss a word whose first piece ranks under several dead ends.
  // So it is only for alphabets on which trying every piece takes too long.
  constexpr size_t kMostLabelsToTry = 2048;
  policy.selects_labels =
      !policy.is_exact && graph.symbols.size() > kMostLabelsToTry;
  policy.patience = kLongestPauseInWord;
  policy.least_blank = kImpossibleBlankScore;
  return policy;
}

}  // namespace tfal::ctc
