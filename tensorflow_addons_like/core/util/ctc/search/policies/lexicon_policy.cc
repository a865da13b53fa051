// A lexicon has a word for nearly any sounds, so sound alone would keep too
// many paths. Its trellis counts each word's unigram score too.

#include <algorithm>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/policy.h"

namespace tfal::ctc {

Policy LexiconPolicy(const LexiconTables& lexicon, const lm::Model* model,
                     Weights weights) {
  Policy policy = {&lexicon.graph()};
  policy.is_exact = false;
  policy.patience = kLongestPauseInWord;
  policy.most_gain = std::max(weights.word_bonus, 0.0);
  const float unknown = lexicon.UnknownScore(model, weights.unknown_penalty);
  const auto expect = [&](float unigram) {
    return weights.word_bonus +
           (model ? weights.lm_weight * std::max(unigram, unknown) : 0);
  };
  for (Policy::State node = 0; node < policy.graph->size(); ++node) {
    const bool goes_on = lexicon.IsInWord(node) && lexicon.GoesOn(node);
    policy.look_aheads.push_back(goes_on ? expect(lexicon.LookAhead(node)) : 0);
    double best = kImpossible;
    for (int way = 1; way < lexicon.Ways(node); ++way) {
      const LexiconTables::Word& word = lexicon.WordAt(node, way);
      best = std::max(best, expect(word.unigram) + word.log_probability);
    }
    policy.exit_scores.push_back(best);
  }
  return policy;
}

}  // namespace tfal::ctc
