// What the frames show before any text is laid over them.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SURVEY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SURVEY_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// One input's frames, which an alignment goes over several times.
class Survey {
 public:
  // Throws InvalidArgument for bad emissions. Both must outlive the survey.
  Survey(const Labels& labels, const Emissions& emissions, InputType input_type,
         const Heartbeat& heartbeat);

  int32_t frames() const { return best_labels_.size(); }
  int classes() const { return scanner_.classes(); }
  int blank() const { return blank_; }
  int32_t BestLabel(int32_t frame) const { return best_labels_[frame]; }
  // Whether one label stands out in most frames. If not, a filler that takes
  // the best one beats any text.
  bool is_clear() const { return is_clear_; }
  // What it costs a word to go on through this frame, in nats. It is 0 except
  // in a long pause.
  float HoldCost(int32_t frame) const { return hold_costs_[frame]; }

  // Calls `visit(frame_number, frame)` for the frames from `begin` up to `end`.
  template <typename Visit>
  void ForEachFrame(int64_t begin, int64_t end, Visit visit) {
    Emissions part = emissions_;
    part.frames = end;
    while (begin < end) {
      if (heartbeat_) heartbeat_();
      const int count = scanner_.Scan(part, begin);
      for (int i = 0; i < count; ++i) visit(begin++, scanner_.Get(i));
    }
  }

 private:
  void PricePauses();

  const Emissions& emissions_;
  const Heartbeat& heartbeat_;
  const int blank_;
  FrameScanner scanner_;
  bool is_clear_;
  std::vector<int32_t> best_labels_;
  std::vector<float> hold_costs_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SURVEY_H_
