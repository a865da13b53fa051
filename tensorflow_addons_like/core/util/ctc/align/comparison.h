// The letters that the frames' best labels spell, beside those of a script.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_COMPARISON_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_COMPARISON_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/align/anchors.h"
#include "tensorflow_addons_like/core/util/ctc/align/script.h"
#include "tensorflow_addons_like/core/util/ctc/align/survey.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// The letters between two anchors, or an anchor and an end.
struct Stretch {
  int32_t heard_begin, heard_end;
  int32_t written_begin, written_end;

  int32_t heard() const { return heard_end - heard_begin; }
  int32_t written() const { return written_end - written_begin; }
};

class Comparison {
 public:
  struct Place {
    int32_t frame;
    int32_t position;
  };

  Comparison(const Keys& keys, const Script& script, const ScriptLayout& layout,
             const Survey& survey, const Heartbeat& heartbeat);

  Stretch whole() const { return {0, heard_.size(), 0, written_.size()}; }
  const std::vector<Stretch>& stretches() const { return stretches_; }
  // Whether the anchors cover enough not to be there by chance.
  bool IsBelieved() const;
  // Whether the text has a passage of its own there, or the audio.
  bool IsUnspoken(const Stretch& stretch) const;
  bool IsUnwritten(const Stretch& stretch) const;

  // Where these letters begin.
  Place At(int32_t heard, int32_t written) const;
  // Where the letters before a stretch end, and where those after it begin.
  Place Before(const Stretch& stretch) const;
  Place After(const Stretch& stretch) const {
    return At(stretch.heard_end, stretch.written_end);
  }

 private:
  int32_t InChoices(const Stretch& stretch) const {
    return in_choices_[stretch.written_end] -
           in_choices_[stretch.written_begin];
  }

  Place end_;
  Letters heard_, written_;
  // How many of the written letters before each one are in a choice.
  std::vector<int32_t> in_choices_ = {0};
  std::vector<Stretch> stretches_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_COMPARISON_H_
