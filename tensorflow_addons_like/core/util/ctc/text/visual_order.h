// From the labels of a right-to-left line as they stand on the page, left to
// right, to the order in which they are read.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_VISUAL_ORDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_VISUAL_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bidi.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// A stretch of a line that is read from left to right. `end` is exclusive.
struct ForwardRun {
  size_t begin;
  size_t end;
};

// Two texts can look alike. "km 100" is also how "100 km" is shown after a
// Hebrew word, and a line "10 20" is how "20 10" is shown in a Hebrew
// paragraph.
enum class Ambiguous { kAsShown, kFromTheRight };

// It undoes Unicode's bidirectional algorithm, for a line without control
// characters. A label is never taken apart. Immutable.
class VisualOrder {
 public:
  // Throws InvalidArgument for labels that are parts of characters.
  explicit VisualOrder(const Labels& labels);

  BidiClass ClassOf(int32_t label) const { return classes_[label]; }
  bool IsRightToLeft(int32_t label) const {
    return ClassOf(label) <= BidiClass::kArabicLetter;
  }
  // A Latin letter, say, or any digit.
  bool IsLeftToRight(int32_t label) const {
    return !IsRightToLeft(label) && ClassOf(label) <= BidiClass::kDigit;
  }
  // Outside the runs, the shape ")" opens a bracket, and is written "(". Most
  // labels are their own mirror image.
  int32_t Mirrored(int32_t label) const { return mirrored_[label]; }

  // The line's numbers and Latin phrases, from the left. None touches the next.
  std::vector<ForwardRun> Runs(const std::vector<int32_t>& line,
                               Ambiguous ambiguous) const;

 private:
  class Marker;

  std::vector<BidiClass> classes_;
  std::vector<int32_t> mirrored_;
  std::vector<int8_t> depths_;  // 1 for "(", and -1 for ")".
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_VISUAL_ORDER_H_
