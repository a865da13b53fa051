// Forced alignment: when each part of a known text was spoken. Times are
// frames, positions are those of the script, and an end is exclusive.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ALIGNMENT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ALIGNMENT_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/align/script.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// A cell is one state in one frame, and takes a nanosecond or two.
struct AlignmentEffort {
  // An input of no more cells is searched whole, so its path is the best.
  int64_t exact_cells = 1 << 25;
  // A larger one is searched in a band around its anchors. The band widens
  // wherever the path nears its edge, for up to this many cells in all.
  int64_t cells_per_frame = 1 << 14;
};

struct Alignment {
  std::vector<Token> tokens;
  // By token: the positions of its letters, an empty range for a space.
  std::vector<std::pair<int32_t, int32_t>> letters;
  // The best labels of the frames in the gaps, and all separators.
  std::vector<Token> in_gaps;
  // The path's log probability. A gap takes the best labels. Other speech that
  // the path passes over counts as blanks.
  double score = 0;
  // Outside the gaps, the least likely frame whose best class it does not take.
  Discard worst_discard = {0, 0};
  // False if the effort ran out while a wider band might have a better path.
  bool settled = true;
  // Those whose label a TopK leaves out. Such a label counts for the most that
  // it can, so a path without any is the best under all the emissions too.
  int64_t guessed_frames = 0;
};

// A stretch in which either the audio or the text has a passage of its own.
struct Mismatch {
  int32_t start, end;
  int32_t first_position, end_position;
  int32_t heard;  // The letters of its frames' best labels.
  bool unspoken;  // Whether it is the text that has more.
};

// Both throw InvalidArgument for bad emissions, and Align for too few frames.
Alignment Align(const Keys& keys, const Script& script,
                const Emissions& emissions, InputType input_type,
                const AlignmentEffort& effort = {},
                const Heartbeat& heartbeat = {});
// Finds none unless the rest of the text is clearly what was said.
std::vector<Mismatch> FindMismatches(const Keys& keys, const Script& script,
                                     const Emissions& emissions,
                                     InputType input_type,
                                     const Heartbeat& heartbeat = {});

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ALIGNMENT_H_
