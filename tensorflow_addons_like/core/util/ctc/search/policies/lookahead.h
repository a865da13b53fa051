#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_LOOKAHEAD_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_LOOKAHEAD_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/trellis.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// Holds frames back from a search until it can tell, for each cell of their
// trellis, the most that the rest of the input lets a path from there earn.
//
// Forwards, it keeps the paths above a floor, which it lowers until no path
// that it left out could matter. Backwards, it goes from the best ending. A
// long input need not end first: once the best paths to all states pass through
// one cell, the best of all will too, and the backward pass starts at that
// anchor.
//
// Nothing that it decides depends on how the frames are cut into chunks.
class Lookahead {
 public:
  struct Slot {
    HeldFrame frame;
    Layer layer;
    std::vector<float> copied_logits;
    Layer::Index shown;  // The cell that `best_tokens_` has for it, or kNone.
  };

  // `policy` and `labels` must outlive this.
  Lookahead(const Policy& policy, const Labels& labels, uint32_t beam_width,
            LabelSelection selection);

  // Starts on a new input. Viterbi::Limits explains these. `beam` holds only if
  // the trellis is not exact.
  void Begin(double beam, double slack, double room);
  // Forgets all frames, and goes on from one hypothesis.
  void Restart(Scorer::StatePair states, int32_t label, double score = 0);

  // These return how many frames, from the first held, have their lags. Those
  // must be released before the next call. An exact trellis copies the logits,
  // unless they `last` until then.
  int Hold(const HeldFrame& frame, bool last, Pacer& pacer);
  // As if the input ended here. Call it again while frames are held. It is -1
  // if no allowed text fits.
  int Finish(Pacer& pacer);
  bool holds_frames() const { return held_ > 0; }
  // Slot 0 is the last frame that was released.
  const Slot& operator[](int slot) const { return slots_[slot]; }
  // The search's best hypothesis is then in the last one's cell `leader`.
  void Release(int count, Layer::Index leader, Pacer& pacer);

  // Whether the best path so far could end here.
  bool LeaderCanEnd() const;
  // How that hypothesis is likeliest to go on. Slot 1 is frame `first_frame`.
  void AppendBestTokens(int32_t first_frame, std::vector<Token>& tokens);

  // Whether a TopK left out a class that might have mattered.
  bool lacks_classes() const { return lacks_classes_; }
  // Whether frames were released from a trellis that had to be pruned.
  bool lost_exactness() const { return lost_exactness_; }
  bool IsLarge() const { return is_large_; }

 private:
  struct Segment {
    int frames;
    Layer::Cell anchor;
  };

  // If so, the layers are pruned, and only show a stream its text.
  bool has_overflowed() const { return is_exact_ != policy_.is_exact; }
  bool can_wait() const { return policy_.patience == Policy::kForever; }
  bool Plan(Pacer& pacer);
  void Extend(Pacer& pacer);
  void Redo();
  bool Deepen(double needed);
  void Scout(int end, Pacer& pacer);
  int SeekAnchor(Pacer& pacer);
  void CutOffAllBut(Layer::Index origin);
  template <typename LagOf>
  void GoBack(int slot, LagOf lag_of);
  void AddToken(int slot, Layer::Index index, int32_t time,
                std::vector<Token>& tokens) const;

  const Policy& policy_;
  const int32_t blank_;
  const int classes_;
  const size_t width_;
  Viterbi viterbi_;

  double beam_ = 0;
  double slack_ = 0;
  double room_ = 0;
  bool is_exact_ = false;
  bool lacks_classes_ = false;
  bool lost_exactness_ = false;
  bool is_large_ = false;

  std::vector<Slot> slots_;  // With room to spare.
  int held_ = 0;             // The last slot with a frame,
  int extended_ = 0;         // and with a layer.
  size_t cells_ = 0;         // In those layers.
  double floor_ = 0;
  double left_out_ = 0;  // No path that is not in them scores more.

  // To find an anchor for certain, the scout follows every state. It keeps no
  // past, but only each path's cell in the marked frame.
  Layer scout_, next_scout_;
  int scouted_ = 0;
  std::vector<Layer::Cell> marked_cells_;
  int marked_ = 0;
  int anchored_ = 0;           // The slot of the last anchor.
  bool is_imposed_ = false;    // Whether paths that miss it are to be cut off.
  std::vector<Segment> plan_;  // The next comes last.

  std::vector<Token> bridge_;       // From the search's leader to an anchor,
  int bridged_ = 0;                 // which is in this slot.
  std::vector<Token> best_tokens_;  // From there on.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_LOOKAHEAD_H_
