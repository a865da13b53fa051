#include "tensorflow_addons_like/core/util/lm/ngram/automaton.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/base/section.h"
#include "tensorflow_addons_like/core/util/lm/hashing.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm {
namespace {

using Arc = Automaton::Arc;
using Context = Automaton::Context;

// Numbers distinct values in the order of their arrival.
class ValueTable {
 public:
  // A larger table would cost each query a cache miss.
  static constexpr size_t kMaxSize = 1 << 18;

  const std::vector<uint32_t>& values() const { return values_; }
  bool full() const { return values_.size() >= kMaxSize; }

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

  size_t Home(uint32_t value) const {
    return BucketOf(MixHash(value, 0), entries_.size());
  }
  Entry& EntryFor(uint32_t value) {
    size_t i = Home(value);
    while (entries_[i].value != value && entries_[i].index != kFree)
      i = (i + 1) & (entries_.size() - 1);
    return entries_[i];
  }
  uint32_t Add(uint32_t value) {
    if (4 * values_.size() >= entries_.size()) {
      entries_.assign(2 * entries_.size(), Entry());
      for (uint32_t i = 0; i < values_.size(); ++i)
        EntryFor(values_[i]) = {values_[i], i};
    }
    EntryFor(value) = {value, static_cast<uint32_t>(values_.size())};
    values_.push_back(value);
    return values_.size() - 1;
  }

  // A power of two, at most a quarter full.
  LargeVector<Entry> entries_ = LargeVector<Entry>(16);
  std::vector<uint32_t> values_;
};

// Calls `visit` on each value in turn, for as long as it returns true.
template <typename Visit>
void ForEachValue(Automaton& automaton, Pacer& pacer, Visit visit) {
  for (Context& context : automaton.contexts) {
    if (!visit(context.backoff)) return;
  }
  for (Arc& arc : automaton.arcs) {
    if (!visit(arc.value)) return;
    pacer.Advance();
  }
}

// Replaces values by indices into the table that it returns, if that is worth
// it. Otherwise the table is empty.
std::vector<uint32_t> IndexValues(Automaton& automaton, uint64_t slot_count,
                                  Pacer& pacer) {
  ValueTable table;
  size_t replaced = 0;
  ForEachValue(automaton, pacer, [&](uint32_t& value) {
    value = table.IndexOf(value);
    ++replaced;
    return !table.full();
  });
  const std::vector<uint32_t>& values = table.values();
  const int bits_saved = kFloatBits - BitWidth(values.size() - 1);
  if (!table.full() && slot_count * bits_saved > values.size() * kFloatBits) {
    return values;
  }
  ForEachValue(automaton, pacer, [&](uint32_t& value) {
    value = values[value];
    return --replaced > 0;
  });
  return {};
}

class SlotWriter {
 public:
  SlotWriter(SlotLayout layout, uint64_t slot_count)
      : layout_(layout),
        size_(layout.BytesFor(slot_count)),
        bytes_(AllocateBytes(size_)),
        next_(bytes_.get()) {}

  void Append(uint32_t key, uint32_t value, State state) {
    // In locals, since a store of bytes might alias the members.
    char* next = next_;
    uint64_t pending = pending_;
    int pending_bits = pending_bits_;
    const SlotLayout layout = layout_;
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
    next_ = next;
    pending_ = pending;
    pending_bits_ = pending_bits;
  }

  Bytes Finish() {
    std::fill(next_ + (pending_bits_ > 0), bytes_.get() + size_, 0);
    return Bytes(std::move(bytes_), size_);
  }

 private:
  SlotLayout layout_;
  size_t size_;
  std::shared_ptr<char> bytes_;
  char* next_;
  uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

class Packer {
 public:
  Packer(Automaton automaton, Pacer& pacer)
      : automaton_(std::move(automaton)),
        pacer_(pacer),
        key_bits_(BitWidth(automaton_.counts[0])),
        keys_(key_bits_),
        states_(automaton_.contexts.size()) {}

  NgramModel::Sections Pack() {
    NgramModel::Sections sections;
    sections.shape = NumberStates();
    LinkByState();
    const std::vector<uint32_t> values =
        IndexValues(automaton_, slot_count_, pacer_);
    SectionWriter value_section;
    for (const uint32_t value : values) value_section.Write<uint32_t>(value);
    sections.values = value_section.Finish();

    SlotWriter slots(
        {key_bits_, values.empty() ? kFloatBits : BitWidth(values.size() - 1),
         BitWidth(slot_count_ - 1)},
        slot_count_);
    for (const std::vector<ContextId>& level : automaton_.levels) {
      for (const ContextId id : level) WriteState(id, slots);
    }
    sections.slots = slots.Finish();
    return sections;
  }

 private:
  // A few arcs are searched quickly wherever they lie, so they get no spares.
  uint32_t SlotsFor(ContextId id) const {
    const uint32_t count = automaton_.contexts[id].arc_count;
    if (id == kRootContext || count < 8) return count;
    return std::min(count + count / 4, keys_.max_key());
  }

  // Returns the section that gives the model's shape.
  Bytes NumberStates() {
    std::vector<uint32_t> level_ends;
    for (const std::vector<ContextId>& level : automaton_.levels) {
      for (const ContextId id : level) {
        states_[id] = slot_count_;
        slot_count_ += 1 + SlotsFor(id);
      }
      CheckSlotCount(slot_count_);
      level_ends.push_back(slot_count_);
    }
    SectionWriter shape;
    shape.Write<uint32_t>(level_ends.size());
    shape.Write<uint32_t>(states_[automaton_.start]);
    for (size_t level = 0; level < level_ends.size(); ++level) {
      shape.Write<uint32_t>(automaton_.counts[level]);
      shape.Write<uint32_t>(level_ends[level]);
    }
    return shape.Finish();
  }

  // Replaces the links' context ids. In loops this short, cache misses overlap.
  void LinkByState() {
    for (Context& context : automaton_.contexts)
      context.suffix = states_[context.suffix];
    pacer_.Advance(automaton_.contexts.size());
    for (Arc& arc : automaton_.arcs) arc.next = states_[arc.next];
    pacer_.Advance(automaton_.arcs.size());
    states_ = LargeVector<State>();
  }

  void WriteState(ContextId id, SlotWriter& slots) {
    const Context context = automaton_.contexts[id];
    const uint32_t size = SlotsFor(id);
    const Arc* arcs = automaton_.arcs.data() + context.first_arc;
    slots.Append(size, context.backoff, context.suffix);
    const auto append = [&slots](const Arc& arc) {
      slots.Append(arc.key, arc.value, arc.next);
    };
    if (id == kRootContext) {
      std::vector<Arc> by_word(size);
      for (uint32_t i = 0; i < size; ++i)
        by_word[keys_.WordOf(arcs[i].key)] = arcs[i];
      std::for_each(by_word.begin(), by_word.end(), append);
    } else if (size == context.arc_count) {
      std::for_each(arcs, arcs + size, append);
    } else {
      SpreadArcs(arcs, context.arc_count, size);
      for (const uint32_t i : occupants_) append(arcs[i]);
    }
    pacer_.Advance(1 + size);
  }

  // Puts each arc as near its home as the others allow. A spare slot repeats
  // the arc before it.
  void SpreadArcs(const Arc* arcs, uint32_t count, uint32_t size) {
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

  Automaton automaton_;
  Pacer& pacer_;
  const int key_bits_;
  const KeyScrambler keys_;
  LargeVector<State> states_;  // Of each context.
  uint64_t slot_count_ = 0;
  std::vector<uint32_t> occupants_;  // Which arc takes each slot of a state.
};

}  // namespace

NgramModel::Sections PackAutomaton(Automaton automaton, Pacer& pacer) {
  return Packer(std::move(automaton), pacer).Pack();
}

}  // namespace tfal::lm
