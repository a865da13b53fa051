// Lists a probing file's n-grams, an order at a time.
//
// Every stored n-gram has its prefix and its suffix stored too. So the trigram
// "a b c" is found by joining the bigrams that end in "b" with those that start
// with it, and asking the table about each pair. For bigrams the middle is
// empty, and every word is paired with every word.
#include <algorithm>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/probing.h"

namespace tfal::lm::kenlm {
namespace {

int FloorLog2(uint64_t value) { return 63 - __builtin_clzll(value | 1); }

// Turns down all but one in a thousand of the keys that a table lacks. A key's
// top bits choose a word, in which it clears the bits of a pattern.
//
// It is asked about digests, which are bits picked from a key. So the digest of
// a XOR of terms is the XOR of their digests, and a guess takes two loads.
class KeyFilter {
 public:
  explicit KeyFilter(const HashTable& table)
      : index_bits_(FloorLog2(table.size()) + 2),
        words_(uint64_t{1} << index_bits_, UINT32_MAX) {
    std::minstd_rand random;
    for (uint32_t& pattern : patterns_) {
      while (__builtin_popcount(pattern) < 4) pattern |= 1u << random() % 32;
    }
    for (uint64_t bucket = 0; bucket < table.size(); ++bucket) {
      if (table.KeyAt(bucket) == 0) continue;
      const uint64_t digest = DigestOf(table.KeyAt(bucket));
      words_[digest >> 16] &= ~patterns_[static_cast<uint16_t>(digest)];
      ++key_count_;
    }
  }

  uint64_t key_count() const { return key_count_; }
  int digest_bits() const { return index_bits_ + 16; }
  // The top bits that leave a part of the filter of about 16 KiB.
  int useful_block_bits() const { return std::max(index_bits_ - 12, 0); }

  uint64_t DigestOf(uint64_t key) const {
    return key >> (64 - index_bits_) << 16 | (key >> 16) % kPatterns;
  }
  bool MayHave(uint64_t digest) const {
    return !(words_[digest >> 16] & patterns_[static_cast<uint16_t>(digest)]);
  }

 private:
  static constexpr size_t kPatterns = 1024;

  int index_bits_;
  LargeVector<uint32_t> words_;
  uint32_t patterns_[kPatterns] = {};
  uint64_t key_count_ = 0;
};

// The n-grams of one length that have been found.
struct Level {
  struct Ngram {
    uint64_t key;
    // Without the last word and without the first, as places in the level
    // below.
    uint32_t prefix;
    uint32_t suffix;
  };

  const FileId* WordsOf(uint32_t ngram) const {
    return &words[size_t{ngram} * length];
  }

  int length;
  std::vector<Ngram> ngrams;
  std::vector<FileId> words;
};

// One side of a join: an n-gram, and what it brings to the longer one's key.
struct Term {
  uint64_t digest;
  uint32_t middle;  // The words that it shares with the other side.
  uint32_t ngram;
};

struct Terms {
  size_t size() const { return end - begin; }

  const Term* begin;
  const Term* end;
};

// The terms of each middle.
class Side {
 public:
  Side(std::vector<Term> terms, size_t middle_count)
      : terms_(terms.size()), starts_(middle_count + 2, 0) {
    for (const Term& term : terms) ++starts_[term.middle + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Term& term : terms) terms_[starts_[term.middle + 1]++] = term;
  }

  size_t SizeOf(size_t middle) const {
    return starts_[middle + 1] - starts_[middle];
  }
  // A middle's terms in 2^bits blocks, by their digests' top bits.
  void Split(size_t middle, int bits, int digest_bits,
             std::vector<Terms>& blocks) {
    Term* next = terms_.data() + starts_[middle];
    Term* const end = next + SizeOf(middle);
    blocks.assign(size_t{1} << bits, {next, end});
    if (bits == 0) return;
    std::sort(next, end,
              [](const Term& a, const Term& b) { return a.digest < b.digest; });
    for (size_t top = 0; top < blocks.size(); ++top) {
      blocks[top].begin = next;
      while (next < end && next->digest >> (digest_bits - bits) == top) ++next;
      blocks[top].end = next;
    }
  }

 private:
  std::vector<Term> terms_;
  std::vector<uint32_t> starts_;
};

// Finds the pairs of a level's n-grams that may make a key of the next table.
class Join {
 public:
  using Pair = std::function<void(uint32_t prefix, uint32_t suffix)>;

  Join(const Level& level, size_t middle_count, const KeyFilter& filter)
      : filter_(filter),
        middle_count_(middle_count),
        prefixes_(TermsOf(level, /*as_prefixes=*/true), middle_count),
        suffixes_(TermsOf(level, /*as_prefixes=*/false), middle_count) {}

  void Run(const Pair& try_pair, const Progress& progress) {
    double total = 1;
    for (size_t middle = 0; middle < middle_count_; ++middle) {
      total += 1.0 * prefixes_.SizeOf(middle) * suffixes_.SizeOf(middle);
    }
    uint64_t done = 0, report_at = 0;
    std::vector<Terms> prefixes, suffixes;
    for (size_t middle = 0; middle < middle_count_; ++middle) {
      const int bits = BlockBits(middle);
      prefixes_.Split(middle, bits, filter_.digest_bits(), prefixes);
      suffixes_.Split(middle, bits, filter_.digest_bits(), suffixes);
      // Keys are the XOR of terms, so all the pairs of blocks whose numbers XOR
      // to `top` ask about one part of the filter, which stays in the cache.
      for (size_t top = 0; top < prefixes.size(); ++top) {
        for (size_t block = 0; block < prefixes.size(); ++block) {
          const Terms others = suffixes[block ^ top];
          for (const Term* prefix = prefixes[block].begin;
               prefix < prefixes[block].end; ++prefix) {
            TryAll(*prefix, others, try_pair);
            if ((done += others.size()) < report_at) continue;
            progress(done / total);
            report_at = done + kPairsPerReport;
          }
        }
      }
    }
  }

 private:
  static constexpr uint64_t kPairsPerReport = 1 << 20;
  // Shorter blocks would spend their time on starting loops.
  static constexpr size_t kTermsPerBlock = 32;

  std::vector<Term> TermsOf(const Level& level, bool as_prefixes) const {
    std::vector<Term> terms(level.ngrams.size());
    for (uint32_t i = 0; i < terms.size(); ++i) {
      const Level::Ngram& ngram = level.ngrams[i];
      terms[i] = as_prefixes
                     ? Term{TermOfFirstWord(*level.WordsOf(i)), ngram.suffix, i}
                     : Term{TermOfSuffix(ngram.key), ngram.prefix, i};
      terms[i].digest = filter_.DigestOf(terms[i].digest);
    }
    return terms;
  }

  int BlockBits(size_t middle) const {
    return std::min({FloorLog2(suffixes_.SizeOf(middle) / kTermsPerBlock),
                     FloorLog2(prefixes_.SizeOf(middle)),
                     filter_.useful_block_bits()});
  }

  void TryAll(const Term& prefix, Terms suffixes, const Pair& try_pair) const {
    const uint64_t digest = prefix.digest;
    const auto may_match = [&](const Term& suffix) {
      return filter_.MayHave(digest ^ suffix.digest);
    };
    for (const Term* next = suffixes.begin;
         (next = std::find_if(next, suffixes.end, may_match)) != suffixes.end;
         ++next) {
      try_pair(prefix.ngram, next->ngram);
    }
  }

  const KeyFilter& filter_;
  const size_t middle_count_;
  Side prefixes_;
  Side suffixes_;
};

}  // namespace

void ProbingTables::ForEachNgram(const Visitor& visit,
                                 const Progress& progress) const {
  const int order = file_.header().order();
  Level level = {1, {}, {}};
  for (FileId word = 0; word < id_count_; ++word) {
    level.ngrams.push_back({word, 0, 0});
    level.words.push_back(word);
  }
  size_t middle_count = 1;
  for (int length = 2; length <= order; ++length) {
    const HashTable& table = TableOf(length);
    if (table.size() > INT32_MAX) {
      file_.Fail(Concat("it has too many ", length, "-grams to be converted"));
    }
    const auto fail = [&] {
      file_.FailAsDamaged(
          Concat("its ", length, "-grams do not fit the shorter ones"));
    };
    const KeyFilter filter(table);
    Level longer = {length, {}, {}};
    uint64_t found = 0;
    std::vector<FileId> words(length);
    const auto try_pair = [&](uint32_t prefix, uint32_t suffix) {
      words[0] = *level.WordsOf(prefix);
      const uint64_t key =
          TermOfFirstWord(words[0]) ^ TermOfSuffix(level.ngrams[suffix].key);
      const char* const stored = table.Find(key);
      if (stored == nullptr) return;
      // Now and then a key fits two guesses, and KenLM would score both.
      if (++found > 2 * table.size()) fail();
      std::copy_n(level.WordsOf(suffix), length - 1, &words[1]);
      visit(words.data(), length, ValuesAt(stored, length));
      if (length == order) return;
      longer.ngrams.push_back({key, prefix, suffix});
      longer.words.insert(longer.words.end(), words.begin(), words.end());
    };
    // An order's work is known only once the order below is listed.
    Join(level, middle_count, filter).Run(try_pair, [&](double share) {
      progress((length - 2 + share) / (order - 1));
    });
    if (found < filter.key_count()) fail();
    middle_count = level.ngrams.size();
    level = std::move(longer);
  }
}

double ProbingTables::GuessesToList() const {
  // How many pairs the longer n-grams take depends on the text.
  return 1.0 * id_count_ * id_count_ * (file_.header().order() > 2 ? 2 : 1);
}

}  // namespace tfal::lm::kenlm
