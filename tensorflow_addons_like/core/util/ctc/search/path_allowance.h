// The rule that bounds a lattice. A margin alone does not: where all labels are
// plausible, any number of paths are within it. So each frame earns a fixed
// amount to spend on paths other than the best, and may save it for later ones.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATH_ALLOWANCE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATH_ALLOWANCE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace tfal::ctc {

// In beam widths a frame. Noisy speech without a model needs about this much,
// or its lattice's best possible path gets worse.
inline constexpr double kRivalsAllowed = 0.5;  // That the recorder links.
inline constexpr double kReadsAllowed = 4;     // Of its steps and links.
inline constexpr double kStubsAllowed = 4;     // Unfinished words.
inline constexpr double kArcsAllowed = 0.5;    // Finished ones.

class PathAllowance {
 public:
  explicit PathAllowance(double per_frame) : per_frame_(std::ceil(per_frame)) {}

  // Frames never decrease from one call to the next.
  size_t Left(int64_t frame) {
    spent_ = std::max(spent_, (frame - kFramesSaved) * per_frame_);
    return std::max<int64_t>(frame * per_frame_ - spent_, 0);
  }
  void Spend(int64_t amount) { spent_ += amount; }

  // Spends 1 on each of these paths, the least lag first. Returns the lag from
  // which they go unpaid, which is above 0.
  float Cutoff(int64_t frame, const std::vector<float>& lags) {
    const size_t paid = std::min(Left(frame), lags.size());
    Spend(paid);
    if (paid == lags.size()) return std::numeric_limits<float>::infinity();
    sorted_ = lags;
    std::nth_element(sorted_.begin(), sorted_.begin() + paid, sorted_.end());
    return std::max(sorted_[paid], std::numeric_limits<float>::min());
  }

 private:
  // The most, and what there is at the start: enough for a long utterance.
  static constexpr int64_t kFramesSaved = 1024;

  int64_t per_frame_;
  int64_t spent_ = std::numeric_limits<int64_t>::min();
  std::vector<float> sorted_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATH_ALLOWANCE_H_
