#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_

#include <cstdint>

namespace tfal::ctc {

// All that the decoder's search reads of a frame. The scanner owns the
// arrays. A label that is not selected has probability 0.
struct ScannedFrame {
  float peak;     // The largest logit.
  float log_sum;  // log(sum(exp(logit - peak))), over all classes.
  float blank_logit;
  // The selected labels and their logits, best first.
  int count;
  int32_t* labels;
  float* selected;

  // The search counts from the peak, so that no score is positive.
  double Score(float logit) const { return double{logit} - peak; }
  // Subtracting the peak first keeps large logits exact.
  float LogProbability(float logit) const { return (logit - peak) - log_sum; }
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_SCANNED_FRAME_H_
