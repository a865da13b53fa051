#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_TRACE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_TRACE_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// An alignment, named by its last frame that is not blank.
using TraceId = int32_t;

// The best alignments of a beam's hypotheses. They share their past, and what
// all of them share is committed: moved out as tokens that no longer change,
// except that the last may still grow.
class Traces {
 public:
  // The alignment with nothing after the committed tokens.
  static constexpr TraceId kCommitted = 0;

  struct Step {
    TraceId previous;
    int32_t frame;
    Move move;
    float log_posterior;
  };

  void Reset();
  const Step& operator[](TraceId trace) const { return steps_[trace]; }

  // Makes room for `count` calls of Add.
  void Reserve(int count) {
    if (count > capacity_ - size_) Grow(count);
  }
  // Frames never decrease from one call to the next.
  TraceId Add(TraceId previous, int32_t frame, Move move, float log_posterior) {
    steps_[size_] = {previous, frame, move, log_posterior};
    return size_++;
  }

  // For each trace, its last step before `frame`. Two alignments agree until
  // then if these are equal. Valid until the next call of any method.
  const std::vector<TraceId>& CutBefore(int32_t frame);

  // Commits what all the traces share that `for_each_live(keep)` passes to
  // `keep`, frees the other steps that none uses, and renames them in place.
  template <typename ForEachLive>
  void Commit(ForEachLive for_each_live) {
    live_.clear();
    for_each_live([this](TraceId& trace) { live_.push_back(&trace); });
    CommitLive();
  }

  const std::vector<Token>& committed() const { return committed_; }
  // Straight after Commit: the first frame on which they differ, or
  // `otherwise`.
  int32_t FirstOpenFrame(int32_t otherwise) const {
    return size_ > 1 ? steps_[1].frame : otherwise;
  }
  // Appends the steps of `trace` that are not committed.
  void AppendTo(TraceId trace, std::vector<Token>& tokens);

 private:
  void Grow(int count);
  void CommitLive();

  std::vector<Step> steps_;
  TraceId size_ = 0;
  TraceId capacity_ = 0;
  std::vector<Token> committed_;
  std::vector<TraceId*> live_;
  std::vector<TraceId> scratch_;
  std::vector<Token> backwards_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_TRACE_H_
