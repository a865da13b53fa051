// A text that is to be aligned, with all that a path may choose or leave out.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SCRIPT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SCRIPT_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tfal::ctc {

// A text as the labels' keys, with single spaces between its words.
// A position is an offset into `bytes`, from 0 to their number.
struct Script {
  // Bytes that no text has. They stand around and between the alternatives of
  // a choice, as in "(ten|one oh)". Choices may be nested.
  static constexpr char kOpen = '\xfd', kOr = '\xfe', kClose = '\xff';

  // A path may pass from one position to a later one, at a cost in nats.
  struct Skip {
    int32_t from, to;
    float cost;
  };

  std::string bytes;
  // The positions of the bytes that a path may leave out. Keep their runs
  // short.
  std::vector<int32_t> optional;
  // The positions at which speech that the text lacks is expected.
  std::vector<int32_t> gaps;
  // The positions at which labels may have a break that the text lacks.
  std::vector<int32_t> breaks;
  std::vector<Skip> skips;
};

// The structure of a script's choices.
class ScriptLayout {
 public:
  // The most that a choice adds to the depth.
  static constexpr int32_t kMaxChoiceDepth = 24;

  // Throws InvalidArgument for a script that is too long or unbalanced.
  explicit ScriptLayout(const Script& script);

  // Where the text goes on from a position, which may end an alternative.
  int32_t After(int32_t position) const { return after_[position]; }
  // For a kOpen or a kOr, the position of the mark that ends its alternative.
  int32_t NextMark(int32_t position) const { return next_mark_[position]; }
  // About how many letters are said before a position. A whole choice has one
  // depth, so that a band holds all of its alternatives or none.
  int32_t Depth(int32_t position) const { return depths_[position]; }
  int32_t last_depth() const { return depths_.back(); }
  bool IsInChoice(int32_t position) const {
    return depths_[position] == depths_[position + 1];
  }

 private:
  std::vector<int32_t> after_, next_mark_, depths_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_SCRIPT_H_
