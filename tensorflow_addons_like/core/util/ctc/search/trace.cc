#include "tensorflow_addons_like/core/util/ctc/search/trace.h"

#include <algorithm>
#include <new>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

namespace tfal::ctc {

void Traces::Reset() {
  size_ = 0;
  Reserve(1);
  Add(kCommitted, -1, -1, 0);
  committed_.clear();
}

void Traces::Grow(int count) {
  if (size_ >= 1 << 29) throw std::bad_alloc();
  steps_.resize(2 * (size_ + count) + 256);
  capacity_ = static_cast<TraceId>(steps_.size());
}

const std::vector<TraceId>& Traces::CutBefore(int32_t frame) {
  scratch_.resize(size_);
  scratch_[kCommitted] = kCommitted;
  for (TraceId id = 1; id < size_; ++id) {
    scratch_[id] =
        steps_[id].frame < frame ? id : scratch_[steps_[id].previous];
  }
  return scratch_;
}

void Traces::CommitLive() {
  // First whether each step is in use, and then its new name.
  scratch_.assign(size_, 0);
  int branches = 0;
  for (const TraceId* trace : live_) {
    branches += !scratch_[*trace];
    scratch_[*trace] = 1;
  }
  // Steps come after their past, so one pass backwards finds where all meet.
  TraceId shared = size_ - 1;
  for (; shared > kCommitted; --shared) {
    if (!scratch_[shared]) continue;
    if (branches == 1) break;
    branches -= scratch_[steps_[shared].previous];
    scratch_[steps_[shared].previous] = 1;
  }
  AppendTo(shared, committed_);
  scratch_[shared] = kCommitted;
  TraceId size = 1;
  for (TraceId id = shared + 1; id < size_; ++id) {
    if (!scratch_[id]) continue;
    steps_[size] = steps_[id];
    steps_[size].previous = scratch_[steps_[id].previous];
    scratch_[id] = size++;
  }
  size_ = size;
  for (TraceId* trace : live_) *trace = scratch_[*trace];
}

void Traces::AppendTo(TraceId trace, std::vector<Token>& tokens) {
  if (trace == kCommitted) return;
  // Every step is written, and the position moves on only between tokens.
  const size_t most =
      std::min(trace, steps_[trace].frame - steps_[1].frame + 1);
  if (backwards_.size() <= most) backwards_.resize(most + 1);
  Token* const begin = backwards_.data();
  Token* last = begin;
  Token token = {-1, -1, -1, 0};
  for (; trace != kCommitted; trace = steps_[trace].previous) {
    const Step& step = steps_[trace];
    const int32_t label = LabelOf(step.move);
    const bool joins = (label == token.label) & (step.frame + 1 == token.start);
    const float peak = std::max(step.log_posterior, token.log_confidence);
    token = {label, step.frame, Choose(joins, token.end, step.frame + 1),
             Choose(joins, peak, step.log_posterior), WayOf(step.move)};
    last += !joins;
    *last = token;
  }
  AppendToken(*last, tokens);
  tokens.insert(tokens.end(), std::make_reverse_iterator(last),
                std::make_reverse_iterator(begin + 1));
}

}  // namespace tfal::ctc
