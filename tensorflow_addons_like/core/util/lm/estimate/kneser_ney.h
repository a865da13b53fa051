#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

// Estimates a model from sentences, in memory, with Chen and Goodman's
// interpolated modified Kneser-Ney smoothing. Throws InvalidArgument.
class KneserNeyBuilder {
 public:
  explicit KneserNeyBuilder(int64_t order);

  // The sentence may bring its own <s> and </s>. It is skipped if it has no
  // other words, and adds nothing if it is refused.
  void AddSentence(const std::vector<std::string_view>& words);
  std::shared_ptr<const NgramModel> Build(
      const Heartbeat& heartbeat = {}) const;

 private:
  void CheckWord(std::string_view word) const;

  int order_;
  uint64_t sentence_count_ = 0;  // With the skipped ones, for messages.
  WordIndex words_;
  LargeVector<WordId> corpus_;  // Each sentence between <s> and </s>.
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_
