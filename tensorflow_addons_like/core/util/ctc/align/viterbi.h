// The best path through a spelling graph, within a band of depths.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/align/spelling_graph.h"
#include "tensorflow_addons_like/core/util/ctc/align/survey.h"

namespace tfal::ctc {

// For each frame, the lowest and the highest depth that a path may be at.
class Band {
 public:
  struct Point {
    int64_t frame;
    int64_t depth;
  };

  // Starts empty.
  Band(int64_t frames, int32_t last_depth);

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
  int32_t last_depth_;
  std::vector<int32_t> lows_;
  std::vector<int32_t> highs_;
};

struct ViterbiPath {
  std::vector<int32_t> states;  // By frame. Empty if the band holds no path.
  int64_t dead_end = 0;         // If so, the frame that no path gets past.
};

// There must be a frame. Memory grows with the band's width times the square
// root of the number of frames. A label of probability 0 is a last resort.
ViterbiPath FindBestPath(const SpellingGraph& graph, const Band& band,
                         Survey& survey);

// The part of the frames and of the script from one point up to another.
struct Region {
  Band::Point first, last;
};

// Goes through each region in a narrow band around the best state so far, and
// returns the points that it passed. None, if it did not come out at the end.
std::vector<std::vector<Band::Point>> Scout(const SpellingGraph& graph,
                                            const std::vector<Region>& regions,
                                            int32_t margin, Survey& survey);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_VITERBI_H_
