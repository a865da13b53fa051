// The comparison with TensorFlow is in ../../../tensorflow/beam_search_test.py.

#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"

#include <cmath>
#include <random>
#include <set>
#include <vector>

#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

Emissions View(const std::vector<float>& logits, int classes) {
  return {logits.data(), ElementType::kFloat32,
          static_cast<int64_t>(logits.size()) / classes, classes, classes};
}

TEST(BeamSearchTest, EveryInstructionSetAgreesWithThePortableOne) {
  std::mt19937 random(0);
  std::normal_distribution<float> normal(0, 3);
  for (int round = 0; round < 120; ++round) {
    const int classes = 2 + random() % 140;
    std::vector<float> logits(classes * (1 + random() % 40));
    for (float& logit : logits) logit = normal(random);
    BeamSearchOptions options;
    options.beam_width = 1 + random() % (round % 10 == 0 ? 400 : 30);
    options.top_paths = (options.beam_width + 9) / 10;
    options.selection = {round % 3 * 4, round % 2 == 0 ? -1.f : 4.f};
    options.blank = random() % classes;
    const std::vector<Path> expected =
        BeamSearch(options, classes, *simd::SupportedKernels().back())
            .Decode(View(logits, classes));
    for (const simd::Kernels* kernels : simd::SupportedKernels()) {
      const std::vector<Path> actual =
          BeamSearch(options, classes, *kernels).Decode(View(logits, classes));
      ASSERT_EQ(actual.size(), expected.size());
      EXPECT_TRUE(actual[0].labels == expected[0].labels);
      for (size_t i = 0; i < actual.size(); ++i) {
        EXPECT_NEAR(actual[i].log_probability, expected[i].log_probability,
                    1e-4);
      }
    }
  }
}

TEST(BeamSearchTest, AWideBeamHoldsAllTheMassEvenWhenAllScoresTie) {
  BeamSearchOptions options;
  options.beam_width = options.top_paths = 65536;
  double mass = 0;
  for (const Path& path :
       BeamSearch(options, 4).Decode(View(std::vector<float>(4 * 7), 4))) {
    mass += std::exp(path.log_probability);
  }
  EXPECT_NEAR(mass, 1, 1e-5);
}

TEST(BeamSearchTest, PathsStayDistinctThroughTiesAndCompaction) {
  std::mt19937 random(1);
  std::vector<float> logits(5 * 6000);
  for (float& logit : logits) logit = random() % 3 * 4;
  BeamSearchOptions options;
  options.beam_width = options.top_paths = 50;
  std::set<std::vector<int32_t>> distinct;
  for (const Path& path : BeamSearch(options, 5).Decode(View(logits, 5))) {
    distinct.insert(path.labels);
  }
  EXPECT_EQ(distinct.size(), size_t{50});
}

TEST(BeamSearchTest, AWideBeamHasAHeartbeatInEachFrame) {
  BeamSearchOptions options;
  options.beam_width = 2000;
  int beats = 0;
  BeamSearch(options, 50).Decode(View(std::vector<float>(50 * 20), 50), [&] {
    ++beats;
  });
  EXPECT_GE(beats, 19);
}

}  // namespace
}  // namespace tfal::ctc
