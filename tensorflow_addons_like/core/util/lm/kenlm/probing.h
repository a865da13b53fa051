#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_PROBING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_PROBING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"

namespace tfal::lm::kenlm {

// A unigram's key is its word. With an earlier word in front, an n-gram's key
// becomes TermOfSuffix(key) ^ TermOfFirstWord(word).
inline uint64_t TermOfSuffix(uint64_t key) {
  return key * 8978948897894561157u;
}
inline uint64_t TermOfFirstWord(FileId word) {
  return (uint64_t{word} + 1) * 17894857484156487943u;
}

// Linear probing over buckets that start with a 64-bit key, which is 0 in an
// empty one.
class HashTable {
 public:
  HashTable(File& file, uint64_t entries, size_t bucket_bytes);

  uint64_t size() const { return size_; }
  uint64_t KeyAt(uint64_t bucket) const {
    return LoadLittleEndian<uint64_t>(At(bucket));
  }
  // key % size(), without the slow division. The quotient may be short by one.
  uint64_t Home(uint64_t key) const {
    const uint64_t quotient = static_cast<__uint128_t>(key) * reciprocal_ >> 64;
    const uint64_t rest = key - quotient * size_;
    return rest < size_ ? rest : rest - size_;
  }
  [[gnu::always_inline]] void Prefetch(uint64_t bucket) const {
    __builtin_prefetch(At(bucket));
  }
  // What follows the key in its bucket, or null.
  const char* Find(uint64_t key) const {
    uint64_t bucket = Home(key);
    // Counting the steps ends the search of a table that damage has filled.
    for (uint64_t steps = size_; steps > 0; --steps) {
      const uint64_t found = KeyAt(bucket);
      if (found == 0) break;
      if (found == key) return At(bucket) + sizeof key;
      if (++bucket == size_) bucket = 0;
    }
    return nullptr;
  }

 private:
  const char* At(uint64_t bucket) const {
    return buckets_ + bucket * bucket_bytes_;
  }

  const char* buckets_;
  uint64_t size_;
  uint64_t reciprocal_;  // Times 2^64.
  size_t bucket_bytes_;
};

// A hash table for each order. A key names no words, so the n-grams can only be
// listed by guessing them, which probing_ngrams.cc does. In the file:
//
//   u32 0, u32 number of ids; a table from a word's hash to its u32 id
//   each unigram's Values by id, with room for one more
//   for each longer order, a table of Values; the last has no back-offs
//
// With rest costs, a float that we skip follows each back-off.
class ProbingTables final : public Tables {
 public:
  explicit ProbingTables(File& file);

  FileId id_count() const override { return id_count_; }
  FileId CountWords() const override;
  FileId FindWord(uint64_t hash, FileId guess) const override;
  void AnticipateWord(uint64_t hash) const override {
    TableOf(1).Prefetch(TableOf(1).Home(hash));
  }
  int Lookup(FileId word, const FileId* history, int length,
             Values* found) const override;
  void Anticipate(FileId word, const FileId* history,
                  int length) const override;
  void ForEachNgram(const Visitor& visit,
                    const Progress& progress) const override;
  double GuessesToList() const override;

 private:
  const HashTable& TableOf(int length) const { return tables_[length - 1]; }
  // `stored` is what a table of n-grams of `length` words has found.
  Values ValuesAt(const char* stored, int length) const {
    if (length < file_.header().order()) return LoadValues(stored);
    return {LoadLittleEndian<float>(stored), -0.0f};
  }

  const File& file_;
  FileId id_count_;
  std::vector<HashTable> tables_;  // The words' hashes, then bigrams and so on.
  const char* unigrams_;
  size_t unigram_bytes_;
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_PROBING_H_
