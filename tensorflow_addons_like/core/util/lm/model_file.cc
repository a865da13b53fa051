// A language model's sections of a saved file.
//
// A file holds one of three kinds of model, and its tags tell which.
//
// - Our own: The four below.
// - A KenLM binary: `lm.kenlm` is the whole file, unchanged. If that lacks its
//   words, `lm.given` has them, each ended by a zero byte.
// - A mixture: `lm.share` is a list of `f64` shares, which are positive and sum
//   to 1. Each model follows as one of the other kinds, with `00`, `01` and so
//   on in place of `lm` in its tags.
//
// Of KenLM's formats, version 5 is read, as little-endian machines write it.
// `core/util/lm/kenlm` gives its layout.
//
// OUR OWN FORMAT
//
// The model is an automaton that is searched in place. Its states are the
// contexts that can affect a score: the empty one, those that longer n-grams
// start with, and those with a back-off weight. Values are base-10 logs, as in
// ARPA files.
//
// - `lm.shape`: `u32` order; `u32` state after `<s>`; then for each n from 1 to
//   the order, the `u32` number of n-grams and the `u32` slot at which the
//   states of n − 1 words end.
// - `lm.words`: `u32` number of words, V; V + 1 `u32` offsets into the text,
//   the last being its size; the text. Words 0, 1 and 2 are `<unk>`, `<s>` and
//   `</s>`.
// - `lm.value`: A table of `f32` values, or nothing.
// - `lm.slots`: The slots, packed from the lowest bit of the first byte on;
//   then zeros to a byte's end, and 8 more zero bytes.
//
// A slot has three fields, in this order. Here bits(x) is the number of binary
// digits of x, and at least 1.
//
// - The key has k = bits(V) bits. In a state's head it says how many arc slots
//   follow. In an arc it is the word times (0x9E3779B9 >> (32 - k) | 1), modulo
//   2^k.
// - The value is an index into the table, of bits(its length - 1) bits, or an
//   f32 if there is no table. It is a head's back-off weight, or an arc's log
//   probability.
// - The state has bits(number of slots - 1) bits. It is the longest shorter
//   state that a head's context ends with, or the longest state that an arc's
//   n-gram ends with.
//
// - A state's number is the position of its head, and its arcs follow directly.
//   States are stored shortest first.
// - State 0 is the empty context. It has an arc for each word, in the order of
//   the words.
// - Any other state's arcs are sorted by key, and an arc may be repeated in the
//   slots next to it. The writer adds such spares so that an arc lies near
//   position key × slots / 2ᵏ, where the search starts.
// - An arc whose value is NaN stands for a context that pruning left unlisted.
//   It gives the next state, but no probability.
//
// To score a word, look for its arc in the state. While there is none with a
// probability, add the state's back-off weight and move to the shorter state.
// The first arc found gives the next state.

#include "tensorflow_addons_like/core/util/lm/model_file.h"

#include <string_view>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

bool HasModel(const ContainerReader& file) {
  return NgramModel::IsIn(file) || KenlmModel::IsIn(file) ||
         Mixture::IsIn(file);
}

std::shared_ptr<const Model> ReadModel(const ContainerReader& file) {
  if (!HasModel(file)) {
    throw FormatError(
        Concat(file.name(), ": the file holds no language model"));
  }
  const auto read_single =
      [&file](std::string_view prefix) -> std::shared_ptr<const Model> {
    if (KenlmModel::IsIn(file, prefix)) return KenlmModel::Read(file, prefix);
    return NgramModel::Read(file, prefix);
  };
  if (Mixture::IsIn(file)) return Mixture::Read(file, read_single);
  return read_single(kModelPrefix);
}

}  // namespace tfal::lm
