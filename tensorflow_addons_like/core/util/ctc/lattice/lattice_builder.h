// Turns the tokens that a search recorded into a lattice of words.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_BUILDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_BUILDER_H_

#include <cstddef>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/lattice_recorder.h"

namespace tfal::ctc {

struct LatticeOptions {
  const LexiconTables* lexicon;  // May be null.
  double lm_weight;              // The scorer's.
  double margin;                 // How far a path may lag.
  size_t width;  // Of the histories, and of a word's spellings, at one place.
};

// Scores the graph's paths anew, so each has its own text's scores even where
// it joins one with another history. No arc ends within what `respeller` may
// rewrite.
Lattice BuildLattice(const TokenGraph& graph, const Scorer& scorer,
                     const Respeller& respeller, const LatticeOptions& options,
                     Pacer& pacer);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_BUILDER_H_
