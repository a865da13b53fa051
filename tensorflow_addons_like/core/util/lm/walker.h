#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WALKER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WALKER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

// Gives one search 32-bit states for a model of any kind, which must outlive
// it. It is for one thread at a time.
//
// Our own format has such states, and is called directly. Any other model's
// histories are numbered as they turn up, equal ones alike, and recent
// transitions are remembered. So that a long search stays small, its owner
// does this now and then:
//
//   if (walker.IsCrowded()) {
//     for (each state still in use) walker.Keep(state);
//     walker.DropOthers();
//   }
class Walker {
 public:
  explicit Walker(const Model& model);

  const Model& model() const { return *model_; }
  // If not, no call changes the walker, and threads may share it.
  bool numbers_histories() const { return direct_ == nullptr; }

  // The history that is just <s>, which is never dropped.
  State start_state() const { return start_state_; }

  Transition Score(State state, WordId word) {
    return direct_ != nullptr ? direct_->Score(state, word)
                              : ScoreNumbered(state, word);
  }
  // A hint that this Score will soon be asked for.
  void Anticipate(State state, WordId word) const {
    if (direct_ != nullptr) {
      direct_->Anticipate(state, word);
    } else if (!memos_[MemoOf(state, word)].Is(state, word)) {
      model_->Anticipate(CellsOf(state), word);
    }
  }

  bool IsCrowded() const { return in_use_ >= crowded_at_; }
  // The state keeps its number. Any other number does no harm.
  void Keep(State state) {
    if (state < marks_.size() && marks_[state] == Mark::kUsed) {
      marks_[state] = Mark::kKept;
    }
  }
  void DropOthers();
  // How many histories there is room for.
  size_t capacity() const { return marks_.size(); }

 private:
  static constexpr State kNoState = UINT32_MAX;
  // Both keep a walker within the processor's nearer caches. A search asks for
  // a transition again within a few frames, if ever.
  static constexpr int kMemoBits = 10;
  static constexpr size_t kFewStates = 2048;

  enum class Mark : uint8_t { kFree, kUsed, kKept };

  struct Memo {
    bool Is(State from, WordId by) const { return state == from && word == by; }

    State state = kNoState;
    WordId word = 0;
    Transition transition = {};
  };

  static size_t MemoOf(State state, WordId word) {
    return (uint64_t{state} << 32 | word) * 0x9E3779B97F4A7C15 >>
           (64 - kMemoBits);
  }
  const Cell* CellsOf(State state) const {
    return &cells_[size_t{state} * width_];
  }

  Transition ScoreNumbered(State state, WordId word);
  // The state of the history in scratch_.
  State Number();
  // Where table_ has the state of `history`, or would.
  State& PlaceOf(const Cell* history);
  void Grow();
  void FillTable();

  const Model* model_;
  const NgramModel* direct_;  // Null for any other kind.
  State start_state_;
  size_t in_use_ = 0;
  size_t crowded_at_ = kFewStates;

  int width_;
  std::vector<Cell> cells_;  // width_ for each state.
  std::vector<Mark> marks_;
  std::vector<State> free_;
  std::vector<State> table_;  // A power of two, at most a quarter full.
  std::vector<Memo> memos_;
  std::vector<Cell> scratch_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WALKER_H_
