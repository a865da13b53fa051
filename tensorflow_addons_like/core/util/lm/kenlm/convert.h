// From KenLM's binary files to our own format.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_CONVERT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_CONVERT_H_

#include <memory>

#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

// A model with the same words and scores. Throws FormatError.
std::shared_ptr<const NgramModel> Convert(const KenlmModel& model,
                                          const kenlm::Progress& progress);

// How long that takes on a common processor, to within a factor of a few.
double SecondsToConvert(const KenlmModel& model);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_CONVERT_H_
