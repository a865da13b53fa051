#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/estimate/counts.h"
#include "tensorflow_addons_like/core/util/lm/estimate/estimate.h"
#include "tensorflow_addons_like/core/util/lm/estimate/workers.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

struct BuildOptions {
  // For each length from 1: n-grams that occur no more often are dropped. The
  // last one also holds for all longer n-grams.
  std::vector<int64_t> prune;
  // Only so many words stay, besides the special ones: the most frequent, and
  // of equals the first. N-grams with other words are dropped.
  std::optional<int64_t> max_words;

  // None of the following changes the model.
  uint64_t memory = uint64_t{1} << 40;  // In bytes.
  std::string temporary_folder = "/tmp";
  int64_t threads = 1;
  uint64_t min_words_per_thread = 1 << 16;
};

// Estimates a model from sentences. Throws InvalidArgument and FileError.
class KneserNeyBuilder {
 public:
  explicit KneserNeyBuilder(int64_t order, BuildOptions options = {});

  const BuildOptions& options() const { return options_; }

  // The sentence may bring its own <s> and </s>. It is skipped if it has no
  // other words. It adds nothing if it is refused, but after any other failure
  // the builder must be dropped.
  void AddSentence(const std::vector<std::string_view>& words);
  // The same for UTF-8 text, which is split as Python's str.split does.
  void AddLine(std::string_view line);

  // Either call leaves the builder without sentences.
  Estimate Count(const Workers& workers = {});
  std::shared_ptr<const NgramModel> Build(const Workers& workers = {});

 private:
  void Reset();
  template <typename Check, typename Find>
  void Add(const std::vector<std::string_view>& words, Check check, Find find);
  void CheckSpelling(std::string_view word) const;
  void CheckWord(std::string_view word) const;
  [[noreturn]] void Fail(std::string_view word, std::string_view cause) const;
  Pruning ChooseWords() const;
  size_t ChooseShardCount() const;

  const int order_;
  const BuildOptions options_;
  const std::shared_ptr<Workspace> workspace_;
  uint64_t sentence_count_ = 0;  // With the skipped ones, for messages.
  uint64_t word_count_ = 0;      // With <s> and </s>.
  WordIndex words_;
  Corpus corpus_;
  // Scratch space for one line.
  std::string line_;
  std::vector<std::string_view> tokens_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_KNESER_NEY_H_
