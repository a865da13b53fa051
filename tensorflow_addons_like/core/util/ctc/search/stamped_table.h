#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_STAMPED_TABLE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_STAMPED_TABLE_H_

#include <cstdint>
#include <vector>

namespace tfal::ctc {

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

  // The index that `key` has. If it has none: `index`, which it keeps if `add`.
  uint32_t& FindOrAdd(uint64_t key, uint32_t index, bool add = true) {
    for (size_t at = key * 0x9e3779b97f4a7c15 >> shift_;;
         at = (at + 1) & mask()) {
      Bucket& bucket = buckets_[at];
      if (bucket.stamp != stamp_) {
        // Stamp 0 is never current, so this needs no branch on `add`.
        bucket = {key, stamp_ * add, index};
        return bucket.index;
      }
      if (bucket.key == key) return bucket.index;
    }
  }

 private:
  struct Bucket {
    uint64_t key;
    uint32_t stamp;
    uint32_t index;
  };

  size_t mask() const { return ~uint64_t{0} >> shift_; }

  std::vector<Bucket> buckets_;
  uint32_t stamp_ = 0;
  int shift_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_STAMPED_TABLE_H_
