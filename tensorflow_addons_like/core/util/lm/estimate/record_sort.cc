#include "tensorflow_addons_like/core/util/lm/estimate/record_sort.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tfal::lm {
namespace {

// Sorting a run cannot be interrupted, and this many take a quarter second.
constexpr uint64_t kMaxRunRecords = 1 << 21;

// How many words two records have in common at their start.
int SharedWords(const uint32_t* a, const uint32_t* b, int words) {
  return std::mismatch(a, a + words, b).first - a;
}

// By the high halves, none of which has a bit outside `used_bits`.
void RadixSort(uint64_t* entries, size_t count, uint64_t used_bits,
               uint64_t* scratch) {
  const int bits = 32 - __builtin_clzll(used_bits | uint64_t{1} << 32);
  const int most_bits = count < 2048 ? 8 : 11;
  const int passes = (bits + most_bits - 1) / most_bits;
  const int digit_bits = (bits + passes - 1) / passes;
  const uint32_t mask = (1 << digit_bits) - 1;
  uint64_t* from = entries;
  for (int shift = 32; shift < 32 + bits; shift += digit_bits) {
    uint32_t starts[(1 << 11) + 1];
    std::fill_n(starts, mask + 2, 0);
    for (size_t i = 0; i < count; ++i) ++starts[(from[i] >> shift & mask) + 1];
    std::partial_sum(starts, starts + mask + 1, starts);
    for (size_t i = 0; i < count; ++i) {
      scratch[starts[from[i] >> shift & mask]++] = from[i];
    }
    std::swap(from, scratch);
  }
  if (from != entries) std::copy_n(from, count, entries);
}

}  // namespace

RecordSorter::RecordSorter(RecordShape shape, std::shared_ptr<Store> store,
                           uint64_t memory, uint64_t expected)
    : shape_(shape),
      store_(std::move(store)),
      capacity_(std::clamp<uint64_t>(
          std::min(expected, memory / (4 * shape.size() + 16)), 4,
          kMaxRunRecords)),
      records_(capacity_ * shape.size()),
      entries_(capacity_),
      scratch_(capacity_) {}

// The records agree in all words before `column`.
void RecordSorter::Sort(uint64_t* entries, size_t count, int column) {
  constexpr size_t kFew = 48;
  uint64_t used_bits = 0;
  for (size_t i = 0; i < count; ++i) {
    entries[i] = uint64_t{RecordOf(entries[i])[column]} << 32 |
                 static_cast<uint32_t>(entries[i]);
    used_bits |= entries[i];
  }
  if (count <= kFew) {
    std::sort(entries, entries + count);
  } else {
    RadixSort(entries, count, used_bits, scratch_.data());
  }
  if (column + 1 == shape_.words) return;
  for (size_t first = 0, end; first < count; first = end) {
    end = first + 1;
    while (end < count && (entries[end] ^ entries[first]) >> 32 == 0) ++end;
    if (end - first > 1) Sort(entries + first, end - first, column + 1);
  }
}

// A run has for each record the number of words that it shares with the one
// before, and then the rest.
void RecordSorter::WriteRun() {
  constexpr size_t kLookAhead = 16;
  std::iota(entries_.begin(), entries_.begin() + count_, 0);
  Sort(entries_.data(), count_, 0);
  Spool& run = runs_.emplace_back(store_);
  const int words = shape_.words;
  int shared = 0;
  for (size_t i = 0; i < count_;) {
    const uint32_t* record = RecordOf(entries_[i]);
    run.Put(shared);
    for (int k = shared; k < words; ++k) run.Put(record[k]);
    uint32_t sums[2] = {};
    do {
      const uint32_t* values = RecordOf(entries_[i]) + words;
      for (int k = 0; k < shape_.values; ++k) sums[k] += values[k];
      if (++i == count_) break;
      __builtin_prefetch(
          RecordOf(entries_[std::min(i + kLookAhead, count_ - 1)]));
      shared = SharedWords(record, RecordOf(entries_[i]), words);
    } while (shared == words);
    for (int k = 0; k < shape_.values; ++k) run.Put(sums[k]);
  }
  run.Close();
  count_ = 0;
}

std::vector<Spool> RecordSorter::Finish() {
  if (count_ > 0) WriteRun();
  return std::move(runs_);
}

RecordMerger::RecordMerger(RecordShape shape, const std::vector<Spool>& runs)
    : shape_(shape) {
  sources_.reserve(runs.size());
  for (const Spool& run : runs) {
    heap_.push_back(&sources_.emplace_back(Source{Spool::Reader(run), {}}));
    Read(sources_.back());
  }
  std::sort(
      heap_.begin(), heap_.end(),
      [this](const Source* a, const Source* b) { return Precedes(a, b); });
}

inline void RecordMerger::Read(Source& source) const {
  const int size = shape_.size();
  for (int k = source.reader.Get(); k < size; ++k) {
    source.record[k] = source.reader.Get();
  }
}

inline bool RecordMerger::Precedes(const Source* a, const Source* b) const {
  const int k = SharedWords(&a->record[0], &b->record[0], shape_.words - 1);
  return a->record[k] < b->record[k];
}

void RecordMerger::AdvanceFirst() {
  Source* source = heap_[0];
  if (source->reader.done()) {
    source = heap_.back();
    heap_.pop_back();
    if (heap_.empty()) return;
  } else {
    Read(*source);
  }
  size_t hole = 0;
  for (size_t child; (child = 2 * hole + 1) < heap_.size(); hole = child) {
    child +=
        child + 1 < heap_.size() && Precedes(heap_[child + 1], heap_[child]);
    if (!Precedes(heap_[child], source)) break;
    heap_[hole] = heap_[child];
  }
  heap_[hole] = source;
}

bool RecordMerger::Next(Record& record) {
  if (heap_.empty()) return false;
  const int words = shape_.words;
  record = heap_[0]->record;
  for (AdvanceFirst(); !heap_.empty(); AdvanceFirst()) {
    const Record& next = heap_[0]->record;
    if (SharedWords(&record[0], &next[0], words) < words) break;
    for (int k = words; k < shape_.size(); ++k) record[k] += next[k];
  }
  return true;
}

}  // namespace tfal::lm
