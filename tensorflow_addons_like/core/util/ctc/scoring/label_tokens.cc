#include "tensorflow_addons_like/core/util/ctc/scoring/label_tokens.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/model_index.h"

namespace tfal::ctc {

LabelTokens::LabelTokens(const Labels& labels, const lm::Model& model,
                         std::vector<std::string>& warnings)
    : tokens_(labels.size(), lm::kUnknownWord) {
  const ModelIndex index(model, labels);
  size_t scored = 0, matched = 0;
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& name = labels.names()[label];
    if (labels.spelling(label).empty()) continue;
    const ModelIndex::Entry* entry = nullptr;
    if (label == labels.separator() || name == " ") {
      entry = index.Find("<space>");
    }
    if (entry == nullptr) entry = index.Find(name);
    if (entry != nullptr) tokens_[label] = entry->word;
    ++scored;
    matched += entry != nullptr;
  }
  if (matched < kMinShareMatched * std::min(scored, index.entries().size())) {
    warnings.push_back(Concat(
        "the labels spell almost none of the language model's tokens (",
        matched, " of ", index.entries().size(),
        "); check that they belong together, and that lm_unit is right"));
  }
}

}  // namespace tfal::ctc
