#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {

// A chunk's first frames, as they were scanned. A stream must check all of a
// chunk before it searches any, and with these need not scan it twice.
class KeptFrames {
 public:
  // Keeps the scanner's block of `count` frames, which begins at frame `begin`
  // of the chunk, unless too many are kept already.
  void Keep(FrameScanner& scanner, int64_t begin, int count) {
    if (begin != static_cast<int64_t>(frames_.size()) || begin >= kMaxFrames ||
        labels_.size() >= kMaxLabels) {
      return;
    }
    for (int i = 0; i < count; ++i) {
      const ScannedFrame& frame = frames_.emplace_back(scanner.Get(i));
      for (int j = 0; j < frame.count; ++j) {
        labels_.push_back(frame.labels[j]);
        logits_.push_back(frame.selected[j]);
      }
    }
  }

  // Calls `visit(frame)` for each, and forgets them. Returns their number.
  template <typename Visit>
  int64_t HandOut(Visit visit) {
    size_t first = 0;
    for (ScannedFrame frame : frames_) {
      frame.labels = labels_.data() + first;
      frame.selected = logits_.data() + first;
      first += frame.count;
      visit(frame);
    }
    const int64_t count = frames_.size();
    Clear();
    return count;
  }

  void Clear() {
    frames_.clear();
    labels_.clear();
    logits_.clear();
  }

 private:
  // These bound an open stream's memory.
  static constexpr int64_t kMaxFrames = 1024;
  static constexpr size_t kMaxLabels = 1 << 13;

  std::vector<ScannedFrame> frames_;
  std::vector<int32_t> labels_;
  std::vector<float> logits_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_
