// A hypothesis of the prefix search. Acoustic scores are natural logs, relative
// to the path through every frame's best class.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_ENTRY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_ENTRY_H_

#include <algorithm>
#include <cstdint>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/base/log_add.h"
#include "tensorflow_addons_like/core/util/base/prefix_tree.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/trace.h"

namespace tfal::ctc {

// The alignments of a prefix that end one way: in a blank, or in its label.
struct Alignments {
  double sum;
  double best;
  // Of the best. While a frame is searched, without that frame.
  TraceId trace;

  Alignments Plus(double score) const {
    return {sum + score, best + score, trace};
  }
};

inline constexpr Alignments kNoAlignments = {kImpossible, kImpossible,
                                             Traces::kCommitted};

inline Alignments Union(const Alignments& a, const Alignments& b,
                        const LogAdder& log_add) {
  return {log_add(a.sum, b.sum), std::max(a.best, b.best),
          Choose(b.best > a.best, b.trace, a.trace)};
}

struct Entry {
  static constexpr Move kNoMove = -1;

  double rank;  // total + the context's bias, unless the search looks ahead.
  double total;
  Alignments on_blank;
  Alignments on_label;
  // A candidate that is not in the tree yet has the complement of its parent.
  NodeId node;
  Move last_move;
  ContextId context;

  int32_t last_label() const { return LabelOf(last_move); }
  const Alignments& leading() const {
    return on_label.best > on_blank.best ? on_label : on_blank;
  }
  Alignments all() const {
    return {
        total, std::max(on_blank.best, on_label.best),
        Choose(on_label.best > on_blank.best, on_label.trace, on_blank.trace)};
  }
  // After a frame that adds nothing to it but a blank with this score.
  Entry Rested(double blank_score) const {
    const Alignments rested = all().Plus(blank_score);
    return {rank + blank_score, rested.sum, rested, kNoAlignments, node,
            last_move,          context};
  }
  // The alignments after which `label` starts a new prefix, and their rank. A
  // label that comes twice needs a blank between.
  Alignments Before(int32_t label) const {
    return label == last_label() ? on_blank : all();
  }
  double RankBefore(int32_t label) const {
    return rank + Choose(label == last_label(), on_blank.sum - total, 0.0);
  }
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_ENTRY_H_
