#include "tensorflow_addons_like/core/util/ctc/align/hits.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

// A certain hit must reach a threshold of 1, whatever was rounded or not read.
constexpr double kTolerance = 1e-3;

bool OverlapByHalf(const Hit& a, const Hit& b) {
  return 2 * int64_t{std::min(a.end, b.end) - std::max(a.start, b.start)} >=
         std::min(a.end - a.start, b.end - b.start);
}

}  // namespace

void CheckThreshold(double threshold) {
  if (!(threshold >= 0 && threshold <= 1)) {
    throw InvalidArgument(
        Concat("threshold is ", threshold, ", but must be from 0 to 1"));
  }
}

// Paths differ a little in their times. A phrase's likeliest hit takes in those
// that overlap it by half, then the likeliest of the rest does, and so on.
std::vector<Hit> SumHits(std::vector<Hit> hits, double threshold) {
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
    return std::tie(a.phrase, b.probability, a.start, a.end) <
           std::tie(b.phrase, a.probability, b.start, b.end);
  });
  std::vector<Hit> sums;
  // The phrase's sums. None holds another, so their ends are in order too.
  std::map<int32_t, size_t> by_start;
  for (const Hit& hit : hits) {
    if (!sums.empty() && sums.back().phrase != hit.phrase) by_start.clear();
    size_t same = sums.size();
    for (auto sum = std::make_reverse_iterator(by_start.lower_bound(hit.end));
         sum != by_start.rend() && sums[sum->second].end > hit.start; ++sum) {
      if (OverlapByHalf(sums[sum->second], hit)) {
        same = std::min(same, sum->second);
      }
    }
    if (same < sums.size()) {
      sums[same].probability += hit.probability;
    } else {
      by_start[hit.start] = same;
      sums.push_back(hit);
    }
  }
  hits.clear();
  for (Hit sum : sums) {
    if (sum.probability > 1 - kTolerance) sum.probability = 1;
    if (sum.probability >= threshold) hits.push_back(sum);
  }
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
    return std::tie(a.start, a.end, a.phrase) <
           std::tie(b.start, b.end, b.phrase);
  });
  return hits;
}

}  // namespace tfal::ctc
