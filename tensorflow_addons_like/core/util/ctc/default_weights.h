#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DEFAULT_WEIGHTS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DEFAULT_WEIGHTS_H_

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// The lm_weight and word_bonus that suit the kind of network which has these
// labels. `model` may be null.
Weights DefaultWeights(const Labels& labels, const lm::Model* model,
                       bool has_lexicon);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DEFAULT_WEIGHTS_H_
