// Writing what slot_layout.h describes, from any number of threads.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_WRITER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_WRITER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/hashing.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm {

// The fields of a head or of an arc.
struct Slot {
  uint32_t key;
  uint32_t value;
  State next;
};

// How many slots follow the head of a state other than the empty context. A few
// arcs are searched quickly wherever they lie, so they get no spares.
inline uint32_t SlotsFor(uint32_t arc_count, const KeyScrambler& keys) {
  if (arc_count < 8) return arc_count;
  return std::min(arc_count + arc_count / 4, keys.max_key());
}

// Throws InvalidArgument if a model cannot have `count` slots.
void CheckSlotCount(uint64_t count);

// `counts` has the n-grams of each length from 1, and `level_ends` the slots at
// which the contexts of each length from 0 end.
Bytes EncodeShape(State start, const std::vector<uint32_t>& counts,
                  const std::vector<uint32_t>& level_ends);

// Numbers distinct values in the order of their arrival.
class ValueTable {
 public:
  const std::vector<uint32_t>& values() const { return values_; }
  // A larger table would cost each query a cache miss.
  bool full() const { return values_.size() >= 1 << 18; }
  // Whether indices and this table are smaller than floats in the slots.
  bool SavesSpace(uint64_t slot_count) const;
  int index_bits() const { return BitWidth(values_.size() - 1); }
  Bytes Encode() const;

  // Changes nothing if the value is there, so threads may then share the table.
  uint32_t IndexOf(uint32_t value) {
    const uint32_t index = EntryFor(value).index;
    return index != kFree ? index : Add(value);
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Entry {
    uint32_t value = 0;
    uint32_t index = kFree;
  };

  Entry& EntryFor(uint32_t value) {
    size_t i = BucketOf(MixHash(value, 0), entries_.size());
    while (entries_[i].value != value && entries_[i].index != kFree)
      i = (i + 1) & (entries_.size() - 1);
    return entries_[i];
  }
  uint32_t Add(uint32_t value);

  // A power of two, at most a quarter full.
  LargeVector<Entry> entries_ = LargeVector<Entry>(16);
  std::vector<uint32_t> values_;
};

// The section of slots, which writers fill in any order.
class SlotSection {
 public:
  // Takes bytes and their offset, on the writer's thread. Ranges never overlap.
  using Sink = std::function<void(uint64_t, std::string_view)>;

  SlotSection(SlotLayout layout, uint64_t slot_count, Sink sink)
      : layout_(layout), slot_count_(slot_count), sink_(std::move(sink)) {}

  // Call once all writers have finished.
  void Finish();

 private:
  friend class SlotWriter;

  void AddToEdge(uint64_t offset, char bits);

  const SlotLayout layout_;
  const uint64_t slot_count_;
  const Sink sink_;
  std::mutex mutex_;
  // Each writer's first and last byte, which its neighbours may have bits in.
  std::map<uint64_t, char> edges_;
};

// Writes consecutive states.
class SlotWriter {
 public:
  SlotWriter(SlotSection& section, uint64_t first_slot);

  // Of the next state.
  State position() const { return position_; }
  // The empty context. `arcs` are in the order of their words.
  void WriteRoot(uint32_t backoff, const std::vector<Slot>& arcs);
  // `arcs` are sorted by key.
  void WriteState(uint32_t backoff, State suffix, const Slot* arcs,
                  uint32_t count);
  void Finish();

 private:
  void Append(const Slot& slot);
  void Flush();
  void SpreadArcs(const Slot* arcs, uint32_t count, uint32_t size);

  SlotSection& section_;
  const SlotLayout layout_;
  const KeyScrambler keys_;
  State position_;
  const uint64_t first_offset_;
  uint64_t offset_;  // Of the buffer, in the section.
  LargeVector<char> buffer_;
  size_t used_ = 0;
  uint64_t pending_ = 0;
  int pending_bits_;
  std::vector<uint32_t> occupants_;  // Which arc takes each slot of a state.
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_WRITER_H_
