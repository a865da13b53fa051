#include "tensorflow_addons_like/core/util/lm/estimate/compile.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/atomic_file.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/temporary_file.h"
#include "tensorflow_addons_like/core/util/lm/estimate/state_finder.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_writer.h"

namespace tfal::lm {
namespace {

using Context = Estimate::Context;

// Knows every state's position from the start, so that each shard can write its
// part of each level on its own.
class Compiler {
 public:
  Compiler(const Estimate& estimate, const Workers& workers)
      : estimate_(estimate),
        workers_(workers),
        order_(estimate.order()),
        key_bits_(BitWidth(estimate.counts()[0])),
        keys_(key_bits_),
        finders_(order_) {
    PlaceStates();
    ChooseValues();
    for (const Estimate::Arc& arc : estimate.root().arcs) {
      unigrams_.push_back(SlotOf(arc, NextState(1, 0, arc.word, 0)));
    }
  }

  size_t slot_bytes() const { return layout().BytesFor(level_ends_.back()); }

  // All but the slots.
  NgramModel::Sections SmallSections() const {
    const std::vector<uint64_t>& counts = estimate_.counts();
    return {EncodeShape(unigrams_[kSentenceStart].next,
                        {counts.begin(), counts.end()}, level_ends_),
            estimate_.words(), values_ ? values_->Encode() : Bytes(), Bytes()};
  }

  // Call once.
  void WriteSlots(SlotSection::Sink sink) {
    SlotSection section(layout(), level_ends_.back(), std::move(sink));
    SlotWriter root(section, 0);
    root.WriteRoot(ValueOf(1), unigrams_);
    root.Finish();
    RunStage(workers_, "Compiling", estimate_.CountUpTo(order_),
             estimate_.shards().size(), [&](size_t shard, Pacer& pacer) {
               WriteShard(shard, section, pacer);
             });
    section.Finish();
  }

  void WriteSlots(TemporaryFile& file) {
    WriteSlots([&file](uint64_t offset, std::string_view bytes) {
      file.Write(offset, bytes);
    });
  }

 private:
  SlotLayout layout() const {
    return {key_bits_, values_ ? values_->index_bits() : kFloatBits,
            BitWidth(level_ends_.back() - 1)};
  }

  void PlaceStates() {
    RunStage(workers_, "Indexing", 2 * estimate_.CountUpTo(order_ - 1),
             order_ - 1, [&](size_t item, Pacer& pacer) {
               const int length = order_ - 1 - item;  // The largest first.
               finders_[length] = StateFinder(estimate_, length, keys_, pacer);
             });
    uint64_t end = 1 + estimate_.counts()[0];
    for (int length = 0; length < order_; ++length) {
      if (length > 0) end += finders_[length].slot_count();
      CheckSlotCount(end);
      level_ends_.push_back(end);
    }
  }

  // A large model soon fills the table, which ends the walk.
  void ChooseValues() {
    ValueTable table;
    const auto add = [&table](const Context& context) {
      table.IndexOf(BitsOf(context.length > 0 ? Log10(context.backoff) : 0));
      for (const Estimate::Arc& arc : context.arcs) {
        if (table.full()) break;
        table.IndexOf(BitsOf(Log10(arc.probability)));
      }
      return !table.full();
    };
    add(estimate_.root());
    RunStage(workers_, "Collecting values", estimate_.CountUpTo(order_), 1,
             [&](size_t, Pacer& pacer) {
               for (size_t i = 0; i < estimate_.shards().size(); ++i) {
                 if (!table.full()) estimate_.Walk(i, order_, pacer, add);
               }
             });
    if (table.SavesSpace(level_ends_.back())) values_ = std::move(table);
  }

  uint32_t ValueOf(double probability) {
    const uint32_t bits = BitsOf(Log10(probability));
    return values_ ? values_->IndexOf(bits) : bits;
  }

  Slot SlotOf(const Estimate::Arc& arc, State next) {
    return {keys_.KeyOf(arc.word), ValueOf(arc.probability), next};
  }

  // An n-gram that is no state leads where it would without its first word.
  State NextState(int length, size_t shard, WordId word, State shorter) {
    if (length == order_) return shorter;
    const uint32_t position = finders_[length].Next(shard, word);
    if (position == StateFinder::kNoState) return shorter;
    return level_ends_[length - 1] + position;
  }

  void WriteShard(size_t shard, SlotSection& section, Pacer& pacer) {
    // For each length from 1, with the state that was written last.
    struct Output {
      SlotWriter writer;
      State state;
      std::vector<Slot> arcs;  // In the order of their words.
    };
    std::vector<Output> outputs;
    for (int length = 1; length < order_; ++length) {
      const uint64_t start =
          level_ends_[length - 1] + finders_[length].ShardStart(shard);
      outputs.push_back({SlotWriter(section, start), 0, {}});
    }
    std::vector<Slot> sorted;
    estimate_.Walk(shard, order_, pacer, [&](const Context& context) {
      Output& output = outputs[context.length - 1];
      const Output* parent = context.length > 1 ? &output - 1 : nullptr;
      const std::vector<Slot>& shorter = parent ? parent->arcs : unigrams_;
      output.arcs.clear();
      for (const Estimate::Arc& arc : context.arcs) {
        output.arcs.push_back(
            SlotOf(arc, NextState(context.length + 1, shard, arc.word,
                                  shorter[arc.shorter].next)));
      }
      sorted = output.arcs;
      std::sort(sorted.begin(), sorted.end(),
                [](const Slot& a, const Slot& b) { return a.key < b.key; });
      output.state = output.writer.position();
      output.writer.WriteState(ValueOf(context.backoff),
                               parent ? parent->state : 0, sorted.data(),
                               sorted.size());
      return true;
    });
    for (Output& output : outputs) output.writer.Finish();
  }

  const Estimate& estimate_;
  const Workers& workers_;
  const int order_;
  const int key_bits_;
  const KeyScrambler keys_;
  std::vector<StateFinder> finders_;  // For each length. The first is unused.
  std::vector<uint32_t> level_ends_;
  std::optional<ValueTable> values_;  // Without it, slots hold floats.
  std::vector<Slot> unigrams_;
};

}  // namespace

bool FitsInMemory(const Estimate& estimate) {
  // An arc of about 10 bytes, and for most n-grams a head.
  constexpr uint64_t kBytesPerNgram = 18;
  return estimate.CountUpTo(estimate.order()) * kBytesPerNgram <=
         estimate.workspace()->share();
}

std::shared_ptr<const NgramModel> Compile(const Estimate& estimate,
                                          const Workers& workers) {
  Compiler compiler(estimate, workers);
  NgramModel::Sections sections = compiler.SmallSections();
  const size_t size = compiler.slot_bytes();
  if (FitsInMemory(estimate)) {
    const std::shared_ptr<char> slots = AllocateBytes(size);
    compiler.WriteSlots([&slots](uint64_t offset, std::string_view bytes) {
      bytes.copy(slots.get() + offset, bytes.size());
    });
    sections.slots = Bytes(slots, size);
  } else {
    TemporaryFile file(estimate.workspace()->folder());
    compiler.WriteSlots(file);
    sections.slots = file.Map(size);
  }
  return std::make_shared<const NgramModel>(std::move(sections), "the model");
}

void SaveCompiled(const Estimate& estimate, const std::string& path,
                  const Workers& workers) {
  AtomicFile output(path);  // First, so that a bad path costs no time.
  TemporaryFile slots(estimate.workspace()->folder());
  Compiler compiler(estimate, workers);
  compiler.WriteSlots(slots);

  const NgramModel::Sections sections = compiler.SmallSections();
  ContainerWriter file;
  file.Add(Concat(kModelPrefix, kShapeTag), sections.shape);
  file.Add(Concat(kModelPrefix, kWordsTag), sections.words);
  file.Add(Concat(kModelPrefix, kValuesTag), sections.values);
  file.Add(Concat(kModelPrefix, kSlotsTag), compiler.slot_bytes(),
           [&slots](uint64_t offset, size_t size, char* target) {
             slots.Read(offset, size, target);
           });
  constexpr size_t kBytesPerStep = 32;
  RunStage(workers, "Saving", file.size() / kBytesPerStep, 1,
           [&](size_t, Pacer& pacer) {
             file.WriteTo([&](std::string_view piece) {
               output.Write(piece);
               for (size_t i = 0; i < piece.size(); i += kBytesPerStep << 10) {
                 pacer.Advance(1 << 10);
               }
             });
           });
  output.Commit();
}

}  // namespace tfal::lm
