// What is found in a lattice. Times are frames, and an end is exclusive.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_HITS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_HITS_H_

#include <cstdint>
#include <vector>

namespace tfal::ctc {

struct Hit {
  int32_t phrase;  // Its index.
  int32_t start;
  int32_t end;
  double probability;  // Of the paths that have the phrase about there.
};

// Throws InvalidArgument unless `threshold` is in [0, 1].
void CheckThreshold(double threshold);

// Adds up what different paths say of one occurrence. Gives the sums that reach
// `threshold`, by time.
std::vector<Hit> SumHits(std::vector<Hit> hits, double threshold);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_HITS_H_
