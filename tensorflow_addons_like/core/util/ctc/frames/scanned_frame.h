#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_

#include <cstdint>

namespace tfal::ctc {

struct ScannedFrame;

// Whoever scanned a frame.
class FrameSource {
 public:
  // Selects again, as if no class were better than `best` under the peak, and
  // with no limit on their number. Returns whether that adds any label.
  virtual bool SelectMore(double best, ScannedFrame& frame) = 0;

 protected:
  ~FrameSource() = default;
};

// All that the decoder's search reads of a frame. Its source owns the
// arrays. A label that is not selected has probability 0.
struct ScannedFrame {
  float peak;     // The largest logit.
  float log_sum;  // log(sum(exp(logit - peak))), over all classes.
  float blank_logit;
  // The selected labels and their logits, best first.
  int count;
  int32_t* labels;
  float* selected;
  FrameSource* source;

  // Subtracting the peak first keeps large logits exact.
  float LogProbability(float logit) const { return (logit - peak) - log_sum; }
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_
