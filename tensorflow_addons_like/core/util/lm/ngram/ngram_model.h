#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_MODEL_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"
#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"

namespace tfal::lm {

// A back-off n-gram model, used in place from its sections, which it keeps
// alive. Whatever they hold, and whatever state or word it is given, a query
// stays within them, ends, and gives a finite score.
class NgramModel final : public Model {
 public:
  struct Sections {
    Bytes shape;
    Bytes words;
    Bytes values;
    Bytes slots;
  };

  // As an ARPA file lists it, in base-10 logs.
  struct Ngram {
    const WordId* words;
    float log_probability;
    float backoff;
  };

  // `name` stands for the sections' file in messages, and `prefix` for the
  // start of their tags. Throws FormatError.
  NgramModel(Sections sections, std::string name,
             std::string_view prefix = kModelPrefix);

  static bool IsIn(const ContainerReader& file);
  // Throws FormatError.
  static std::shared_ptr<const NgramModel> Read(
      const ContainerReader& file, std::string_view prefix = kModelPrefix);
  void AddSections(ContainerWriter& file,
                   std::string_view prefix) const override;

  const std::vector<uint64_t>& counts() const override { return counts_; }
  WordId vocabulary_size() const override { return vocabulary_.size(); }
  std::string_view Spelling(WordId word) const override {
    return vocabulary_.Spelling(word);
  }
  WordId Find(std::string_view word) const override {
    return vocabulary_.Find(word);
  }

  const Vocabulary& vocabulary() const { return vocabulary_; }

  // The history that is just <s>.
  State start_state() const { return start_state_; }
  // No history at all, which gives unigram scores.
  State empty_state() const { return kEmptyState; }
  Transition Score(State state, WordId word) const;
  // A hint that this Score will soon be asked for.
  void Anticipate(State state, WordId word) const;

  // The same, with the state as a history's one cell.
  float UnigramScore(WordId word) const override {
    return Score(kEmptyState, word).score;
  }
  int history_cells() const override { return 1; }
  void Start(Cell* history) const override { *history = start_state_; }
  float Advance(const Cell* history, WordId word, Cell* next) const override;
  void Anticipate(const Cell* history, WordId word) const override {
    Anticipate(*history, word);
  }

  // Visits the n-grams of `length` words, sorted by their ids. Throws
  // FormatError if the slots contradict the model's shape.
  void ForEachNgram(int length,
                    const std::function<void(const Ngram&)>& visit) const;

 private:
  static constexpr State kEmptyState = 0;
  class Walk;

  void ReadShape(SectionReader shape);

  uint32_t Field(uint64_t slot, int offset, uint32_t mask) const {
    const uint64_t bit = slot * slot_bits_ + offset;
    return LoadLittleEndian<uint64_t>(sections_.slots.data() + bit / 8) >>
               bit % 8 &
           mask;
  }
  uint32_t KeyAt(uint64_t slot) const {
    return Field(slot, 0, keys_.max_key());
  }
  State StateAt(uint64_t slot) const {
    const State state = Field(slot, state_offset_, state_mask_);
    return state < slot_count_ ? state : kEmptyState;
  }
  // NaN for an arc that only leads to a longer n-gram's context.
  float ValueAt(uint64_t slot) const {
    const uint32_t value = Field(slot, value_offset_, value_mask_);
    if (value_count_ == 0) return FloatOf(value);
    const size_t index = std::min(value, value_count_ - 1);
    return LoadLittleEndian<float>(sections_.values.data() + 4 * index);
  }
  uint32_t SlotsAfter(State state) const {
    return std::min(KeyAt(state), slot_count_ - 1 - state);
  }
  [[gnu::always_inline]] void Prefetch(uint64_t slot) const {
    __builtin_prefetch(sections_.slots.data() + slot * slot_bits_ / 8);
  }
  // The slot of the arc, or 0.
  uint32_t FindArc(State state, uint32_t key) const;

  Sections sections_;
  std::string name_;
  Vocabulary vocabulary_;
  KeyScrambler keys_;
  int slot_bits_ = 0;
  int value_offset_ = 0;
  int state_offset_ = 0;
  uint32_t value_mask_ = 0;
  uint32_t state_mask_ = 0;
  uint32_t value_count_ = 0;  // 0 if slots hold floats.
  uint32_t slot_count_ = 0;
  State start_state_ = kEmptyState;
  std::vector<uint64_t> counts_;
  // The contexts of n words take the slots [level_ends_[n - 1],
  // level_ends_[n]).
  std::vector<uint32_t> level_ends_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_NGRAM_MODEL_H_
