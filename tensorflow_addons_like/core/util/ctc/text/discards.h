// What a text under a constraint leaves out of the frames. Times are frames,
// and an end is exclusive.
//
// A clear "-120.50" under \d+\.\d\d gives "120.50", whose labels are all
// certain. But its alignment has a blank where the best class was "-". That
// frame is a discard, and the blank's probability there counts against the
// word.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_DISCARDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_DISCARDS_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// Each frame's likeliest classes, kept to compare any alignment with them.
// Tokens are always in the order of time.
class BestClasses {
 public:
  // A frame is beside a word up to this far from it. That is a few letters of
  // print or half a second of speech, and a stream waits as long after a word.
  static constexpr int32_t kReach = 32;
  static constexpr int32_t kNoEnd = std::numeric_limits<int32_t>::max();

  // `labels` must outlive this.
  explicit BestClasses(const Labels& labels) : labels_(&labels) {}

  void Clear();
  // `withheld` is the probability of classes that the search is not shown.
  void AddFrame(const ScannedFrame& frame, float withheld);

  // Whether it writes more than a space, and so is part of a word.
  bool Writes(const Token& token) const;

  // The discards of this alignment from `begin` to `end`.
  std::vector<Discard> Discards(const std::vector<Token>& tokens,
                                int32_t begin = 0, int32_t end = kNoEnd) const;
  // Multiplies the word's confidence by the discards within and beside it, and
  // returns those. It ignores the frames from `end` on.
  std::vector<Discard> Discount(const std::vector<Token>& tokens, Word& word,
                                int32_t end = kNoEnd) const;

 private:
  struct Class {
    int32_t frame;
    int32_t label;
    float log_probability;
  };

  const Labels* labels_;
  int32_t frames_ = 0;
  // By frame. A frame that is surely blank has none.
  std::vector<Class> classes_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_DISCARDS_H_
