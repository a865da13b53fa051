#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_TOKENS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_TOKENS_H_

#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// NeMo names piece i after the character 100 + i. Whether all of the model's
// tokens could be such names for these labels.
bool MayBeFromNemo(const Labels& labels, const lm::Model& model);

// Each label's token in a label model: the one of its name, or its name in NeMo
// if more labels have tokens that way.
class LabelTokens {
 public:
  // Adds to `warnings` if the two hardly fit.
  LabelTokens(const Labels& labels, const lm::Model& model,
              std::vector<std::string>& warnings);

  lm::WordId Of(int label) const { return tokens_[label]; }

 private:
  std::vector<lm::WordId> tokens_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_LABEL_TOKENS_H_
