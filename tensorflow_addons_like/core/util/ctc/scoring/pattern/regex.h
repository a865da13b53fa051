#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_REGEX_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_REGEX_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/section.h"
#include "tensorflow_addons_like/core/util/base/sparse_automaton.h"

namespace tfal::ctc {

// A regular expression as the Python package compiles it, for one set of
// labels. The automaton's symbols are classes of characters. Immutable.
class Regex {
 public:
  // The codes from `first` up to the next range are of one class.
  struct Range {
    char32_t first;
    uint32_t symbol;
  };

  // `unspelled` lists the parts that no label has, for messages. Throws
  // InvalidArgument.
  Regex(std::string source, std::string unspelled, std::vector<Range> ranges,
        SparseAutomaton automaton);

  // Throws FormatError and InvalidArgument.
  static Regex Read(SectionReader in);
  Bytes ToSection() const;

  const std::string& source() const { return source_; }
  const std::string& unspelled() const { return unspelled_; }
  const SparseAutomaton& automaton() const { return automaton_; }

  uint32_t ClassOf(char32_t code) const { return RangeOf(code).symbol; }
  // The range that holds `code`. The first one reaches down to 0.
  const Range& RangeOf(char32_t code) const {
    return std::partition_point(
        ranges_.begin() + 1, ranges_.end(),
        [code](Range range) { return range.first <= code; })[-1];
  }

 private:
  std::string source_;
  std::string unspelled_;
  std::vector<Range> ranges_;
  SparseAutomaton automaton_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PATTERN_REGEX_H_
