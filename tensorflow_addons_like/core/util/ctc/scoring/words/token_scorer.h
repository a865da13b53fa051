#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_TOKEN_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_TOKEN_SCORER_H_

#include <algorithm>
#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/walker.h"

namespace tfal::ctc {

// The parts' one way to a language model. It prices the tokens that the model
// lacks, and hides what a state is.
class TokenScorer {
 public:
  // From one frame to the next, a state only lasts inside a context.
  using State = lm::State;

  TokenScorer(lm::Walker& walker, double unknown_penalty) : walker_(&walker) {
    const float listed = walker.model().UnigramScore(lm::kUnknownWord);
    unknown_score_ = std::max(listed, kLowestUnknownScore) - unknown_penalty;
    unknown_offset_ = unknown_score_ - listed;
  }

  State start() const { return walker_->start_state(); }
  // Of an unknown token without a history.
  double unknown_score() const { return unknown_score_; }

  double Score(lm::WordId token, State& state) const {
    const lm::Transition transition = walker_->Score(state, token);
    state = transition.next;
    return transition.score + (token == lm::kUnknownWord ? unknown_offset_ : 0);
  }
  void Anticipate(lm::WordId token, const State& state) const {
    walker_->Anticipate(state, token);
  }
  // Equal for states that give equal scores.
  static uint64_t Hash(const State& state) { return state; }

 private:
  lm::Walker* walker_;
  double unknown_score_;
  double unknown_offset_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_TOKEN_SCORER_H_
