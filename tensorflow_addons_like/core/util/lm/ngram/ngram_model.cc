#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::lm {

NgramModel::NgramModel(Sections sections, std::string name,
                       std::string_view prefix)
    : sections_(std::move(sections)),
      name_(std::move(name)),
      vocabulary_(
          SectionReader(sections_.words, name_, Concat(prefix, kWordsTag))),
      keys_(BitWidth(vocabulary_.size())) {
  ReadShape(SectionReader(sections_.shape, name_, Concat(prefix, kShapeTag)));
}

void NgramModel::ReadShape(SectionReader shape) {
  const uint32_t order = shape.Read<uint32_t>();
  if (order < 1 || order > kMaxOrder) {
    shape.Fail(Concat("the order is ", order, ", not 1 to ", kMaxOrder));
  }
  start_state_ = shape.Read<uint32_t>();
  for (uint32_t level = 0; level < order; ++level) {
    counts_.push_back(shape.Read<uint32_t>());
    level_ends_.push_back(shape.Read<uint32_t>());
    if (uint64_t{slot_count_} + counts_.back() > level_ends_.back()) {
      shape.Fail(Concat("the ", level + 1, "-grams do not fit their slots"));
    }
    slot_count_ = level_ends_.back();
  }
  shape.ExpectEnd();
  if (counts_[0] != vocabulary_.size() || level_ends_[0] != counts_[0] + 1) {
    shape.Fail("the unigrams are not the vocabulary's words");
  }
  if (start_state_ >= slot_count_) shape.Fail("there is no such start state");

  const size_t value_bytes = sections_.values.size();
  if (value_bytes % 4 != 0 || value_bytes / 4 > INT32_MAX) {
    shape.Fail("the table of values has a wrong size");
  }
  value_count_ = value_bytes / 4;
  const SlotLayout layout = {
      BitWidth(vocabulary_.size()),
      value_count_ == 0 ? kFloatBits : BitWidth(value_count_ - 1),
      BitWidth(slot_count_ - 1)};
  if (sections_.slots.size() != layout.BytesFor(slot_count_)) {
    shape.Fail("the slots have a wrong size");
  }
  slot_bits_ = layout.slot_bits();
  value_offset_ = layout.key_bits;
  state_offset_ = layout.key_bits + layout.value_bits;
  value_mask_ = UINT32_MAX >> (32 - layout.value_bits);
  state_mask_ = UINT32_MAX >> (32 - layout.state_bits);
}

bool NgramModel::IsIn(const ContainerReader& file) {
  return file.Has(Concat(kModelPrefix, kShapeTag));
}

std::shared_ptr<const NgramModel> NgramModel::Read(const ContainerReader& file,
                                                   std::string_view prefix) {
  const auto contents = [&](std::string_view tag) {
    return file.Contents(Concat(prefix, tag));
  };
  return std::make_shared<const NgramModel>(
      Sections{contents(kShapeTag), contents(kWordsTag), contents(kValuesTag),
               contents(kSlotsTag)},
      file.name(), prefix);
}

void NgramModel::AddSections(ContainerWriter& file,
                             std::string_view prefix) const {
  file.Add(Concat(prefix, kShapeTag), sections_.shape);
  file.Add(Concat(prefix, kWordsTag), sections_.words);
  file.Add(Concat(prefix, kValuesTag), sections_.values);
  file.Add(Concat(prefix, kSlotsTag), sections_.slots);
}

inline uint32_t NgramModel::FindArc(State state, uint32_t key) const {
  const uint32_t size = SlotsAfter(state);
  if (size == 0) return 0;
  uint32_t slot = state + 1 + keys_.Home(key, size);
  uint32_t found = KeyAt(slot);
  if (found < key) {
    while (found < key && slot < state + size) found = KeyAt(++slot);
  } else {
    while (found > key && slot > state + 1) found = KeyAt(--slot);
  }
  return found == key ? slot : 0;
}

void NgramModel::Anticipate(State state, WordId word) const {
  if (word >= vocabulary_.size() || state >= slot_count_) return;
  const uint32_t key = keys_.KeyOf(word);
  Prefetch(1 + word);
  // Most queries end within two contexts.
  for (int step = 0; step < 2 && state != kEmptyState; ++step) {
    Prefetch(state + keys_.Home(key, SlotsAfter(state)));
    state = StateAt(state);
  }
}

Transition NgramModel::Score(State state, WordId word) const {
  if (word >= vocabulary_.size()) word = kUnknownWord;
  if (state >= slot_count_) state = kEmptyState;
  const uint32_t key = keys_.KeyOf(word);
  // Whatever may be needed is fetched early, so that cache misses overlap.
  uint32_t arc = 1 + word;
  Prefetch(arc);
  float backoff = 0;
  State next = kEmptyState;
  // Counting the steps ends a crafted file's cycle of back-offs.
  for (int steps = order(); state != kEmptyState && --steps > 0;) {
    const State shorter = StateAt(state);
    Prefetch(shorter);
    if (const uint32_t found = FindArc(state, key)) {
      if (next == kEmptyState) next = StateAt(found);
      Prefetch(next);
      if (!std::isnan(ValueAt(found))) {
        arc = found;
        break;
      }
    }
    backoff += ValueAt(state);
    state = shorter;
  }
  if (next == kEmptyState) next = StateAt(arc);
  return {ToNaturalLog(backoff + ValueAt(arc)), next};
}

float NgramModel::Advance(const Cell* history, WordId word, Cell* next) const {
  const Transition transition = Score(*history, word);
  *next = transition.next;
  return transition.score;
}

// Goes depth first through the contexts, to the n-grams of one length.
class NgramModel::Walk {
 public:
  Walk(const NgramModel& model, int length,
       const std::function<void(const Ngram&)>& visit)
      : model_(model),
        length_(length),
        visit_(visit),
        slots_left_(model.level_ends_[length - 1]),
        ngrams_left_(model.counts_[length - 1]) {}

  void Run() {
    Descend(kEmptyState, 0);
    Check(ngrams_left_ == 0);
  }

 private:
  void Check(bool condition) const {
    if (condition) return;
    throw FormatError(
        Concat(model_.name_, ": the model's ", length_, "-grams are damaged"));
  }

  void Descend(State state, int level) {
    for (const auto& [word, slot] : SortedArcs(state, level)) {
      words_[level] = word;
      // An arc leads a level up if its n-gram is a context, else to a suffix.
      const State next = model_.StateAt(slot);
      const bool is_context = next >= model_.level_ends_[level];
      if (level + 1 < length_) {
        if (is_context) Descend(next, level + 1);
      } else if (const float value = model_.ValueAt(slot); !std::isnan(value)) {
        const float backoff = is_context ? model_.ValueAt(next) : 0;
        Check(ngrams_left_-- > 0 && std::isfinite(value + backoff));
        visit_({words_, value, backoff});
      }
    }
  }

  // Pairs of word and slot.
  const std::vector<std::pair<WordId, uint32_t>>& SortedArcs(State state,
                                                             int level) {
    const uint32_t size = model_.SlotsAfter(state);
    // No slot is met twice, unless a crafted file shares its contexts.
    Check(size < slots_left_);
    slots_left_ -= size + 1;
    auto& arcs = arcs_[level];
    arcs.clear();
    for (uint32_t slot = state + 1; slot <= state + size; ++slot) {
      const WordId word = model_.keys_.WordOf(model_.KeyAt(slot));
      Check(word < model_.vocabulary_size());
      if (arcs.empty() || arcs.back().first != word)
        arcs.emplace_back(word, slot);
    }
    std::sort(arcs.begin(), arcs.end());
    return arcs;
  }

  const NgramModel& model_;
  const int length_;
  const std::function<void(const Ngram&)>& visit_;
  uint32_t slots_left_;
  uint32_t ngrams_left_;
  WordId words_[kMaxOrder] = {};
  std::vector<std::pair<WordId, uint32_t>> arcs_[kMaxOrder];
};

void NgramModel::ForEachNgram(
    int length, const std::function<void(const Ngram&)>& visit) const {
  if (length < 1 || length > order()) {
    throw InvalidArgument(Concat("the model has no ", length, "-grams"));
  }
  Walk(*this, length, visit).Run();
}

}  // namespace tfal::lm
