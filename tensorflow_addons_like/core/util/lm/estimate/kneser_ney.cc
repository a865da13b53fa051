#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/estimate/compile.h"
#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {
namespace {

void CheckOptions(int64_t order, const BuildOptions& options) {
  if (order < 1 || order > kMaxOrder) {
    throw InvalidArgument(Concat("order must be from 1 to the limit of ",
                                 kMaxOrder, ", not ", order));
  }
  const std::vector<int64_t>& prune = options.prune;
  if (prune.size() > static_cast<size_t>(order)) {
    throw InvalidArgument(Concat("prune has ", prune.size(),
                                 " thresholds, but the order is only ", order));
  }
  if (!std::is_sorted(prune.begin(), prune.end()) ||
      (!prune.empty() && prune[0] < 0)) {
    throw InvalidArgument(
        "the thresholds of prune must be at least 0 and must not fall, as in "
        "0 1 1");
  }
  if (options.max_words.value_or(1) < 1) {
    throw InvalidArgument(
        Concat("max_words must be at least 1, not ", *options.max_words));
  }
}

}  // namespace

KneserNeyBuilder::KneserNeyBuilder(int64_t order, BuildOptions options)
    : order_(order),
      options_(std::move(options)),
      workspace_(std::make_shared<Workspace>(options_.memory,
                                             options_.temporary_folder)),
      corpus_{Spool(nullptr), {}} {
  CheckOptions(order, options_);
  Reset();
}

void KneserNeyBuilder::Reset() {
  sentence_count_ = word_count_ = 0;
  words_ = WordIndex();
  for (const std::string_view word : kSpecialWords) words_.Add(word);
  corpus_ = {Spool(std::make_shared<Store>(workspace_)),
             std::vector<uint32_t>(words_.size())};
}

template <typename Check, typename Find>
void KneserNeyBuilder::Add(const std::vector<std::string_view>& words,
                           Check check, Find find) {
  ++sentence_count_;
  auto first = words.begin();
  auto end = words.end();
  if (first != end && *first == kSpecialWords[kSentenceStart]) ++first;
  if (first != end && end[-1] == kSpecialWords[kSentenceEnd]) --end;
  if (first == end) return;
  std::for_each(first, end, check);
  if (word_count_ + words.size() + 2 >= UINT32_MAX) {
    throw InvalidArgument("the text is past the limit of 2^32 words");
  }
  word_count_ += end - first + 2;
  for (auto word = first; word != end; ++word) {
    WordId id = find(*word);
    if (id == kNoWord) {
      id = words_.Add(*word);
      corpus_.frequencies.push_back(0);
    }
    corpus_.words.Put(id);
    ++corpus_.frequencies[id];
  }
  corpus_.words.Put(kSentenceEnd);
  ++corpus_.frequencies[kSentenceStart];
  ++corpus_.frequencies[kSentenceEnd];
}

void KneserNeyBuilder::AddSentence(const std::vector<std::string_view>& words) {
  Add(
      words,
      [this](std::string_view word) {
        CheckSpelling(word);
        CheckWord(word);
      },
      [this](std::string_view word) { return words_.Find(word); });
}

void KneserNeyBuilder::AddLine(std::string_view line) {
  line_.assign(line).append(WordIndex::kPadding, ' ');
  SplitAtWhiteSpace({line_.data(), line.size()}, tokens_);
  Add(
      tokens_,
      [this](std::string_view word) {
        words_.Prefetch(WordIndex::KeyOfPadded(word));
        CheckWord(word);
      },
      [this](std::string_view word) {
        return words_.Find(WordIndex::KeyOfPadded(word), word);
      });
}

// These two refuse what an ARPA file could not hold.
void KneserNeyBuilder::CheckSpelling(std::string_view word) const {
  if (word.empty()) Fail(word, "is empty");
  if (std::any_of(word.begin(), word.end(), IsSeparator)) {
    Fail(word, "holds a space, a tab or a line break");
  }
}

void KneserNeyBuilder::CheckWord(std::string_view word) const {
  constexpr size_t kRoomForNumbers = 64;
  if (word[0] == '<' && (word == kSpecialWords[kSentenceStart] ||
                         word == kSpecialWords[kSentenceEnd])) {
    Fail(word, "stands within the sentence; split the sentence there");
  }
  if ((word.size() + 1) * order_ + kRoomForNumbers > kMaxLineBytes) {
    Fail(word, Concat("is too long for an ARPA line, whose limit is ",
                      kMaxLineBytes >> 20, " MiB"));
  }
}

void KneserNeyBuilder::Fail(std::string_view word,
                            std::string_view cause) const {
  throw InvalidArgument(Concat("sentence ", sentence_count_, ": the token ",
                               Quote(word), " ", cause));
}

Pruning KneserNeyBuilder::ChooseWords() const {
  Pruning pruning;
  for (const int64_t threshold : options_.prune) {
    pruning.thresholds.push_back(std::min<int64_t>(threshold, UINT32_MAX));
  }
  const uint32_t last = options_.prune.empty() ? 0 : pruning.thresholds.back();
  pruning.thresholds.resize(order_, last);

  const std::vector<uint32_t>& frequencies = corpus_.frequencies;
  std::vector<WordId> ranked(words_.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  const auto first = ranked.begin() + kFirstOrdinaryWord;
  auto end = std::partition(first, ranked.end(), [&](WordId word) {
    return frequencies[word] > pruning.thresholds[0];
  });
  if (end - first > options_.max_words.value_or(INT64_MAX)) {
    const auto limit = first + *options_.max_words;
    std::nth_element(first, limit, end, [&](WordId a, WordId b) {
      return std::pair(frequencies[b], a) < std::pair(frequencies[a], b);
    });
    end = limit;
  }
  std::sort(first, end);
  pruning.vocabulary_size = end - ranked.begin();
  pruning.ids.resize(ranked.size());
  for (WordId id = 0; id < ranked.size(); ++id) pruning.ids[ranked[id]] = id;
  return pruning;
}

size_t KneserNeyBuilder::ChooseShardCount() const {
  // The commonest word is about a sixteenth of a text, and is not split.
  constexpr uint64_t kMaxShards = 16;
  // A shard has a cursor for each word and length, and buffers for its levels.
  const uint64_t tables = uint64_t{16} * order_ * words_.size() +
                          4 * order_ * workspace_->block_bytes();
  // A thread's stack and heap reserve this much, which `ulimit -v` counts.
  constexpr uint64_t kThreadBytes = 72 << 20;
  // A second shard halves the time, so it is worth its tables in any case.
  const uint64_t affordable =
      2 + workspace_->spare() / 2 / (tables + kThreadBytes);
  return std::max<uint64_t>(
      1, std::min({static_cast<uint64_t>(options_.threads), kMaxShards,
                   affordable, word_count_ / options_.min_words_per_thread}));
}

Estimate KneserNeyBuilder::Count(const Workers& workers) {
  if (word_count_ == 0) {
    throw InvalidArgument("there are no words to build a model from");
  }
  const Pruning pruning = ChooseWords();
  const size_t shard_count = ChooseShardCount();
  Bytes section;
  {
    WordIndex kept;
    for (WordId word = 0; word < words_.size(); ++word) {
      if (pruning.ids[word] < pruning.vocabulary_size) {
        kept.Add(words_.Spelling(word));
      }
    }
    section = Vocabulary::Encode(kept);
  }
  Corpus corpus = std::move(corpus_);
  Reset();
  corpus.words.Close();
  return Estimate(
      CountNgrams(std::move(corpus), pruning, shard_count, workspace_, workers),
      std::move(section), workspace_);
}

std::shared_ptr<const NgramModel> KneserNeyBuilder::Build(
    const Workers& workers) {
  return Compile(Count(workers), workers);
}

}  // namespace tfal::lm
