// The best path through a spelling graph, within a band of positions.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/align/spelling_graph.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {

// For each frame, the lowest and the highest position that a path may be at.
class Band {
 public:
  struct Point {
    int64_t frame;
    int64_t position;
  };

  // Starts empty.
  Band(int64_t frames, int32_t last_position);

  // Adds the rectangle with these corners, and `margin` more on each side.
  void Cover(Point first, Point last, int64_t margin);
  // Makes both edges rise with the frames. Call it after Cover.
  void Smooth();

  int32_t low(int64_t frame) const { return lows_[frame / kBlockFrames]; }
  int32_t high(int64_t frame) const { return highs_[frame / kBlockFrames]; }
  // Whether an edge that could move outwards is within `distance`.
  bool IsNearEdge(Point point, int32_t distance) const;

  static constexpr int64_t kBlockFrames = 32;

 private:
  int32_t last_position_;
  std::vector<int32_t> lows_;
  std::vector<int32_t> highs_;
};

// Calls `visit(frame_number, frame)` for the frames from `begin` up to `end`.
template <typename Visit>
void ForEachFrame(FrameScanner& scanner, Emissions emissions, int64_t begin,
                  int64_t end, const Heartbeat& heartbeat, Visit visit) {
  emissions.frames = end;
  while (begin < end) {
    if (heartbeat) heartbeat();
    const int count = scanner.Scan(emissions, begin);
    for (int i = 0; i < count; ++i) visit(begin++, scanner.Get(i));
  }
}

// A gap's best label costs this much, so that the text keeps its own frames.
inline constexpr double kGapPenalty = 0.7;

struct ViterbiPath {
  std::vector<int32_t> states;  // By frame. Empty if the band holds no path.
  int64_t dead_end = 0;         // If so, the frame that no path gets past.
};

// There must be a frame. Memory grows with the band's width times the square
// root of the number of frames. A label of probability 0 is a last resort.
ViterbiPath FindBestPath(const SpellingGraph& graph, const Band& band,
                         int blank, FrameScanner& scanner,
                         const Emissions& emissions,
                         const Heartbeat& heartbeat);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_
