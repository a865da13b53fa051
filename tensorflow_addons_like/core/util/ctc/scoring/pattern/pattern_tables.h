#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// The characters that the labels can write, sorted, in UTF-8. None if they have
// byte pieces, which may write any.
std::optional<std::string> CharactersOf(const Labels& labels);

// A pattern as an automaton over labels, in which every state can still reach a
// match. Its symbols are groups of labels that the pattern cannot tell apart:
// under [0-9]+ they are the digits, the space, and all the others.
class PatternTables {
 public:
  using State = SparseAutomaton::State;

  // Throws InvalidArgument if the labels spell no text that matches.
  PatternTables(const Regex& regex, const Labels& labels);

  const SparseAutomaton& automaton() const { return automaton_; }
  uint32_t group_count() const { return group_count_; }
  uint32_t GroupOf(int32_t label) const { return groups_[label]; }
  // The fewest labels that lead from the state to a match.
  uint32_t Distance(State state) const { return distances_[state]; }

  // About parts of the pattern that no label has; empty if there are none.
  const std::string& warning() const { return warning_; }

 private:
  void KeepLiveStates(const SparseAutomaton& all);

  SparseAutomaton automaton_;
  uint32_t group_count_ = 0;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> distances_;
  std::string warning_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_
