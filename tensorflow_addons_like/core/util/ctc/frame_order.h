// The frames of a right-to-left line in the order of reading: backwards, but
// forwards through each number or Latin phrase. A frame's `place` is its index
// in that order.
//
//   frames   0 1 2 3 4 5 6   show   E D _ 2 5 _ A
//   places   6 5 4 2 3 1 0   read   A _ 2 5 _ D E
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAME_ORDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAME_ORDER_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/core/util/ctc/text/visual_order.h"

namespace tfal::ctc {

// What the frames may show: the shapes' labels with true frames, from the left.
using Shown = std::vector<Token>;

class FrameOrder {
 public:
  // The order in which `shown` is read. `rules` must outlive it.
  FrameOrder(const VisualOrder& rules, Ambiguous ambiguous, Shown shown,
             int32_t frames);

  const Shown& shown() const { return shown_; }
  // By place.
  const std::vector<int32_t>& frames() const { return frames_; }
  bool IsForward(int32_t frame) const { return is_forward_[frame]; }
  // The token of shown() that is nearest to a frame, or null if it has none.
  const Token* Nearest(int32_t frame) const {
    return shown_.empty() ? nullptr : &shown_[nearest_[frame]];
  }

  // Keeps the order, for another line that it suits.
  void Show(Shown shown);

  // Whether that line is read rightly in this order too.
  bool Suits(const Shown& other) const;
  // What a search in this order has found the frames to show.
  Shown ShownBy(const std::vector<Token>& tokens) const;
  // Turns the places of a result, which has its `words`, into frames.
  void Restore(Hypothesis& result) const;

 private:
  // Calls `visit(begin, end, is_forward)` for stretches of the line's tokens,
  // as they are read.
  template <typename Visit>
  void Read(const Shown& line, Visit visit) const;
  int32_t EdgeBefore(size_t token) const;
  Token InFrames(Token token) const;

  const VisualOrder* rules_;
  Ambiguous ambiguous_;
  Shown shown_;
  std::vector<int32_t> frames_;
  // These are by frame.
  std::vector<int32_t> places_;
  std::vector<int32_t> nearest_;
  std::vector<bool> is_forward_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAME_ORDER_H_
