#include "tensorflow_addons_like/core/util/lm/ngram/slot_writer.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/base/section.h"

namespace tfal::lm {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
// A slot, and the overhang of its last 8-byte store.
constexpr size_t kSlotRoom = 24;

}  // namespace

void CheckSlotCount(uint64_t count) {
  if (count >= UINT32_MAX) {
    throw InvalidArgument(
        "the model is past the limit of 2^32 slots, or about 2 billion "
        "n-grams; prune it");
  }
}

Bytes EncodeShape(State start, const std::vector<uint32_t>& counts,
                  const std::vector<uint32_t>& level_ends) {
  SectionWriter shape;
  shape.Write<uint32_t>(level_ends.size());
  shape.Write<uint32_t>(start);
  for (size_t level = 0; level < level_ends.size(); ++level) {
    shape.Write<uint32_t>(counts[level]);
    shape.Write<uint32_t>(level_ends[level]);
  }
  return shape.Finish();
}

bool ValueTable::SavesSpace(uint64_t slot_count) const {
  return !full() &&
         slot_count * (kFloatBits - index_bits()) > values_.size() * kFloatBits;
}

Bytes ValueTable::Encode() const {
  SectionWriter section;
  for (const uint32_t value : values_) section.Write<uint32_t>(value);
  return section.Finish();
}

uint32_t ValueTable::Add(uint32_t value) {
  if (4 * values_.size() >= entries_.size()) {
    entries_.assign(2 * entries_.size(), Entry());
    for (uint32_t i = 0; i < values_.size(); ++i)
      EntryFor(values_[i]) = {values_[i], i};
  }
  EntryFor(value) = {value, static_cast<uint32_t>(values_.size())};
  values_.push_back(value);
  return values_.size() - 1;
}

void SlotSection::AddToEdge(uint64_t offset, char bits) {
  const std::lock_guard lock(mutex_);
  edges_[offset] |= bits;
}

void SlotSection::Finish() {
  // The padding.
  for (uint64_t offset = slot_count_ * layout_.slot_bits() / 8;
       offset < layout_.BytesFor(slot_count_); ++offset) {
    AddToEdge(offset, 0);
  }
  for (const auto& [offset, byte] : edges_) sink_(offset, {&byte, 1});
}

SlotWriter::SlotWriter(SlotSection& section, uint64_t first_slot)
    : section_(section),
      layout_(section.layout_),
      keys_(layout_.key_bits),
      position_(first_slot),
      first_offset_(first_slot * layout_.slot_bits() / 8),
      offset_(first_offset_),
      buffer_(kBufferBytes + kSlotRoom),
      pending_bits_(first_slot * layout_.slot_bits() % 8) {}

inline void SlotWriter::Append(const Slot& slot) {
  // In locals, since a store of bytes might alias the members.
  char* const start = buffer_.data();
  char* next = start + used_;
  uint64_t pending = pending_;
  int pending_bits = pending_bits_;
  const SlotLayout layout = layout_;
  const auto [key, value, state] = slot;
  const auto append = [&](uint64_t field, int bits) {
    pending |= field << pending_bits;
    pending_bits += bits;
    StoreLittleEndian(pending, next);
    next += pending_bits >> 3;
    pending >>= pending_bits & ~7;
    pending_bits &= 7;
  };
  append(key, layout.key_bits);
  append(value, layout.value_bits);
  append(state, layout.state_bits);
  used_ = next - start;
  pending_ = pending;
  pending_bits_ = pending_bits;
  if (used_ >= kBufferBytes) Flush();
}

void SlotWriter::Flush() {
  if (used_ == 0) return;
  const size_t skipped = offset_ == first_offset_;
  if (skipped > 0) section_.AddToEdge(offset_, buffer_[0]);
  section_.sink_(offset_ + skipped, {&buffer_[skipped], used_ - skipped});
  offset_ += std::exchange(used_, 0);
}

void SlotWriter::Finish() {
  Flush();
  section_.AddToEdge(offset_, static_cast<char>(pending_));
}

void SlotWriter::WriteRoot(uint32_t backoff, const std::vector<Slot>& arcs) {
  Append({static_cast<uint32_t>(arcs.size()), backoff, 0});
  for (const Slot& arc : arcs) Append(arc);
  position_ += 1 + arcs.size();
}

void SlotWriter::WriteState(uint32_t backoff, State suffix, const Slot* arcs,
                            uint32_t count) {
  const uint32_t size = SlotsFor(count, keys_);
  Append({size, backoff, suffix});
  if (size == count) {
    for (uint32_t i = 0; i < count; ++i) Append(arcs[i]);
  } else {
    SpreadArcs(arcs, count, size);
    for (const uint32_t i : occupants_) Append(arcs[i]);
  }
  position_ += 1 + size;
}

// Puts each arc as near its home as the others allow. A spare slot repeats the
// arc before it.
void SlotWriter::SpreadArcs(const Slot* arcs, uint32_t count, uint32_t size) {
  occupants_.assign(size, 0);
  uint32_t position = 0;
  for (uint32_t i = 1; i < count; ++i) {
    position = std::clamp(keys_.Home(arcs[i].key, size), position + 1,
                          size - (count - i));
    occupants_[position] = i;
  }
  uint32_t last = 0;
  for (uint32_t& occupant : occupants_)
    occupant = last = std::max(last, occupant);
}

}  // namespace tfal::lm
