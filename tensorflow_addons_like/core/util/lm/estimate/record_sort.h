// A merge sort of more records than fit in memory.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_RECORD_SORT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_RECORD_SORT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/estimate/spool.h"

namespace tfal::lm {

// A record is some words, by which it is sorted, and then up to two values.
// Records with the same words become one, with the sums of their values.
struct RecordShape {
  int words;
  int values;

  int size() const { return words + values; }
};
using Record = std::array<uint32_t, kMaxOrder + 2>;

// Turns records into sorted runs.
class RecordSorter {
 public:
  // `expected` is a hint of how many records will come.
  RecordSorter(RecordShape shape, std::shared_ptr<Store> store, uint64_t memory,
               uint64_t expected);

  // Room for one more record, to be filled at once.
  uint32_t* Append() {
    if (count_ == capacity_) WriteRun();
    return &records_[count_++ * shape_.size()];
  }
  std::vector<Spool> Finish();

 private:
  const uint32_t* RecordOf(uint64_t entry) const {
    return &records_[size_t{static_cast<uint32_t>(entry)} * shape_.size()];
  }
  void Sort(uint64_t* entries, size_t count, int column);
  void WriteRun();

  const RecordShape shape_;
  const std::shared_ptr<Store> store_;
  const size_t capacity_;
  size_t count_ = 0;
  LargeVector<uint32_t> records_;
  // One of a record's words in the high half, and its index in the low half.
  LargeVector<uint64_t> entries_;
  LargeVector<uint64_t> scratch_;
  std::vector<Spool> runs_;
};

// Reads runs, which must outlive it, as one sorted list.
class RecordMerger {
 public:
  RecordMerger(RecordShape shape, const std::vector<Spool>& runs);

  // False at the end.
  bool Next(Record& record);

 private:
  struct Source {
    Spool::Reader reader;
    Record record;
  };

  void Read(Source& source) const;
  bool Precedes(const Source* a, const Source* b) const;
  void AdvanceFirst();

  const RecordShape shape_;
  std::vector<Source> sources_;
  std::vector<Source*> heap_;  // With the least record first.
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_RECORD_SORT_H_
