// Alphabets wide enough for the shorter series of exponentials, and for the
// search to prefetch between blocks of frames.

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

constexpr int kClasses = 1025;
constexpr int kFrames = 200;

DecoderSpec SpecOfPieces() {
  std::vector<std::string> names = {"", "▁", "a", "b", "▁a", "▁ab", "▁bb"};
  while (names.size() < kClasses) names.push_back(Concat("▁c", names.size()));
  DecoderSpec spec;
  spec.labels = std::make_shared<Labels>(std::move(names), 0, "auto");
  spec.search = {8, 10, {8, 3}};
  return spec;
}

std::shared_ptr<const lm::Model> SmallModel() {
  lm::KneserNeyBuilder builder(3);
  builder.AddSentence({"a", "ab", "ba", "a", "abb"});
  return builder.Build();
}

Emissions View(const std::vector<float>& values, int begin, int end) {
  return {&values[begin * kClasses], ElementType::kFloat32, end - begin,
          kClasses, kClasses};
}

// Log-probabilities in which each frame's class has 0.9, and the others are
// too faint to be selected.
std::vector<float> Saying(const std::vector<int>& path) {
  std::vector<float> values(path.size() * kClasses,
                            std::log(0.1f / (kClasses - 1)));
  for (size_t frame = 0; frame < path.size(); ++frame) {
    values[frame * kClasses + path[frame]] = std::log(0.9f);
  }
  return values;
}

TEST(WideFramesTest, LogitsThatLookNormalisedAreStillNormalised) {
  std::vector<int> path(kFrames);
  for (int frame = 1; frame < kFrames; frame += 2) path[frame] = 4;
  // Each takes a frame, whether the class is its best, and the value.
  const std::function<float(int, bool, float)> changes[] = {
      [](int, bool, float x) { return x; },
      [](int, bool, float x) { return x < -6 ? std::round(8 * x) / 8 : x; },
      [](int, bool, float x) { return x / 1.02f; },
      [](int, bool, float x) { return x - 0.001f; },
      [](int t, bool is_best, float x) { return x + (t == 77 && !is_best); },
      [](int t, bool is_best, float x) { return is_best ? x : x + t / 200.f; },
      [](int t, bool is_best, float x) { return x + 110 + is_best * t / 2.f; },
      [](int t, bool, float x) { return t < 100 ? x : x + t; }};
  const Decoder decoder(SpecOfPieces());
  for (const auto& change : changes) {
    std::vector<float> values = Saying(path);
    std::vector<double> posteriors;
    double score = 0;
    for (int frame = 0; frame < kFrames; ++frame) {
      float* const row = &values[frame * kClasses];
      double sum = 0;
      for (int i = 0; i < kClasses; ++i) {
        row[i] = change(frame, i == path[frame], row[i]);
        sum += std::exp(double{row[i]});
      }
      posteriors.push_back(std::exp(double{row[path[frame]]}) / sum);
      score += std::log(posteriors.back());
    }
    const Hypothesis result = decoder.Decode(View(values, 0, kFrames));
    EXPECT_NEAR(result.score, score, 3e-6 * kFrames);
    ASSERT_EQ(result.tokens.size(), size_t{kFrames / 2});
    for (const Token& token : result.tokens) {
      EXPECT_NEAR(token.confidence(), posteriors[token.start], 3e-6);
    }
  }
}

TEST(WideFramesTest, AnOpeningPieceScoresAsItsLettersDo) {
  DecoderSpec spec = SpecOfPieces();
  spec.model = SmallModel();
  spec.weights = {0.5, 1, 0};
  const Decoder decoder(spec);
  const auto decode = [&](const std::vector<int>& path) {
    return decoder.Decode(View(Saying(path), 0, path.size()));
  };
  // The model lacks the last two words.
  const Hypothesis pieces = decode({4, 5, 3, 5, 2, 6});
  const Hypothesis letters = decode({2, 1, 2, 3, 0, 3, 1, 2, 3, 2, 1, 3, 0, 3});
  EXPECT_EQ(pieces.text, "a abb aba bb");
  EXPECT_EQ(letters.text, pieces.text);
  EXPECT_EQ(letters.lm_score, pieces.lm_score);
}

TEST(WideFramesTest, ChunksChangeNothingUnderAnyKindOfModel) {
  std::mt19937 random(1);
  std::vector<float> values = Saying(std::vector<int>(kFrames));
  for (int i = 0; i < 3 * kFrames; ++i) {
    values[i / 3 * kClasses + random() % 9] = random() % 100 / -30.f;
  }
  const std::shared_ptr<const lm::Model> models[] = {
      nullptr, SmallModel(),
      std::make_shared<lm::Mixture>(
          lm::Mixture::Models{SmallModel(), SmallModel()},
          std::vector<double>{0.25, 0.75})};
  for (const auto& model : models) {
    DecoderSpec spec = SpecOfPieces();
    spec.model = model;
    if (model) spec.weights = {0.5, 1, 0};
    const auto decoder = std::make_shared<const Decoder>(spec);
    const Hypothesis whole = decoder->Decode(View(values, 0, kFrames));
    EXPECT_FALSE(whole.text.empty());
    for (const int chunk : {1, 7}) {
      Stream stream(decoder, nullptr);
      for (int at = 0; at < kFrames; at += chunk) {
        stream.Feed(View(values, at, std::min(at + chunk, kFrames)));
      }
      const Hypothesis streamed = stream.Finish();
      EXPECT_EQ(streamed.text, whole.text);
      EXPECT_EQ(streamed.score, whole.score);
    }
  }
}

}  // namespace
}  // namespace tfal::ctc
