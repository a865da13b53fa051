#include "tensorflow_addons_like/core/util/lm/arpa/arpa_unigrams.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {

bool ArpaUnigrams::Add(Word word, float log_probability, float backoff) {
  if (words_.Add(word.spelling) < entries_.size()) {
    return word.spelling == kSpecialWords[kSentenceStart] ||
           word.spelling == kSpecialWords[kSentenceEnd];
  }
  entries_.push_back({log_probability, backoff, word.line});
  return true;
}

std::optional<ArpaUnigrams::Word> ArpaUnigrams::MisencodedWord() const {
  std::optional<Word> first_broken;
  int64_t broken_minus_sound = 0;
  for (WordId id = 0; id < words_.size(); ++id) {
    const std::string_view word = words_.Spelling(id);
    if (std::none_of(word.begin(), word.end(),
                     [](uint8_t c) { return c >= 0x80; })) {
      continue;
    }
    const bool is_broken = !IsUtf8(word);
    broken_minus_sound += is_broken ? 1 : -1;
    if (is_broken && !first_broken) first_broken = {word, entries_[id].line};
  }
  return broken_minus_sound > 0 ? first_broken : std::nullopt;
}

NgramBatch ArpaUnigrams::Finish(WordIndex& words) const {
  constexpr std::string_view kCapitalized[] = {"<UNK>", "<S>", "</S>"};
  // KenLM's score for a missing <unk>. Without </s>, any word may be the last.
  constexpr float kMadeUpLogProbabilities[] = {-100, kLogOfZero, 0};

  NgramBatch batch;
  const auto add = [&](std::string_view spelling, const Entry& entry) {
    const WordId id = words.Add(spelling);
    if (id < batch.ngrams.size()) return;
    batch.ngrams.push_back({0, id, entry.log_probability, entry.backoff});
  };
  for (WordId special = 0; special < kFirstOrdinaryWord; ++special) {
    WordId id = words_.Find(kSpecialWords[special]);
    if (id == kNoWord) id = words_.Find(kCapitalized[special]);
    if (id == kNoWord) {
      add(kSpecialWords[special], {kMadeUpLogProbabilities[special], 0, 0});
    } else {
      add(words_.Spelling(id), entries_[id]);
    }
  }
  for (WordId id = 0; id < words_.size(); ++id)
    add(words_.Spelling(id), entries_[id]);
  return batch;
}

}  // namespace tfal::lm
