#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/scoring/readings.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// The share of a context that every scorer keeps: which text a prefix spells.
class PrefixText {
 public:
  explicit PrefixText(const Labels& labels)
      : collapses_spaces_(labels.has_boundary()) {}

  void Start(Context& context) const {
    context.text_hash = 0x243f6a8885a308d3;  // Any start that no byte cancels.
  }

  void Extend(Context& context, const Letter& next) const {
    context.text_hash = MixHash(context.text_hash, uint8_t(next.text));
    context.in_word = true;
  }

  void Extend(Context& context, const Reading& next) const {
    for (const uint8_t byte : next.text) {
      const bool letter = (byte != ' ') | !collapses_spaces_;
      const uint64_t hash = MixHash(context.text_hash, byte);
      context.text_hash = (letter | context.in_word) ? hash : context.text_hash;
      context.in_word = letter & collapses_spaces_;
    }
  }

  uint64_t Future(const Context& context, int32_t label) const {
    return uint64_t{1} << 62 | uint64_t{context.in_word} << 61 | label;
  }

  // The same hash with and without a space at the end.
  uint64_t End(const Context& context) const {
    return context.in_word ? MixHash(context.text_hash, ' ')
                           : context.text_hash;
  }

 private:
  bool collapses_spaces_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_
