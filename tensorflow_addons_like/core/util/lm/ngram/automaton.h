// A model between its n-grams and its slots.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_AUTOMATON_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_AUTOMATON_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/ngram/context_tree.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_writer.h"

namespace tfal::lm {

// The value of an arc whose n-gram is not listed, although longer ones start
// with it: a NaN.
inline constexpr uint32_t kUnlistedValue = 0x7FC00000;

// Values are the bits of base-10 logs as floats.
struct Automaton {
  using Arc = Slot;  // Its `next` is a ContextId.
  struct Context {
    // Its arcs are [first_arc, first_arc + arc_count), sorted by key.
    uint32_t first_arc;
    uint32_t arc_count;
    uint32_t backoff;
    ContextId suffix;  // The longest shorter context that it ends with.
  };

  std::vector<uint32_t> counts;  // N-grams of each length from 1.
  std::vector<std::vector<ContextId>>
      levels;  // Contexts of each length from 0.
  LargeVector<Context> contexts;
  LargeVector<Arc> arcs;
  ContextId start = kRootContext;
};

// All the sections but the words.
NgramModel::Sections PackAutomaton(Automaton automaton, Pacer& pacer);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_AUTOMATON_H_
