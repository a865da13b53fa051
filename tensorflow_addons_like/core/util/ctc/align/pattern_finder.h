// Finds a regular expression among all the paths of a lattice.
//
// On each path the match that begins first counts, at its longest, and the next
// one begins after it. No match cuts a run of letters or of digits in a word.
// So \d{2,3} finds "123" and "45" in "123-45", and nothing in "12345".
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PATTERN_FINDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PATTERN_FINDER_H_

#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/align/hits.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"

namespace tfal::ctc {

struct Pattern {
  Regex regex;
  // As \b asks: letters and digits are one run at that end of a match.
  bool begins_word = false;
  bool ends_word = false;
};

struct Matches {
  std::vector<std::string> texts;
  std::vector<Hit> hits;  // By time. A hit's phrase is one of the texts.
};

// The paths are read as `labels` and `respeller` write them. Throws
// InvalidArgument unless `threshold` is in [0, 1].
Matches FindPattern(const Pattern& pattern, const Lattice& lattice,
                    const Labels& labels, const Respeller& respeller,
                    double threshold, const Heartbeat& heartbeat = {});

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PATTERN_FINDER_H_
