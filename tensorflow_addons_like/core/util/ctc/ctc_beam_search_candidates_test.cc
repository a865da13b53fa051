#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search_candidates.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

TEST(CandidatePool, ExcludesExactlyWhatWidthOthersBeat) {
  std::mt19937 random(0);
  for (const int width : {1, 100, 5000}) {
    CandidatePool pool(width, simd::ActiveKernels());
    for (const int levels : {30, 100'000}) {
      pool.set_size(0);
      pool.set_bound(-INFINITY);
      std::vector<float> all, sorted;
      while (static_cast<int>(all.size()) < 6 * width + 100) {
        const int settled = pool.size();
        float* const scores = pool.Reserve(width / 20 + 3).scores;
        for (int i = 0; i < width / 20 + 3; ++i) {
          all.push_back(-10.f * (random() % levels) / levels);
          if (all.back() <= pool.bound()) continue;
          scores[pool.size()] = all.back();
          pool.set_size(pool.size() + 1);
        }
        float cut = -INFINITY;
        if (static_cast<int>(all.size()) >= width) {
          sorted = all;
          std::nth_element(sorted.begin(), sorted.end() - width, sorted.end());
          cut = sorted.end()[-width];
        }
        for (const float score :
             {cut, std::nextafter(cut, -20.f), all.back()}) {
          EXPECT_EQ(pool.Excludes(score, pool.size(), settled), score < cut);
        }
        pool.ThinIfCrowded(/*ceiling=*/0);
      }
    }
  }
}

}  // namespace
}  // namespace tfal::ctc
