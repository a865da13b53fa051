#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_SCORER_H_

#include <memory>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {

// The scorer under a lexicon. It reads phones into words, and it is those that
// the model, the word bonus and the hotwords see. Given the lexicon's word
// labels, it scores a text of those.
std::unique_ptr<const Scorer> MakeLexiconScorer(const Ingredients& in);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_SCORER_H_
