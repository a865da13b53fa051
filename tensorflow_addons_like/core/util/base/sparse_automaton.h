#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SPARSE_AUTOMATON_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SPARSE_AUTOMATON_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tfal {

// A deterministic automaton with few arcs a state. State 0 is the start.
class SparseAutomaton {
 public:
  using State = uint32_t;
  static constexpr State kDead = ~State{0};

  struct Arc {
    uint32_t symbol;
    State target;
  };
  struct Arcs {
    const Arc* first;
    const Arc* last;  // Exclusive.

    const Arc* begin() const { return first; }
    const Arc* end() const { return last; }
    bool empty() const { return first == last; }
    size_t size() const { return last - first; }
    // The first whose symbol is not lower, or `last`.
    const Arc* From(uint32_t symbol) const {
      if (empty()) return last;
      // It bisects without branching, as no processor can foresee the turns.
      const Arc* low = first;
      for (size_t left = size(); left > 1; left -= left / 2) {
        low = low[left / 2].symbol < symbol ? low + left / 2 : low;
      }
      return low + (low->symbol < symbol);
    }
  };

  void AddState(bool matches) {
    matches_.push_back(matches);
    ends_.push_back(ends_.back());
  }
  // To the last state, in the order of the symbols.
  void AddArc(Arc arc) {
    arcs_.push_back(arc);
    ++ends_.back();
  }

  State size() const { return matches_.size(); }
  size_t arc_count() const { return arcs_.size(); }
  bool Matches(State state) const { return matches_[state]; }
  Arcs ArcsOf(State state) const {
    return {arcs_.data() + ends_[state], arcs_.data() + ends_[state + 1]};
  }
  State Next(State state, uint32_t symbol) const {
    const Arcs arcs = ArcsOf(state);
    const Arc* const arc = arcs.From(symbol);
    return arc != arcs.last && arc->symbol == symbol ? arc->target : kDead;
  }

 private:
  std::vector<uint8_t> matches_;
  std::vector<uint32_t> ends_ = {0};
  std::vector<Arc> arcs_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SPARSE_AUTOMATON_H_
