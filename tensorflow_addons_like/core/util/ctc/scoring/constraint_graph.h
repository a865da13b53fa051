#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_GRAPH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_GRAPH_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/sparse_automaton.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {

// The label sequences that a pattern, a vocabulary or a lexicon allows.
//
// An arc's symbol stands for labels that the constraint cannot tell apart.
// Under [0-9]+ the symbols are the digits, the space, and all the others.
struct ConstraintGraph : SparseAutomaton {
  // Returns the new symbol.
  uint32_t AddSymbol(const std::vector<int32_t>& labels) {
    members.insert(members.end(), labels.begin(), labels.end());
    first_members.push_back(members.size());
    sole_members.push_back(labels.size() == 1 ? labels[0] : -1);
    return symbol_count() - 1;
  }
  uint32_t symbol_count() const { return first_members.size() - 1; }
  uint32_t SymbolOf(Move move) const {
    return symbols[LabelOf(move)] + (tells_ways_apart ? WayOf(move) : 0);
  }
  // One for each way of the label that fits. Only if it tells ways apart.
  Arcs ArcsBy(State state, int32_t label) const {
    const Arcs all = ArcsOf(state);
    Arcs found = {all.From(symbols[label]), nullptr};
    found.last = found.first;
    while (found.last != all.last && sole_members[found.last->symbol] == label)
      ++found.last;
    return found;
  }
  State ExitOf(State state) const {
    return exits.empty() ? kDead : exits[state];
  }

  std::vector<int32_t> members;               // Each symbol's labels in turn.
  std::vector<uint32_t> first_members = {0};  // By symbol, and then the end.
  std::vector<int32_t> sole_members;  // By symbol; -1 unless it has just one.
  std::vector<uint32_t> symbols;      // By label.
  // If so, a label's symbol is that of its first way, and the others follow.
  bool tells_ways_apart = false;
  // Whether it is made of words, so that a pause may end one.
  bool lists_words = false;
  // By state, or empty. A path that enters a state may also go straight on to
  // its exit, unless that is kDead. The last letter of "cat" leads towards
  // "cats", and by the exit to the arcs that may follow any word.
  std::vector<State> exits;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTRAINT_GRAPH_H_
