#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_

#include <cstddef>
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

// A saved decoder keeps its weights, and so its rule. Files hold the numbers.
enum class AutoRule : uint8_t { kOfVersion2 = 0, kCurrent = 1 };

// Gives the weights of "auto". A longer phrase gets more, since chance is less
// likely to spell it, and so does one that the model charges much for. The
// phrases of a list share one chance of being said, so a long list gets less.
class AutoWeigher {
 public:
  // `scorer` has no hotwords, and is null without a model. It and `keys` must
  // outlive the weigher.
  AutoWeigher(AutoRule rule, const HotwordKeys& keys, size_t phrases,
              const Scorer* scorer, double lm_weight)
      : rule_(rule),
        keys_(keys),
        phrases_(phrases),
        scorer_(lm_weight != 0 ? scorer : nullptr),
        lm_weight_(lm_weight) {}

  double Weigh(std::string_view spelling) const;

 private:
  AutoRule rule_;
  const HotwordKeys& keys_;
  size_t phrases_;
  const Scorer* scorer_;
  double lm_weight_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_WEIGHT_H_
