#include "tensorflow_addons_like/core/util/ctc/scoring/words/spelling_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"

namespace tfal::ctc {
namespace {

// Turns the counts after each context into probabilities, mixed with those
// after the context's shorter suffix.
void Smooth(std::vector<float>& counts, const std::vector<float>& shorter,
            int symbols) {
  for (size_t context = 0; context < counts.size(); context += symbols) {
    float* const row = &counts[context];
    const float total = std::accumulate(row, row + symbols, 0.f);
    const float kinds =
        std::max<float>(1, symbols - std::count(row, row + symbols, 0.f));
    const float* const fallback = &shorter[context % shorter.size()];
    for (int i = 0; i < symbols; ++i) {
      row[i] = (row[i] + kinds * fallback[i]) / (total + kinds);
    }
  }
}

}  // namespace

SpellingModel::SpellingModel(const std::vector<std::string_view>& words) {
  AssignSymbols(words);
  std::vector<uint32_t> counts(kTrigrams);
  for (const std::string_view word : words) {
    History history = kWordStart;
    for (size_t i = 0; i <= word.size(); ++i) {
      ++counts[Advance(i < word.size() ? word[i] : ' ', history)];
    }
  }
  for (uint32_t trigram = 0; trigram < kTrigrams; ++trigram) {
    if (counts[trigram] > 0) counts_.emplace_back(trigram, counts[trigram]);
  }
  Estimate();
}

SpellingModel::SpellingModel(SectionReader& in) {
  for (uint8_t& symbol : symbols_) {
    symbol = in.Read<uint8_t>();
    if (symbol >= kSymbols) in.Fail("a symbol is out of range");
  }
  counts_.resize(in.ReadCount(2 * sizeof(uint32_t)));
  for (auto& [trigram, count] : counts_) {
    trigram = in.Read<uint32_t>();
    count = in.Read<uint32_t>();
    if (trigram >= kTrigrams) in.Fail("a trigram is out of range");
  }
  Estimate();
}

void SpellingModel::Write(SectionWriter& out) const {
  for (const uint8_t symbol : symbols_) out.Write<uint8_t>(symbol);
  out.Write<uint32_t>(counts_.size());
  for (const auto& [trigram, count] : counts_) {
    out.Write<uint32_t>(trigram);
    out.Write<uint32_t>(count);
  }
}

void SpellingModel::Estimate() {
  std::vector<float> unigrams(kSymbols), bigrams(kSymbols * kSymbols);
  scores_.resize(kTrigrams);
  for (const auto& [trigram, count] : counts_) {
    scores_[trigram] = count;
    bigrams[trigram % bigrams.size()] += count;
    unigrams[trigram % kSymbols] += count;
  }
  Smooth(unigrams, std::vector<float>(kSymbols, 1.f / kSymbols), kSymbols);
  Smooth(bigrams, unigrams, kSymbols);
  Smooth(scores_, bigrams, kSymbols);
  const float lowest = std::exp(kLowestLetterScore);
  for (float& score : scores_) {
    score = kSpellingScale *
            (score > lowest ? std::log(score) : kLowestLetterScore);
  }
}

void SpellingModel::AssignSymbols(const std::vector<std::string_view>& words) {
  std::array<int64_t, 256> counts = {};
  for (const std::string_view word : words) {
    for (const uint8_t byte : word) ++counts[byte];
  }
  std::array<uint8_t, 256> bytes;
  std::iota(bytes.begin(), bytes.end(), 0);
  std::stable_sort(bytes.begin(), bytes.end(),
                   [&](uint8_t a, uint8_t b) { return counts[a] > counts[b]; });
  for (int rank = 0; rank < 256; ++rank) {
    symbols_[bytes[rank]] = counts[bytes[rank]] == 0
                                ? kSymbols - 1
                                : std::min(rank + 1, kSymbols - 1);
  }
  symbols_[' '] = 0;
}

}  // namespace tfal::ctc
