#include "tensorflow_addons_like/core/util/lm/walker.h"

#include <algorithm>
#include <new>

#include "tensorflow_addons_like/core/util/lm/hashing.h"

namespace tfal::lm {

Walker::Walker(const Model& model)
    : model_(&model),
      direct_(dynamic_cast<const NgramModel*>(&model)),
      width_(model.history_cells()) {
  if (direct_ != nullptr) {
    start_state_ = direct_->start_state();
    return;
  }
  memos_.resize(size_t{1} << kMemoBits);
  scratch_.resize(width_);
  model.Start(scratch_.data());
  start_state_ = Number();
}

Transition Walker::ScoreNumbered(State state, WordId word) {
  Memo& memo = memos_[MemoOf(state, word)];
  if (!memo.Is(state, word)) {
    const float score = model_->Advance(CellsOf(state), word, scratch_.data());
    memo = {state, word, {score, Number()}};
  }
  return memo.transition;
}

inline State& Walker::PlaceOf(const Cell* history) {
  uint64_t hash = 0;
  for (int i = 0; i < width_; ++i) {
    hash = (hash ^ hash >> 32 ^ history[i]) * 0x9E3779B97F4A7C15;
  }
  for (size_t at = BucketOf(hash, table_.size());;
       at = (at + 1) & (table_.size() - 1)) {
    State& place = table_[at];
    if (place == kNoState ||
        std::equal(history, history + width_, CellsOf(place))) {
      return place;
    }
  }
}

State Walker::Number() {
  if (free_.empty()) Grow();
  State& place = PlaceOf(scratch_.data());
  if (place == kNoState) {
    place = free_.back();
    free_.pop_back();
    marks_[place] = Mark::kUsed;
    ++in_use_;
    std::copy_n(scratch_.data(), width_, &cells_[size_t{place} * width_]);
  }
  return place;
}

void Walker::Grow() {
  const size_t before = capacity();
  const size_t after = std::max<size_t>(64, 2 * before);
  if (after > kNoState) throw std::bad_alloc();
  // All that can fail comes first, so that the walker stays usable.
  std::vector<State> table(4 * after);
  cells_.resize(after * width_);
  free_.reserve(after);
  marks_.resize(after, Mark::kFree);
  table_.swap(table);
  for (size_t state = after; state > before;) free_.push_back(--state);
  FillTable();
}

void Walker::FillTable() {
  std::fill(table_.begin(), table_.end(), kNoState);
  for (State state = 0; state < capacity(); ++state) {
    if (marks_[state] != Mark::kFree) PlaceOf(CellsOf(state)) = state;
  }
}

void Walker::DropOthers() {
  Keep(start_state_);
  for (State state = 0; state < capacity(); ++state) {
    Mark& mark = marks_[state];
    if (mark == Mark::kUsed) free_.push_back(state);
    mark = mark == Mark::kKept ? Mark::kUsed : Mark::kFree;
  }
  in_use_ = capacity() - free_.size();
  // Far enough off that this work is a constant for each new state.
  crowded_at_ = std::max({kFewStates, 2 * in_use_, capacity() / 4});
  FillTable();
  std::fill(memos_.begin(), memos_.end(), Memo());
}

}  // namespace tfal::lm
