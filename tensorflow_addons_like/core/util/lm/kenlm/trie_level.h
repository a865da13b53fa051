#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_LEVEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_LEVEL_H_

#include <algorithm>
#include <cstdint>

#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"

namespace tfal::lm::kenlm {

// [begin, end) of one level. In a damaged file they may be any numbers.
struct Records {
  uint64_t begin;
  uint64_t end;
};

// The floats that a quantised level's values index; null for a plain level.
struct Codebook {
  const char* probabilities = nullptr;
  const char* backoffs = nullptr;
  int probability_bits = 31;  // A float without its sign.
  int backoff_bits = 32;
};

// How many of the numbers under `size` pass, if those that do come first.
// Unlike the standard binary searches, it is defined for data that is out of
// order.
template <typename Test>
uint64_t CountWhile(uint64_t size, Test passes) {
  if (size == 0) return 0;
  uint64_t first = 0;
  for (; size > 1; size -= size / 2) {
    first += passes(first + size / 2) ? size / 2 : 0;
  }
  return first + passes(first);
}

// The bit-packed records of a trie's n-grams of one length, from 2.
class TrieLevel {
 public:
  static constexpr uint64_t kNoRecord = UINT64_MAX;

  // Takes its bytes from `file`. A pointer may keep up to `max_high_bits` of
  // its bits outside its record.
  TrieLevel(File& file, int length, const Codebook& codebook,
            int max_high_bits);

  // The one of `records` whose first word is `word`, or kNoRecord.
  uint64_t Find(Records records, FileId word) const;
  [[gnu::always_inline]] void Prefetch(Records records, FileId word) const {
    if (records.begin >= records.end || records.end > count_) return;
    const uint64_t record = Guess(records, word, 0, id_count_);
    __builtin_prefetch(records_ + record * record_bits_ / 8);
  }

  // These three want a record under the level's count.
  FileId WordOf(uint64_t record) const { return Read(record, word_); }
  Values ValuesOf(uint64_t record) const;
  // Not for the longest n-grams.
  Records ChildrenOf(uint64_t record) const;

 private:
  struct Field {
    int offset = 0;
    int bits = 0;  // Up to 57, so that one 8-byte load holds them.
  };

  // Where `word` would be if the words of `records`, all in [low, high), were
  // spread evenly. They nearly are, since words are numbered by their hashes.
  static uint64_t Guess(Records records, FileId word, FileId low, FileId high) {
    const int64_t size = records.end - records.begin;
    const float share = static_cast<float>(word - low) / (high - low);
    return records.begin +
           std::min(static_cast<int64_t>(share * size), size - 1);
  }

  Field AddField(int bits);
  int TakeHighBits(File& file, uint64_t child_count, int max_high_bits);
  uint64_t Read(uint64_t record, Field field) const {
    const uint64_t bit = record * record_bits_ + field.offset;
    return LoadLittleEndian<uint64_t>(records_ + bit / 8) >> bit % 8 &
           ((uint64_t{1} << field.bits) - 1);
  }
  uint64_t FirstRecordWith(uint64_t high_bits) const {
    return LoadLittleEndian<uint64_t>(first_records_ + 8 * high_bits);
  }

  uint64_t count_;
  FileId id_count_;  // Or a little more.
  bool is_longest_;
  Codebook codebook_;
  const char* records_;
  int record_bits_ = 0;
  Field word_;
  Field probability_;
  Field backoff_;
  Field pointer_;  // Its low bits, or all.
  // For each value of a pointer's high bits, the first record that reaches it.
  const char* first_records_ = nullptr;
  uint64_t high_values_ = 1;
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_LEVEL_H_
