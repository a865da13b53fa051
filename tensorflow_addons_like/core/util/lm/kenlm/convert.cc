#include "tensorflow_addons_like/core/util/lm/kenlm/convert.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"
#include "tensorflow_addons_like/core/util/lm/text.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {
namespace {

constexpr double kSecondsPerGuess = 2e-9;
constexpr double kSecondsPerNgram = 0.4e-6;

WordIndex IndexOf(const KenlmModel& model) {
  WordIndex index;
  for (WordId word = 0; word < model.vocabulary_size(); ++word) {
    const std::string_view spelling = model.Spelling(word);
    if (index.Add(spelling) != word ||
        std::any_of(spelling.begin(), spelling.end(), IsSeparator)) {
      model.file().FailAsDamaged(Concat("it has the word ", Quote(spelling)));
    }
  }
  return index;
}

// Gathers n-grams of all lengths into the compiler's batches.
class Batcher {
 public:
  Batcher(NgramCompiler& compiler, int order)
      : compiler_(compiler), batches_(order) {}

  void Add(const WordId* words, int length, kenlm::Values stored) {
    NgramBatch& batch = batches_[length - 1];
    const uint32_t context = length == 1 ? 0 : batch.ngrams.size();
    const auto [log_probability, backoff] = KenlmModel::Tame(stored);
    batch.contexts.insert(batch.contexts.end(), words, words + length - 1);
    batch.ngrams.push_back(
        {context, words[length - 1], log_probability, backoff});
    if (batch.ngrams.size() == NgramBatch::kGoodSize) Flush(length);
  }

  void Flush(int length) {
    compiler_.Add(length, batches_[length - 1]);
    batches_[length - 1].Clear();
  }

 private:
  NgramCompiler& compiler_;
  std::vector<NgramBatch> batches_;
};

void AddNgram(const kenlm::Words& words, const kenlm::FileId* ids, int length,
              kenlm::Values values, Batcher& batcher) {
  WordId ngram[kMaxOrder];
  for (int i = 0; i < length; ++i) {
    ngram[i] = words.FromFile(ids[i]);
    // No text can reach the n-grams of a word without a spelling.
    if (ngram[i] == kUnknownWord && ids[i] != 0) return;
  }
  // Where <unk> stands in for a missing <s> or </s>, those get its n-grams.
  const bool may_start = ids[0] == 0 && words.ToFile(kSentenceStart) == 0;
  const bool may_end = ids[length - 1] == 0 && words.ToFile(kSentenceEnd) == 0;
  for (int starts = 0; starts <= may_start; ++starts) {
    for (int ends = 0; ends <= may_end; ++ends) {
      if (may_start) ngram[0] = starts ? kSentenceStart : kUnknownWord;
      if (may_end) ngram[length - 1] = ends ? kSentenceEnd : kUnknownWord;
      batcher.Add(ngram, length, values);
    }
  }
}

}  // namespace

std::shared_ptr<const NgramModel> Convert(const KenlmModel& model,
                                          const kenlm::Progress& progress) {
  constexpr double kShareOfListing = 0.9;
  const WordIndex index = IndexOf(model);
  NgramCompiler compiler(index, model.order());
  Batcher batcher(compiler, model.order());
  for (WordId word = 0; word < index.size(); ++word) {
    kenlm::Values values;
    model.tables().Lookup(model.words().ToFile(word), nullptr, 0, &values);
    batcher.Add(&word, 1, values);
  }
  model.tables().ForEachNgram(
      [&](const kenlm::FileId* ids, int length, kenlm::Values values) {
        AddNgram(model.words(), ids, length, values, batcher);
      },
      [&](double share) { progress(kShareOfListing * share); });
  for (int length = 1; length <= model.order(); ++length) batcher.Flush(length);
  try {
    return compiler.Finish([&] { progress(kShareOfListing); });
  } catch (const RepeatedNgram& repeat) {
    model.file().FailAsDamaged(repeat.what());
  }
}

double SecondsToConvert(const KenlmModel& model) {
  const std::vector<uint64_t>& counts = model.counts();
  return kSecondsPerGuess * model.tables().GuessesToList() +
         kSecondsPerNgram * std::accumulate(counts.begin(), counts.end(), 0.0);
}

}  // namespace tfal::lm
