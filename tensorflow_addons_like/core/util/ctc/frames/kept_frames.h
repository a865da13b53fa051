#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {

// A chunk's first frames, as they were scanned. A stream must check all of a
// chunk before it searches any, and with these need not scan it twice.
class KeptFrames final : public FrameSource {
 public:
  // `scanner` must outlive this.
  explicit KeptFrames(FrameScanner& scanner) : scanner_(scanner) {}

  // Keeps the scanner's block of `count` frames, which begins at frame `begin`
  // of the chunk, unless too many are kept already.
  void Keep(int64_t begin, int count) {
    if (begin != static_cast<int64_t>(frames_.size()) || begin >= kMaxFrames ||
        labels_.size() >= kMaxLabels) {
      return;
    }
    for (int i = 0; i < count; ++i) {
      const ScannedFrame& frame = frames_.emplace_back(scanner_.Get(i));
      for (int j = 0; j < frame.count; ++j) {
        labels_.push_back(frame.labels[j]);
        logits_.push_back(frame.selected[j]);
      }
    }
  }

  // Calls `visit(frame)` for each, and forgets them. Returns their number.
  template <typename Visit>
  int64_t HandOut(const Emissions& chunk, Visit visit) {
    chunk_ = chunk;
    size_t first = 0;
    for (ScannedFrame frame : frames_) {
      frame.labels = labels_.data() + first;
      frame.selected = logits_.data() + first;
      frame.source = this;
      first += frame.count;
      visit(frame);
      ++next_;
    }
    const int64_t count = next_;
    Clear();
    return count;
  }

  void Clear() {
    frames_.clear();
    labels_.clear();
    logits_.clear();
    next_ = 0;
  }

  // The frame's other labels are gone, so it is scanned again.
  bool SelectMore(double best, ScannedFrame& frame) override {
    chunk_.frames = next_ + 1;
    scanner_.Scan(chunk_, next_);
    scanner_.Get(0);
    return scanner_.SelectMore(best, frame);
  }

 private:
  // These bound an open stream's memory.
  static constexpr int64_t kMaxFrames = 1024;
  static constexpr size_t kMaxLabels = 1 << 13;

  FrameScanner& scanner_;
  std::vector<ScannedFrame> frames_;
  std::vector<int32_t> labels_;
  std::vector<float> logits_;
  Emissions chunk_ = {};
  int64_t next_ = 0;  // The frame that is being visited.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_KEPT_FRAMES_H_
