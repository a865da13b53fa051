#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_COMPILER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_COMPILER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/ngram/automaton.h"
#include "tensorflow_addons_like/core/util/lm/ngram/context_tree.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

// N-grams of one length. Those with the same context may share it.
struct NgramBatch {
  // Enough to overlap cache misses, and few enough to stay in the cache.
  static constexpr size_t kGoodSize = 256;

  struct Ngram {
    uint32_t context;  // Which of the batch's contexts; 0 for a unigram.
    WordId word;
    float log_probability;  // Both are finite base-10 logs.
    float backoff;
  };

  void Clear() {
    contexts.clear();
    ngrams.clear();
  }

  // One after another, each a word shorter than the n-grams.
  std::vector<WordId> contexts;
  std::vector<Ngram> ngrams;
};

class RepeatedNgram : public InvalidArgument {
 public:
  RepeatedNgram(const std::string& message, uint64_t position)
      : InvalidArgument(message), position_(position) {}

  // How many n-grams were added before the repeat.
  uint64_t position() const { return position_; }

 private:
  uint64_t position_;
};

// Makes a model of n-grams that come in any order. Every word needs a unigram;
// any other n-gram may be missing, even the start or end of a longer one.
class NgramCompiler {
 public:
  // `words` starts with the special ones, and must outlive the compiler
  // unchanged. `order` is 1 to kMaxOrder.
  NgramCompiler(const WordIndex& words, int order);

  // Back-offs are ignored at the model's full order.
  void Add(int length, const NgramBatch& batch);
  // Call once. Throws RepeatedNgram.
  std::shared_ptr<const NgramModel> Finish(const Heartbeat& heartbeat);

 private:
  struct Record {
    ContextId context;
    WordId word;
    float log_probability;
  };

  void FindContexts(int length, const std::vector<WordId>& words);
  Record* AppendRecords(size_t count);
  void GroupArcs(Pacer& pacer);
  void SortArcs(Pacer& pacer);
  void LinkContexts(Pacer& pacer);
  void LinkArcs(Pacer& pacer);
  ContextId LongestContext(ContextId context, WordId word) const;
  [[noreturn]] void FailOnRepeat(ContextId context, WordId word,
                                 uint32_t position) const;

  const WordIndex& words_;
  const int order_;
  const KeyScrambler keys_;
  // Only what has extensions or a back-off, so that states are few.
  ContextTree tree_;
  LargeVector<float> backoffs_;  // Of each context; those past the end are 0.
  // In blocks, so that growing copies nothing.
  std::vector<LargeVector<Record>> records_;
  uint64_t record_count_ = 0;
  // Scratch space for one batch.
  std::vector<ContextId> batch_contexts_;
  std::vector<const NgramBatch::Ngram*> with_backoff_;
  Automaton automaton_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_COMPILER_H_
