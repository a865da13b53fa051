#include "tensorflow_addons_like/core/util/lm/ngram/automaton.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm {
namespace {

using Arc = Automaton::Arc;
using Context = Automaton::Context;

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
// it.
std::optional<ValueTable> IndexValues(Automaton& automaton, uint64_t slot_count,
                                      Pacer& pacer) {
  ValueTable table;
  size_t replaced = 0;
  ForEachValue(automaton, pacer, [&](uint32_t& value) {
    value = table.IndexOf(value);
    ++replaced;
    return !table.full();
  });
  if (table.SavesSpace(slot_count)) return table;
  ForEachValue(automaton, pacer, [&](uint32_t& value) {
    value = table.values()[value];
    return --replaced > 0;
  });
  return {};
}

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
    const std::optional<ValueTable> values =
        IndexValues(automaton_, slot_count_, pacer_);
    if (values) sections.values = values->Encode();

    const SlotLayout layout = {key_bits_,
                               values ? values->index_bits() : kFloatBits,
                               BitWidth(slot_count_ - 1)};
    const size_t size = layout.BytesFor(slot_count_);
    const std::shared_ptr<char> bytes = AllocateBytes(size);
    SlotSection section(layout, slot_count_,
                        [&bytes](uint64_t offset, std::string_view piece) {
                          piece.copy(bytes.get() + offset, piece.size());
                        });
    SlotWriter slots(section, 0);
    for (const std::vector<ContextId>& level : automaton_.levels) {
      for (const ContextId id : level) WriteState(id, slots);
    }
    slots.Finish();
    section.Finish();
    sections.slots = Bytes(bytes, size);
    return sections;
  }

 private:
  // Returns the section that gives the model's shape.
  Bytes NumberStates() {
    std::vector<uint32_t> level_ends;
    for (const std::vector<ContextId>& level : automaton_.levels) {
      for (const ContextId id : level) {
        states_[id] = slot_count_;
        const uint32_t count = automaton_.contexts[id].arc_count;
        slot_count_ +=
            1 + (id == kRootContext ? count : SlotsFor(count, keys_));
      }
      CheckSlotCount(slot_count_);
      level_ends.push_back(slot_count_);
    }
    return EncodeShape(states_[automaton_.start], automaton_.counts,
                       level_ends);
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
    const Arc* arcs = automaton_.arcs.data() + context.first_arc;
    if (id == kRootContext) {
      std::vector<Arc> by_word(context.arc_count);
      for (uint32_t i = 0; i < context.arc_count; ++i)
        by_word[keys_.WordOf(arcs[i].key)] = arcs[i];
      slots.WriteRoot(context.backoff, by_word);
    } else {
      slots.WriteState(context.backoff, context.suffix, arcs,
                       context.arc_count);
    }
    pacer_.Advance(1 + context.arc_count);
  }

  Automaton automaton_;
  Pacer& pacer_;
  const int key_bits_;
  const KeyScrambler keys_;
  LargeVector<State> states_;  // Of each context.
  uint64_t slot_count_ = 0;
};

}  // namespace

NgramModel::Sections PackAutomaton(Automaton automaton, Pacer& pacer) {
  return Packer(std::move(automaton), pacer).Pack();
}

}  // namespace tfal::lm
