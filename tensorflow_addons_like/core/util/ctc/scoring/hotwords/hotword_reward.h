#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_REWARD_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_REWARD_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"

namespace tfal::ctc {

// Pays for the hotwords of the decoder, the call and the item.
class HotwordReward : public ScorerPart {
 public:
  struct State {
    double reward;
    Hotwords::State matches[Hotwords::kMaxDepth];
    HotwordKeys::Pending pending;
  };

  static bool IsNeeded(const Ingredients& in) { return in.hotwords != nullptr; }
  explicit HotwordReward(const Ingredients& in) : keys_(&in.hotwords->keys()) {
    for (const Hotwords* set = in.hotwords; set != nullptr; set = set->base()) {
      sets_[set_count_++] = set;
    }
  }

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat = false;
    traits.has_hotwords = true;
    for (int set = 0; set < set_count_; ++set) {
      traits.penalty = std::max(traits.penalty, sets_[set]->penalty());
    }
  }
  void Start(State& state) const {
    for (int set = 0; set < set_count_; ++set) {
      state.matches[set] = sets_[set]->start();
    }
  }

  template <typename Next>
  double Extend(State& state, const Next& next) const {
    return Read(next.label, state);
  }

  double Extend(State& state, const Pause&) const { return ReadBreak(state); }

  // For a label that is a whole word, which need not wait for a break.
  double ExtendByWord(State& state, int32_t label) const {
    Read(label, state);
    return ReadBreak(state);
  }

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    static_assert(Hotwords::kMaxDepth == 3);
    return MixHash(
        MixHash(hash, state.pending * 0x9e3779b97f4a7c15 + state.matches[2]),
        uint64_t{state.matches[0]} << 32 | state.matches[1]);
  }
  bool HaveOneKey(const State& a, const State& b) const {
    return a.pending == b.pending &&
           std::equal(a.matches, a.matches + set_count_, b.matches);
  }

  double End(State& state, TextScores& scores) const {
    ReadBreak(state);
    scores.hotword_score += state.reward;
    return state.reward;
  }

 private:
  // Returns the reward so far, with the look-ahead.
  double Advance(std::string_view key, State& state) const {
    double look_ahead = 0;
    for (int set = 0; set < set_count_; ++set) {
      Hotwords::State match = state.matches[set];
      state.reward += sets_[set]->Advance(key, match);
      state.matches[set] = match;
      look_ahead += sets_[set]->LookAhead(match);
    }
    return state.reward + look_ahead;
  }

  double Read(int32_t label, State& state) const {
    const HotwordKeys::Step* const step = keys_->Find(label, state.pending);
    if (step == nullptr) return ReadAfterPending(label, state);
    state.pending = step->pending;
    return Advance(step->key, state);
  }
  [[gnu::noinline]] double ReadAfterPending(int32_t label, State& state) const {
    return Advance(keys_->Read(label, state.pending), state);
  }
  double ReadBreak(State& state) const {
    if (state.pending >= HotwordKeys::kEndings)
      return Advance(keys_->ReadBreak(state.pending), state);
    state.pending = 0;
    return Advance(" ", state);
  }

  const HotwordKeys* keys_;
  const Hotwords* sets_[Hotwords::kMaxDepth] = {};
  int set_count_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_REWARD_H_
