#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_MODEL_INDEX_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_MODEL_INDEX_H_

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// Under this share of matches, labels and a model hardly fit.
inline constexpr double kMinShareMatched = 0.05;

// A model's tokens by their spelling, which is folded unless the labels and the
// model both tell the cases apart. It is only needed to build other tables.
class ModelIndex {
 public:
  struct Entry {
    std::string key;
    lm::WordId word;
    float score;  // As a unigram.
  };

  // `labels` must outlive the index.
  ModelIndex(const lm::Model& model, const Labels& labels);

  bool folds() const { return folds_; }
  // Sorted by key. Of the tokens that fold alike, the likeliest stands for all.
  const std::vector<Entry>& entries() const { return entries_; }
  // Null if the model lacks it.
  const Entry* Find(std::string_view spelling) const;

 private:
  std::string Key(std::string_view spelling) const;

  const CaseMap& case_map_;
  bool folds_;
  std::vector<Entry> entries_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_MODEL_INDEX_H_
