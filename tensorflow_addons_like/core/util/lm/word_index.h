#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WORD_INDEX_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WORD_INDEX_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/hashing.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

inline constexpr WordId kNoWord = UINT32_MAX;

// Numbers distinct words from 0 in the order of their arrival, and owns copies.
class WordIndex {
 public:
  // A short word itself, so that a match needs no second cache miss; or a long
  // word's hash.
  struct Key {
    uint64_t head;
    uint32_t tail;  // The top byte is the length, or kLongWord.
  };
  // How many bytes KeyOfPadded reads, however short the word.
  static constexpr size_t kPadding = 12;

  WordIndex() : entries_(16, Entry{}) {}

  WordId size() const { return starts_.size() - 1; }
  // Valid until the next Add.
  std::string_view Spelling(WordId word) const {
    return {text_.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }

  // The id of `word`, which is size() if it is new.
  WordId Add(std::string_view word);
  // kNoWord if it is absent.
  WordId Find(std::string_view word) const { return Find(KeyOf(word), word); }

  // Find in three steps, for callers that overlap the cache misses of many.
  static Key KeyOfPadded(std::string_view word) {
    const size_t size = word.size();
    if (size > kMaxShortWord) return KeyOfLong(word);
    const size_t head_size = std::min<size_t>(size, 8);
    const uint64_t head_mask =
        (uint64_t{1} << 4 * head_size << 4 * head_size) - 1;
    const uint32_t tail_mask = (1u << 8 * (size - head_size)) - 1;
    return {LoadLittleEndian<uint64_t>(word.data()) & head_mask,
            (LoadLittleEndian<uint32_t>(word.data() + 8) & tail_mask) |
                static_cast<uint32_t>(size) << 24};
  }
  [[gnu::always_inline]] void Prefetch(Key key) const {
    __builtin_prefetch(&entries_[Home(key)]);
  }
  WordId Find(Key key, std::string_view word) const {
    for (size_t i = Home(key);; i = (i + 1) & (entries_.size() - 1)) {
      const Entry& entry = entries_[i];
      if (entry.head == key.head && entry.tail == key.tail &&
          (word.size() <= kMaxShortWord || Spelling(entry.word) == word)) {
        return entry.word;
      }
      if (entry.word == kNoWord) return kNoWord;
    }
  }

 private:
  static constexpr size_t kMaxShortWord = 11;
  static constexpr uint32_t kLongWord = 0xFF;

  struct Entry {
    uint64_t head = 0;
    uint32_t tail = 0;
    WordId word = kNoWord;
  };

  static Key KeyOf(std::string_view word);
  static Key KeyOfLong(std::string_view word);
  size_t Home(Key key) const {
    return BucketOf(MixHash(key.head, key.tail), entries_.size());
  }
  void Place(const Entry& entry);

  LargeVector<Entry> entries_;  // A power of two, at most half full.
  std::string text_;
  std::vector<uint32_t> starts_ = {0};
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_WORD_INDEX_H_
