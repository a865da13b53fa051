#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_STAMPED_TABLE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_STAMPED_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tfal {

// A hash table from hashes to indices that is emptied in one step: a bucket
// counts only if it has the current stamp.
class StampedTable {
 public:
  // Empties the table, and makes room for this many keys.
  void Reset(uint32_t keys) {
    shift_ = __builtin_clzll(4 * uint64_t{keys} + 63);
    if (mask() >= buckets_.size()) buckets_.resize(mask() + 1);
    if (++stamp_ != 0) return;
    buckets_.assign(buckets_.size(), {});
    stamp_ = 1;
  }

  // The index that `key` has. If it has none: `index`, from now on.
  uint32_t& FindOrAdd(uint64_t key, uint32_t index) {
    for (size_t at = Home(key);; at = (at + 1) & mask()) {
      Bucket& bucket = buckets_[at];
      if (bucket.stamp != stamp_) {
        bucket = {key, stamp_, index};
        return bucket.index;
      }
      if (bucket.key == key) return bucket.index;
    }
  }
  uint32_t Find(uint64_t key, uint32_t otherwise) const {
    for (size_t at = Home(key); buckets_[at].stamp == stamp_;
         at = (at + 1) & mask()) {
      if (buckets_[at].key == key) return buckets_[at].index;
    }
    return otherwise;
  }

 private:
  struct Bucket {
    uint64_t key;
    uint32_t stamp;
    uint32_t index;
  };

  size_t Home(uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> shift_; }
  size_t mask() const { return ~uint64_t{0} >> shift_; }

  std::vector<Bucket> buckets_;
  uint32_t stamp_ = 0;
  int shift_ = 0;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_STAMPED_TABLE_H_
