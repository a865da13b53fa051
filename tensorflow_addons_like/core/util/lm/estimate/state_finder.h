#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_STATE_FINDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_STATE_FINDER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/estimate/estimate.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm {

// Finds the states that the n-grams of one length lead to, without a search.
//
// States are stored in the order of the tree: by last word, and then by the
// rest read backwards. N-grams are met in the order of that rest. So the
// n-grams that end in one word are met in the order of their states, and a
// cursor for each word is enough. "a boat" comes before "the boat" in both.
class StateFinder {
 public:
  StateFinder() = default;
  // `length` is from 1 to the order less one.
  StateFinder(const Estimate& estimate, int length, const KeyScrambler& keys,
              Pacer& pacer);

  // Positions count from the first state of this length.
  uint64_t slot_count() const { return shard_starts_.back(); }
  uint64_t ShardStart(size_t shard) const { return shard_starts_[shard]; }

  // The position of the shard's next n-gram that ends in `word`, or kNoState if
  // no longer n-gram starts with it. Unigrams belong to shard 0. Each shard may
  // have its own thread.
  static constexpr uint32_t kNoState = UINT32_MAX;
  uint32_t Next(size_t shard, WordId word);

 private:
  struct Cursor {
    uint64_t bit;
    uint32_t position;
    uint32_t left;  // How many contexts it has yet to pass.
  };

  void CountContexts(const Estimate& estimate, int length, Pacer& pacer);
  void AppendSize(uint32_t size);

  // For each context, a 0 for each of its arcs' slots, and then a 1. That is
  // about one bit for each slot of the model.
  LargeVector<uint64_t> sizes_;
  uint64_t bit_count_ = 0;
  std::vector<LargeVector<Cursor>> cursors_;  // For each shard and word.
  std::vector<uint64_t> shard_starts_;        // And the last one's end.
};

inline uint32_t StateFinder::Next(size_t shard, WordId word) {
  Cursor& cursor = cursors_[shard][word];
  if (cursor.left == 0) return kNoState;
  --cursor.left;
  uint64_t bit = cursor.bit;
  while (sizes_[bit / 64] >> bit % 64 == 0) bit = (bit | 63) + 1;
  bit += __builtin_ctzll(sizes_[bit / 64] >> bit % 64);
  const uint32_t size = bit - cursor.bit;
  cursor.bit = bit + 1;
  if (size == 0) return kNoState;
  cursor.position += 1 + size;
  return cursor.position - 1 - size;
}

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_STATE_FINDER_H_
