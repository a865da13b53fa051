// A pattern is always exact, and never gives up on a state: under .*\d{4}.*,
// the digits may come at the very end.

#include <set>

#include "tensorflow_addons_like/core/util/ctc/search/policies/policy.h"

namespace tfal::ctc {
namespace {

using State = Policy::State;
using Pair = std::pair<State, State>;

// Following all the states of a larger graph costs more than it could save.
constexpr size_t kMostArcs = 200'000;
// It bounds the time to compile.
constexpr int64_t kMostSteps = 5 * kMostArcs;

// Whether all that may follow the start may follow `other`. If so, adds the
// pairs of states that one text reaches from the two.
bool IncludesStart(const ConstraintGraph& graph, State other,
                   std::set<Pair>& inclusions, int64_t& steps) {
  std::set<Pair> seen;
  for (std::vector<Pair> pending = {{0, other}}; !pending.empty();) {
    const auto [narrow, wide] = pending.back();
    pending.pop_back();
    if (narrow == wide || !seen.emplace(narrow, wide).second) continue;
    if (graph.Matches(narrow) && !graph.Matches(wide)) return false;
    for (const auto [symbol, target] : graph.ArcsOf(narrow)) {
      pending.emplace_back(target, graph.Next(wide, symbol));
      if (pending.back().second == graph.kDead || ++steps > kMostSteps) {
        return false;
      }
    }
  }
  inclusions.merge(seen);
  return true;
}

}  // namespace

// A path may wait at the start for ever, so it never agrees with the others.
// But under [a-z]+( [a-z]+)*, a better path that is after a space can do all
// that it could.
Policy PatternPolicy(const ConstraintGraph& graph) {
  std::set<Pair> inclusions;
  int64_t steps = 0;
  for (State other = 1; other < graph.size() && graph.arc_count() <= kMostArcs;
       ++other) {
    IncludesStart(graph, other, inclusions, steps);
  }
  Policy policy = {&graph};
  policy.inclusions.assign(inclusions.begin(), inclusions.end());
  policy.may_agree = !inclusions.empty();
  return policy;
}

}  // namespace tfal::ctc
