#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_INDEX_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_INDEX_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// Under this share of matches, labels and a model hardly fit.
inline constexpr double kMinShareMatched = 0.05;

// Letter case counts only if the labels and the model both have both cases.
bool FoldsCase(const Labels& labels, const lm::Model& model);

// What a character costs on average by the model's unigrams, in nats, if most
// of its text is written without spaces. Otherwise 0.
double UnspacedCharacterCost(const lm::Model& model);

// A model's tokens by their keys. It is only needed to build other tables.
class ModelIndex {
 public:
  struct Entry {
    std::string key;
    lm::WordId word;
    float score;  // As a unigram.
    bool exact = true;
  };
  using KeyOf = std::function<Keys::Word(std::string_view)>;

  // Leaves out the tokens whose key is empty.
  ModelIndex(const lm::Model& model, KeyOf key_of);

  // Sorted by key. Of the tokens with one key, the likeliest of those that are
  // exact stands for all.
  const std::vector<Entry>& entries() const { return entries_; }
  // Null if the model lacks it.
  const Entry* Find(std::string_view spelling) const;

 private:
  KeyOf key_of_;
  std::vector<Entry> entries_;
};

// Sorts by key, and keeps the best of each as ModelIndex does.
void SortAndKeepBest(std::vector<ModelIndex::Entry>& entries);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_INDEX_H_
