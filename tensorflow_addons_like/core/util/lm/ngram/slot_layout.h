// What the writer and the reader of a compiled model agree on.
//
// The model is an automaton in one array of bit-packed slots. A state is a
// context that can affect a score, named by the position of its head slot. Its
// arcs follow the head, so a small state costs one cache miss in all.
//
//          key                  value            state
//   head   slots that follow    back-off weight  where to back off to
//   arc    the word, scrambled  log probability  the state after the word
//
// Arcs are sorted by key. Keys are spread evenly, so a key's size tells where
// to look, as in a hash table. Spare slots repeat a neighbour, and keep every
// arc near that spot. The empty context is state 0, with its arcs in word
// order. lm/model_file.cc has the rest.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_LAYOUT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

// Each follows a prefix, such as kModelPrefix.
inline constexpr std::string_view kShapeTag = "shape";
inline constexpr std::string_view kWordsTag = "words";
inline constexpr std::string_view kValuesTag = "value";
inline constexpr std::string_view kSlotsTag = "slots";

// A value field this wide holds a float. A narrower one indexes the values.
inline constexpr int kFloatBits = 32;

// The bits that numbers up to `value` need.
inline int BitWidth(uint64_t value) { return 64 - __builtin_clzll(value | 1); }

inline uint32_t BitsOf(float value) {
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float FloatOf(uint32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// The fields' widths, each 1 to 32 bits.
struct SlotLayout {
  int key_bits;
  int value_bits;
  int state_bits;

  int slot_bits() const { return key_bits + value_bits + state_bits; }
  // With padding, so that any field can be read by an 8-byte load.
  size_t BytesFor(uint64_t slot_count) const {
    return (slot_count * slot_bits() + 7) / 8 + 8;
  }
};

// Turns words into keys and back. Multiplying by an odd number permutes the
// keys, and the golden ratio spreads neighbouring words furthest apart.
class KeyScrambler {
 public:
  explicit KeyScrambler(int key_bits)
      : bits_(key_bits),
        mask_(UINT32_MAX >> (32 - key_bits)),
        factor_(0x9E3779B9 >> (32 - key_bits) | 1),
        inverse_(factor_) {
    // Each step of Newton's method doubles the number of right bits.
    for (int i = 0; i < 4; ++i) inverse_ *= 2 - factor_ * inverse_;
  }

  uint32_t max_key() const { return mask_; }
  uint32_t KeyOf(WordId word) const { return word * factor_ & mask_; }
  WordId WordOf(uint32_t key) const { return key * inverse_ & mask_; }
  // Where `key` belongs among `size` slots, in [0, size).
  uint32_t Home(uint32_t key, uint32_t size) const {
    return uint64_t{key} * size >> bits_;
  }

 private:
  int bits_;
  uint32_t mask_;
  uint32_t factor_;
  uint32_t inverse_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_SLOT_LAYOUT_H_
