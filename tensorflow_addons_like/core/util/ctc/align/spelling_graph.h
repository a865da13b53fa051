// Every way in which labels can spell a text, as the states of a CTC path.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// A text as the labels' keys, with single spaces between its words.
// A position is an offset into `bytes`, from 0 to their number.
struct Script {
  // Bytes that no text has. They stand around a word's pronunciations and
  // between them, and a path takes one of those.
  static constexpr char kOpen = '\xfd', kOr = '\xfe', kClose = '\xff';

  // Where the text goes on from a position, which may end a pronunciation.
  int32_t After(int32_t at) const {
    if (bytes[at] != kOr && bytes[at] != kClose) return at;
    return std::min(bytes.find(kClose, at), bytes.size() - 1) + 1;
  }

  std::string bytes;
  // The positions of the bytes that a path may leave out. Keep their runs
  // short.
  std::vector<int32_t> optional;
  // The positions at which the audio may hold speech that the text lacks.
  std::vector<int32_t> gaps;
  // The positions at which labels may have a break that the text lacks.
  std::vector<int32_t> breaks;
};

// A state is a label that ends at some position, or the filler that waits
// there. As in decoding, spaces may be doubled and may lead the text.
class SpellingGraph {
 public:
  static constexpr int32_t kBlank = -1;
  static constexpr int32_t kGap = -2;  // A filler that takes any label.

  struct State {
    int32_t label;  // A class, kBlank or kGap.
    int32_t position;
    // From its first byte that is no space to past its last. May be empty.
    int32_t letters_begin;
    int32_t letters_end;
  };

  // Throws InvalidArgument if the labels cannot spell the script.
  SpellingGraph(const Keys& keys, const Script& script);

  // In order of position. A path starts from state 0, before the first frame.
  const std::vector<State>& states() const { return states_; }
  int32_t last_position() const { return first_state_.size() - 2; }
  // The first state at or after a position, which may be one past the last.
  int32_t FirstStateAt(int32_t position) const {
    return first_state_[position];
  }
  // A path ends in this state or a later one.
  int32_t first_final_state() const { return first_final_state_; }
  // The most positions that one frame can advance.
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
  };
  class Matcher;

  void Connect(const std::vector<Arc>& arcs);
  void CountFewestFrames();

  std::vector<State> states_;
  std::vector<int32_t> first_state_;
  std::vector<int32_t> sources_;
  std::vector<int64_t> source_offsets_;
  int32_t first_final_state_ = 0;
  int32_t longest_step_ = 1;
  int64_t fewest_frames_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SPELLING_GRAPH_H_
