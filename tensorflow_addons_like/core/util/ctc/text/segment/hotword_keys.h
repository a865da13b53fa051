// Segment: where a phrase may begin and end in what the labels write.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// Puts labels and phrases into the form in which they are matched: folded, with
// a space wherever a phrase may begin or end. A punctuation mark or a character
// of a script without spaces gets one on each side, and a label gets one where
// there is no boundary. So "Kara, hi" is " kara , hi ", which holds " kara ".
// Several spaces count as one.
class HotwordKeys {
 public:
  // The bytes so far of a character that byte pieces are spelling, or 0.
  using Pending = uint32_t;

  // `labels` must outlive the keys.
  explicit HotwordKeys(const Labels& labels);

  const Labels& labels() const { return cased_.labels(); }
  // For spelling a phrase, in the case that it has.
  const Keys& cased() const { return cased_; }

  // Whether the label leaves no character unfinished, when none is pending.
  bool IsWhole(int label) const { return is_whole_[label]; }
  // For such a label.
  const std::string& OfLabel(int label) const { return keys_[label]; }
  // The key of the characters that the label completes.
  std::string OfLabel(int label, Pending& pending) const;
  // Of whole characters that labels wrote.
  std::string OfText(std::string_view text) const;
  // Of one of a phrase's spellings by cased(), with a space at each end. Empty
  // if no labels add up to it.
  std::string OfSpelling(std::string_view spelling) const;

  // The labels that write a spelling, as Keys::Split finds them.
  std::vector<int32_t> LabelsOf(std::string_view spelling) const;

 private:
  Keys cased_;
  Keys folded_;
  std::vector<std::string> keys_;
  std::vector<bool> is_whole_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_
