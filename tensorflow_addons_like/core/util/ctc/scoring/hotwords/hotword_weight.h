#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/hotword_keys.h"

namespace tfal::ctc {

// The model's score for the labels as a sentence, unless they are forbidden.
std::optional<double> ScoreAsSentence(const Scorer& scorer,
                                      const std::vector<int32_t>& labels);

// The weight that "auto" gives a spelling. It pays back what the model charges,
// and adds more for a longer phrase, which chance is less likely to spell.
// `scorer` has no hotwords, and is null without a model.
double AutoWeight(std::string_view spelling, const HotwordKeys& keys,
                  const Scorer* scorer, double lm_weight);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_
