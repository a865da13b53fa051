#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_REWARD_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_REWARD_H_

#include <cstdint>
#include <string_view>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"

namespace tfal::ctc {

// Pays for the decoder's hotwords and the call's.
class HotwordReward : public ScorerPart {
 public:
  struct State {
    double reward;
    Hotwords::State matches[2];
  };

  static bool IsNeeded(const Ingredients& in) {
    return in.hotwords[0] != nullptr || in.hotwords[1] != nullptr;
  }
  explicit HotwordReward(const Ingredients& in) : keys_(&in.hotword_keys) {
    for (const Hotwords* hotwords : in.hotwords) {
      if (hotwords != nullptr) sets_[set_count_++] = hotwords;
    }
  }

  void Start(State& state) const {
    for (int set = 0; set < set_count_; ++set) {
      state.matches[set] = sets_[set]->start();
    }
  }

  template <typename Next>
  double Extend(State& state, const Next& next) const {
    const std::string_view key = keys_->OfLabel(next.label);
    double look_ahead = Advance(0, key, state);
    if (set_count_ > 1) look_ahead += Advance(1, key, state);
    return state.reward + look_ahead;
  }

  uint64_t Future(const State& state, uint64_t hash) const {
    return MixHash(MixHash(hash, 0),
                   uint64_t{state.matches[0]} << 32 | state.matches[1]);
  }

  double End(State& state, TextScores& scores) const {
    for (int set = 0; set < set_count_; ++set) Advance(set, " ", state);
    scores.hotword_score += state.reward;
    return state.reward;
  }

 private:
  // Returns the look-ahead.
  float Advance(int set, std::string_view key, State& state) const {
    Hotwords::State match = state.matches[set];
    state.reward += sets_[set]->Advance(key, match);
    state.matches[set] = match;
    return sets_[set]->LookAhead(match);
  }

  const HotwordKeys* keys_;
  const Hotwords* sets_[2] = {};
  int set_count_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_REWARD_H_
