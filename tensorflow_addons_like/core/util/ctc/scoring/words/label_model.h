#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_MODEL_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/label_tokens.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/token_scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {

// Scores and counts each label. Without a model it only counts.
class LabelModel : public ScorerPart {
 public:
  struct State {
    double lm_score;
    int32_t units;
    TokenScorer::State history;
    float unknown_score;
    // A separator is scored only once a word follows it.
    bool space_due;
  };

  static bool IsNeeded(const Ingredients& in) {
    return in.unit == LmUnit::kLabel;
  }
  explicit LabelModel(const Ingredients& in)
      : labels_(&in.labels),
        weights_(in.weights),
        key_has_history_(in.model && in.keys_have_history) {
    if (in.model == nullptr) return;
    label_tokens_ = &in.words.label_tokens();
    tokens_.emplace(*in.walker, weights_.unknown_penalty);
  }

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat &= !HasWeight() && weights_.word_bonus == 0;
    traits.bias_hides_lm_score = tokens_ && !HasWeight();
  }
  void Start(State& state) const {
    if (tokens_) state.history = tokens_->start();
  }

  template <typename Next>
  double Extend(State& state, const Next& next) const {
    const std::string& spelling = labels_->spelling(next.label);
    if (labels_->separator() != Labels::kNoSeparator && spelling == " ") {
      state.space_due = state.units > 0;
    } else if (!spelling.empty()) {
      if (state.space_due) Score(labels_->separator(), state);
      Score(next.label, state);
      state.space_due = false;
    }
    if (!state.space_due) return Share(state);
    State ahead = state;
    Score(labels_->separator(), ahead);
    return Share(ahead);
  }

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    hash = MixHash(hash, uint64_t{state.space_due} << 32);
    return key_has_history_ ? MixHash(hash, TokenScorer::Hash(state.history))
                            : hash;
  }
  bool HaveOneKey(const State& a, const State& b) const {
    return a.space_due == b.space_due &&
           (!key_has_history_ || a.history == b.history);
  }

  double End(State& state, TextScores& scores) const {
    if (tokens_) {
      scores.sentence_end_score =
          tokens_->Score(lm::kSentenceEnd, state.history);
      state.lm_score += scores.sentence_end_score;
    }
    scores.lm_score += state.lm_score;
    scores.unknown_score += state.unknown_score;
    return Share(state);
  }

 private:
  bool HasWeight() const { return tokens_ && weights_.lm_weight != 0; }
  void Score(int32_t label, State& state) const {
    ++state.units;
    if (!tokens_) return;
    const lm::WordId token = label_tokens_->Of(label);
    const double score = tokens_->Score(token, state.history);
    state.lm_score += score;
    if (token == lm::kUnknownWord) state.unknown_score += score;
  }
  double Share(const State& state) const {
    return weights_.lm_weight * state.lm_score +
           weights_.word_bonus * state.units;
  }

  const Labels* labels_;
  const LabelTokens* label_tokens_ = nullptr;
  std::optional<TokenScorer> tokens_;
  Weights weights_;
  bool key_has_history_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_MODEL_H_
