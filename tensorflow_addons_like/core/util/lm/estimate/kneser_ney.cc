#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/ngram/context_tree.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"
#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {
namespace {

// What to take off a count of 0, 1, 2, and 3 or more.
using Discounts = std::array<double, 4>;

// `n[k]` is the number of n-grams whose count is k.
Discounts EstimateDiscounts(const std::array<double, 6>& n) {
  // For text too small or too repetitive to estimate them from.
  constexpr Discounts kFallback = {0, 0.5, 1, 1.5};
  if (n[1] * n[2] * n[3] * n[4] == 0) return kFallback;
  const double y = n[1] / (n[1] + 2 * n[2]);
  Discounts discounts = {};
  for (int k = 1; k <= 3; ++k) {
    discounts[k] = k - (k + 1) * y * n[k + 1] / n[k];
    if (discounts[k] <= 0) return kFallback;
  }
  return discounts;
}

float Log10(double value) {
  return value > 0 ? std::min(std::log10(value), 0.0) : kLogOfZero;
}

// Every n-gram of the corpus is a node of one tree, numbered by length.
class Estimator {
 public:
  Estimator(const LargeVector<WordId>& corpus, WordId vocabulary_size,
            int order, const Heartbeat& heartbeat)
      : order_(order), pacer_(heartbeat), tree_(vocabulary_size) {
    // The n-gram of the current length that starts at each position, if the
    // sentence has room for it.
    LargeVector<ContextId> ngrams(corpus.size());
    CountUnigrams(corpus, vocabulary_size, ngrams);
    for (int length = 2; length <= order; ++length)
      Count(corpus, length, ngrams);
  }

  void AddNgramsTo(NgramCompiler& compiler) {
    probabilities_.resize(tree_.size());
    // Unigrams fall back on equal shares for all words but <s>.
    probabilities_[kRootContext] = 1.0 / (ends_[1] - ends_[0] - 1);
    for (int length = 1; length <= order_; ++length) {
      const LargeVector<Mass> masses = Interpolate(length);
      if (length > 1) Emit(length - 1, masses, compiler);
    }
    Emit(order_, {}, compiler);
  }

 private:
  // The counts of one context's n-grams, and what was discounted from them.
  struct Mass {
    double total = 0;
    double freed = 0;
  };

  void CountUnigrams(const LargeVector<WordId>& corpus, WordId vocabulary_size,
                     LargeVector<ContextId>& ngrams) {
    for (WordId word = 0; word < vocabulary_size; ++word) {
      tree_.FindOrAdd(kRootContext, word);
    }
    ends_ = {1, static_cast<ContextId>(tree_.size())};
    counts_.resize(tree_.size(), 0);
    suffixes_.resize(tree_.size(), kRootContext);
    for (size_t i = 0; i < corpus.size(); ++i) {
      ngrams[i] = tree_.Find(kRootContext, corpus[i]);
      counts_[ngrams[i]] += order_ == 1 && corpus[i] != kSentenceStart;
      pacer_.Advance();
    }
  }

  // An n-gram's count is the number of distinct words seen before it. Where
  // none can be, at the full order or after <s>, it is how often it occurs.
  void Count(const LargeVector<WordId>& corpus, int length,
             LargeVector<ContextId>& ngrams) {
    constexpr size_t kLookAhead = 16;
    for (size_t i = 0; i < corpus.size(); ++i) {
      pacer_.Advance();
      const size_t last = i + length - 1;
      if (last + kLookAhead < corpus.size()) {
        tree_.Prefetch(ngrams[i + kLookAhead], corpus[last + kLookAhead]);
      }
      if (ngrams[i] == kRootContext || corpus[last - 1] == kSentenceEnd) {
        ngrams[i] = kRootContext;
        continue;
      }
      ngrams[i] = tree_.FindOrAdd(ngrams[i], corpus[last]);
      if (ngrams[i] == counts_.size()) {
        const ContextId suffix = ngrams[i + 1];  // Still a word shorter.
        counts_.push_back(0);
        suffixes_.push_back(suffix);
        ++counts_[suffix];
      }
      if (length == order_ || corpus[i] == kSentenceStart) ++counts_[ngrams[i]];
    }
    ends_.push_back(tree_.size());
  }

  // Sets the probabilities of the n-grams of `length` words. Returns the masses
  // of their contexts, which are the n-grams a word shorter.
  LargeVector<Mass> Interpolate(int length) {
    const ContextId first = ends_[length - 1];
    const ContextId end = ends_[length];
    const ContextId first_context =
        length > 1 ? ends_[length - 2] : kRootContext;
    std::array<double, 6> counts_of_counts = {};
    for (ContextId id = first; id < end; ++id) {
      ++counts_of_counts[std::min(counts_[id], 5u)];
    }
    const Discounts discounts = EstimateDiscounts(counts_of_counts);

    LargeVector<Mass> masses(first - first_context);
    for (ContextId id = first; id < end; ++id) {
      Mass& mass = masses[tree_.parent(id) - first_context];
      mass.total += counts_[id];
      mass.freed += discounts[std::min(counts_[id], 3u)];
      pacer_.Advance();
    }
    for (ContextId id = first; id < end; ++id) {
      const Mass& mass = masses[tree_.parent(id) - first_context];
      const double kept = counts_[id] - discounts[std::min(counts_[id], 3u)];
      probabilities_[id] =
          (kept + mass.freed * probabilities_[suffixes_[id]]) / mass.total;
      pacer_.Advance();
    }
    probabilities_[tree_.Find(kRootContext, kSentenceStart)] = 0;
    return masses;
  }

  // `masses` is empty at the full order.
  void Emit(int length, const LargeVector<Mass>& masses,
            NgramCompiler& compiler) {
    NgramBatch batch;
    const ContextId first = ends_[length - 1];
    for (ContextId id = first; id < ends_[length]; ++id) {
      const ContextId parent = tree_.parent(id);
      batch.contexts.resize(batch.contexts.size() + length - 1);
      auto word = batch.contexts.rbegin();
      for (ContextId node = parent; node != kRootContext;
           node = tree_.parent(node)) {
        *word++ = tree_.last_word(node);
      }
      const Mass mass = masses.empty() ? Mass() : masses[id - first];
      const uint32_t context = length > 1 ? batch.ngrams.size() : 0;
      batch.ngrams.push_back(
          {context, tree_.last_word(id), Log10(probabilities_[id]),
           mass.total > 0 ? Log10(mass.freed / mass.total) : 0});
      if (batch.ngrams.size() == NgramBatch::kGoodSize) {
        compiler.Add(length, batch);
        batch.Clear();
      }
      pacer_.Advance(length);
    }
    compiler.Add(length, batch);
  }

  const int order_;
  Pacer pacer_;
  ContextTree tree_;
  // The n-grams of n words are [ends_[n - 1], ends_[n]).
  std::vector<ContextId> ends_;
  // Of each n-gram.
  LargeVector<uint32_t> counts_;
  LargeVector<ContextId> suffixes_;
  LargeVector<double> probabilities_;
};

}  // namespace

KneserNeyBuilder::KneserNeyBuilder(int64_t order) : order_(order) {
  if (order < 1 || order > kMaxOrder) {
    throw InvalidArgument(Concat("order must be from 1 to the limit of ",
                                 kMaxOrder, ", not ", order));
  }
  for (const std::string_view word : kSpecialWords) words_.Add(word);
}

void KneserNeyBuilder::AddSentence(const std::vector<std::string_view>& words) {
  ++sentence_count_;
  auto first = words.begin();
  auto end = words.end();
  if (first != end && *first == kSpecialWords[kSentenceStart]) ++first;
  if (first != end && end[-1] == kSpecialWords[kSentenceEnd]) --end;
  if (first == end) return;
  for (auto word = first; word != end; ++word) CheckWord(*word);
  if (corpus_.size() + words.size() + 2 >= UINT32_MAX) {
    throw InvalidArgument("the text is past the limit of 2^32 words");
  }
  const size_t old_size = corpus_.size();
  try {
    corpus_.push_back(kSentenceStart);
    for (auto word = first; word != end; ++word)
      corpus_.push_back(words_.Add(*word));
    corpus_.push_back(kSentenceEnd);
  } catch (...) {
    corpus_.resize(old_size);  // Counting relies on whole sentences.
    throw;
  }
}

// Refuses what an ARPA file could not hold.
void KneserNeyBuilder::CheckWord(std::string_view word) const {
  const auto fail = [&](std::string_view cause) {
    throw InvalidArgument(Concat("sentence ", sentence_count_, ": the token ",
                                 Quote(word), " ", cause));
  };
  constexpr size_t kRoomForNumbers = 64;
  if (word.empty()) fail("is empty");
  if (std::any_of(word.begin(), word.end(), IsSeparator)) {
    fail("holds a space, a tab or a line break");
  }
  if (word == kSpecialWords[kSentenceStart] ||
      word == kSpecialWords[kSentenceEnd]) {
    fail("stands within the sentence; split the sentence there");
  }
  if ((word.size() + 1) * order_ + kRoomForNumbers > kMaxLineBytes) {
    fail(Concat("is too long for an ARPA line, whose limit is ",
                kMaxLineBytes >> 20, " MiB"));
  }
}

std::shared_ptr<const NgramModel> KneserNeyBuilder::Build(
    const Heartbeat& heartbeat) const {
  if (corpus_.empty()) {
    throw InvalidArgument("there are no words to build a model from");
  }
  NgramCompiler compiler(words_, order_);
  Estimator(corpus_, words_.size(), order_, heartbeat).AddNgramsTo(compiler);
  return compiler.Finish(heartbeat);
}

}  // namespace tfal::lm
