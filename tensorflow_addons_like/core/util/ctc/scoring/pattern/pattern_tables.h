#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_graph.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// The characters that the labels can write, sorted, in UTF-8. None if they have
// byte pieces, which may write any.
std::optional<std::string> CharactersOf(const Labels& labels);

// A pattern as a graph over labels, in which every state can reach a match.
class PatternTables {
 public:
  // Throws InvalidArgument if the labels spell no text that matches.
  PatternTables(const Regex& regex, const Labels& labels);

  const ConstraintGraph& graph() const { return graph_; }

  // About parts of the pattern that no label has; empty if there are none.
  const std::string& warning() const { return warning_; }

 private:
  void KeepLiveStates(const SparseAutomaton& all);

  ConstraintGraph graph_;
  std::string warning_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_PATTERN_TABLES_H_
