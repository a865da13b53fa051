#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSE_H_

#include <memory>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {

// Returns the scorer that was compiled with just the parts that are needed.
std::unique_ptr<const Scorer> ComposeScorer(const Ingredients& ingredients);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSE_H_
