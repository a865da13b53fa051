#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_ESTIMATE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_ESTIMATE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/lm/estimate/counts.h"

namespace tfal::lm {

// A model that is still a list of counts, and may be larger than memory. It
// gives their probabilities under Chen and Goodman's interpolated modified
// Kneser-Ney smoothing. Immutable, and safe to share between threads.
class Estimate {
 public:
  struct Arc {
    WordId word;
    // Where the word is among the arcs of the context's parent.
    uint32_t shorter;
    double probability;
  };
  struct Context {
    int length = 0;
    const WordId* reversed_words = nullptr;
    double backoff = 1;
    std::vector<Arc> arcs;  // With rising words.
  };
  // Returns whether to go on.
  using Visit = std::function<bool(const Context&)>;

  // `words` is the model's section of words.
  Estimate(Counts counts, Bytes words, std::shared_ptr<Workspace> workspace);
  Estimate(Estimate&&) = default;

  int order() const { return sizes_.size(); }
  // The number of unigrams, of bigrams, and so on.
  const std::vector<uint64_t>& counts() const { return sizes_; }
  // The number of n-grams of up to `length` words.
  uint64_t CountUpTo(int length) const;
  const Bytes& words() const { return words_; }
  const std::vector<Shard>& shards() const { return shards_; }
  const std::shared_ptr<Workspace>& workspace() const { return workspace_; }

  // The empty context, which has an arc for each word.
  const Context& root() const { return root_; }
  // Visits the shard's contexts of 1 to `max_length` words that have arcs,
  // parents first. Advances `pacer` by one for each arc.
  void Walk(size_t shard, int max_length, Pacer& pacer,
            const Visit& visit) const;

 private:
  // What to take off a count of 0, 1, 2, and 3 or more.
  using Discounts = std::array<double, 4>;
  class Walker;

  static Discounts EstimateDiscounts(const CountsOfCounts& n);

  std::vector<Shard> shards_;
  std::vector<uint64_t> sizes_;
  Bytes words_;
  std::shared_ptr<Workspace> workspace_;
  std::vector<Discounts> discounts_;  // For each length from 1.
  Context root_;
};

// A probability or a back-off weight, as models hold it.
float Log10(double value);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_ESTIMATE_H_
