// Every way in which labels can spell a text, as the states of a CTC path.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/align/script.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// A state is a label that ends at some position, or the filler that waits
// there. As in decoding, spaces may be doubled and may lead the text.
class SpellingGraph {
 public:
  static constexpr int32_t kBlank = -1;
  static constexpr int32_t kHold = -2;  // A blank inside a word.
  // These fillers take any label: one where the script has a gap, and one
  // between any two words, which has a cost to enter.
  static constexpr int32_t kGap = -3, kOmission = -4;

  struct State {
    int32_t label;  // A class or a filler.
    int32_t position;
    // From its first byte that is no space to past its last. May be empty.
    int32_t letters_begin;
    int32_t letters_end;
    float cost = 0;  // To enter it.
  };

  // Throws InvalidArgument if the labels cannot spell the script. `layout` must
  // outlive the graph, which has no kOmission unless `may_omit`.
  SpellingGraph(const Keys& keys, const Script& script,
                const ScriptLayout& layout, bool may_omit);

  // In order of position. A path starts from state 0, before the first frame.
  const std::vector<State>& states() const { return states_; }
  int32_t DepthOf(int32_t state) const {
    return layout_.Depth(states_[state].position);
  }
  int32_t last_depth() const { return layout_.last_depth(); }
  // The first state at or after a depth, which may be one past the last.
  int32_t FirstStateAt(int32_t depth) const { return first_at_depth_[depth]; }
  // A path ends in this state or a later one.
  int32_t first_final_state() const { return first_final_state_; }
  // What it costs to leave out the rest of the script. It may be infinite.
  float CostToEnd(int32_t state) const {
    return costs_to_end_[states_[state].position];
  }
  // The most depth that one frame can gain.
  int32_t longest_step() const { return longest_step_; }
  int64_t fewest_frames() const { return fewest_frames_; }

  // Apart from itself, state s follows the states in sources() from
  // source_offsets()[s] up to source_offsets()[s + 1].
  const std::vector<int32_t>& sources() const { return sources_; }
  const std::vector<int64_t>& source_offsets() const { return source_offsets_; }

 private:
  struct Arc {
    int32_t from;
    State state;
    int skips = 0;  // Those that it has taken.
  };
  class Matcher;

  void Connect(const std::vector<Arc>& arcs);
  void CountFewestFrames();

  const ScriptLayout& layout_;
  std::vector<State> states_;
  std::vector<int32_t> first_at_depth_;
  std::vector<float> costs_to_end_;  // By position.
  std::vector<int32_t> sources_;
  std::vector<int64_t> source_offsets_;
  int32_t first_final_state_ = 0;
  int32_t longest_step_ = 1;
  int64_t fewest_frames_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_
