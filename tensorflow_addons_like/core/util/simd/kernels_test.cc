// Holds every instruction set that this processor has, the portable one too, to
// the same few lines of scalar code.

#include "tensorflow_addons_like/core/util/simd/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tools/testing/test.h"

namespace tfal::ctc::simd {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Coarse, so that there are ties, and with some -inf after the first.
std::vector<float> RandomScores(int count, int seed, int padding = kPadding) {
  std::mt19937 random(seed);
  std::vector<float> scores(count + padding, std::nanf(""));
  for (int i = 0; i < count; ++i) {
    scores[i] =
        i > 0 && random() % 9 == 0 ? -kInfinity : random() % 400 / -16.f;
  }
  return scores;
}

double LogAdd(double a, double b) {
  return std::log(std::exp(a) + std::exp(b));
}

bool Close(double actual, double expected) {
  return actual == expected ||
         std::abs(actual - expected) <= 5e-7 * (1 + std::abs(expected));
}

template <typename Check>
void ForEachSetAndSize(Check check) {
  for (const Kernels* kernels : SupportedKernels()) {
    std::printf("%s\n", kernels->name);
    for (int count = 1; count < 700; count += 1 + count / 140 * 37) {
      check(*kernels, count);
    }
  }
}

void CheckScan(const Kernels& kernels, int classes, float margin, int wanted) {
  std::vector<float> row = RandomScores(classes, classes, 0);
  // On both sides of where a wide frame is guessed to lie elsewhere, and of
  // where its exponentials are made again. The blank is up to 25 lower, or
  // -inf.
  constexpr float kShifts[] = {0,  -29, -31, 29,   42, 59,
                               61, 120, 170, -1e4, 1e4};
  for (float& logit : row) logit += kShifts[(classes + wanted) % 11];
  const int blank = classes % 5 == 0 ? -1 : classes * 7 / 11;  // As a TopK.
  float peak[1 + kPadding], log_sum[1 + kPadding];
  int32_t end;
  std::vector<int32_t> labels(classes + kPadding);
  std::vector<float> logits(classes + kPadding), scratch(classes / 4);
  kernels.scan(
      {row.data(), classes, 1, classes, blank, margin, wanted},
      {peak, log_sum, &end, labels.data(), logits.data(), scratch.data()});
  labels.resize(end);

  EXPECT_EQ(peak[0], *std::max_element(row.begin(), row.end()));
  double sum = 0;
  for (const float logit : row) sum += std::exp(double{logit} - peak[0]);
  // Without a fused multiply-add, a logit is rounded once more.
  const double rounding = 6e-8 * std::min(std::abs(peak[0]), 60.f);
  // A wide frame takes kRatioSeries, for its peak as for the rest.
  const int widest_narrow = kernels.name == std::string("avx512") ? classes
                            : kernels.name == std::string("avx2") ? 48
                                                                  : 24;
  const double series = classes > widest_narrow ? 5.2e-6 * (1 - 1 / sum) : 0;
  EXPECT_NEAR(log_sum[0], std::log(sum),
              5e-7 * (1 + std::log(sum)) + rounding + series);
  EXPECT_TRUE(std::is_sorted(labels.begin(), labels.end()));
  for (int i = 0; i < end; ++i) EXPECT_EQ(logits[i], row[labels[i]]);
  for (int label = 0; label < classes; ++label) {
    int better = 0;
    for (int i = 0; i < classes; ++i) {
      better += i != blank && row[i] > row[label];
    }
    const bool allowed = label != blank && row[label] > -kInfinity &&
                         row[label] >= peak[0] - margin;
    if (!allowed || wanted == 0 || better < wanted) {
      EXPECT_EQ(std::binary_search(labels.begin(), labels.end(), label),
                allowed);
    }
  }
}

TEST(KernelsTest, ScanNormalisesAndSelects) {
  ForEachSetAndSize([](const Kernels& kernels, int classes) {
    const float margin = classes % 3 == 0 ? kInfinity : 9;
    CheckScan(kernels, classes, margin, classes % 11);
    CheckScan(kernels, classes, margin, classes % 41);
    CheckScan(kernels, classes, 7, 32);  // The decoder's defaults.
  });
}

TEST(KernelsTest, ManyFaintClassesAreNotRoundedAway) {
  constexpr int kClasses = 150000;
  constexpr float kFaint = -17;  // Too little to change a float of 1.
  std::vector<float> row(kClasses, kFaint), scratch(kClasses / 4);
  row[0] = 0;
  for (const Kernels* kernels : SupportedKernels()) {
    float peak[1 + kPadding], log_sum[1 + kPadding], logits[kPadding];
    int32_t end, labels[kPadding];
    kernels->scan({row.data(), kClasses, 1, kClasses, 0, -1, 0},
                  {peak, log_sum, &end, labels, logits, scratch.data()});
    // Up to 330 additions, each rounded by 6e-8, follow the peak's.
    EXPECT_NEAR(log_sum[0], std::log1p((kClasses - 1) * std::exp(kFaint)),
                2e-5);
  }
}

TEST(KernelsTest, ScanMarksBadFrames) {
  ForEachSetAndSize([](const Kernels& kernels, int classes) {
    std::vector<float> rows(4 * classes);
    rows[classes / 2] = std::nanf("");
    rows[2 * classes - 1] = kInfinity;
    std::fill_n(&rows[2 * classes], classes, -kInfinity);
    float peak[4 + kPadding], log_sum[4 + kPadding];
    int32_t end[4];
    std::vector<int32_t> labels(4 * classes + kPadding);
    std::vector<float> logits(4 * classes + kPadding), scratch(classes / 4);
    kernels.scan(
        {rows.data(), classes, 4, classes, 0, kInfinity, 2},
        {peak, log_sum, end, labels.data(), logits.data(), scratch.data()});
    for (int i = 0; i < 4; ++i) EXPECT_EQ(std::isnan(log_sum[i]), i < 3);
  });
}

TEST(KernelsTest, WidensEveryHalf) {
  std::vector<uint16_t> halves(65535);
  for (size_t i = 0; i < halves.size(); ++i) halves[i] = i;
  for (const Kernels* kernels : SupportedKernels()) {
    std::vector<float> wide(halves.size());
    kernels->widen_float16(halves.data(), halves.size(), wide.data());
    for (const int bits : halves) {
      const int exponent = bits >> 10 & 31, fraction = bits & 1023;
      const float magnitude = exponent == 31 ? kInfinity
                              : exponent == 0
                                  ? std::ldexp(fraction, -24)
                                  : std::ldexp(1024 + fraction, exponent - 25);
      if (exponent == 31 && fraction != 0) {
        EXPECT_TRUE(std::isnan(wide[bits]));
      } else {
        EXPECT_EQ(wide[bits], bits >> 15 ? -magnitude : magnitude);
      }
    }
  }
}

TEST(KernelsTest, SummarisesAndTakesLogs) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    std::vector<float> values = RandomScores(count, count, 0);
    double sum = 0;
    for (float& value : values) sum += value = std::exp(4 * value);
    const ValueSummary summary = kernels.summarize(values.data(), count);
    EXPECT_EQ(summary.min, *std::min_element(values.begin(), values.end()));
    EXPECT_EQ(summary.max, *std::max_element(values.begin(), values.end()));
    EXPECT_TRUE(Close(summary.sum, sum));
    std::vector<float> logs(count + kPadding);
    kernels.log(values.data(), count, logs.data());
    for (int i = 0; i < count; ++i) {
      EXPECT_TRUE(Close(logs[i], std::log(double{values[i]})));
    }
  });
}

TEST(KernelsTest, ACertainClassHasProbabilityOne) {
  ForEachSetAndSize([](const Kernels& kernels, int classes) {
    std::vector<float> row(classes, -kInfinity), scratch(classes / 4);
    row[classes / 2] = classes % 90 - 30.3f;
    float peak[1 + kPadding], log_sum[1 + kPadding], logits[kPadding];
    int32_t end, labels[kPadding];
    kernels.scan({row.data(), classes, 1, classes, 0, -1, 0},
                 {peak, log_sum, &end, labels, logits, scratch.data()});
    EXPECT_EQ(log_sum[0], 0);
  });
}

TEST(KernelsTest, AdvancesABeam) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    constexpr Normalizer kFrame = {1, 0.5};
    const auto inflow = RandomScores(count, 1), logit = RandomScores(count, 2);
    auto total = RandomScores(count, 3), before = RandomScores(count, 4);
    auto on_label = before, on_blank = before, new_total = before;
    auto scores = before, emission = logit;
    std::vector<int32_t> sources(count + kPadding), labels = sources;
    const float best = kernels.normalize(emission.data(), count, kFrame);
    EXPECT_EQ(best, *std::max_element(&logit[0], &logit[count]) - 1.5f);
    const float lowest = kernels.advance(
        {inflow.data(), logit.data(), total.data(), on_blank.data(),
         on_label.data(), new_total.data()},
        count, kFrame, -2, {scores.data(), sources.data(), labels.data()});
    for (int i = 0; i < count; ++i) {
      EXPECT_EQ(emission[i], logit[i] - 1.5f);
      const double expected = LogAdd(before[i], inflow[i]) + emission[i];
      EXPECT_TRUE(Close(on_label[i], expected));
      EXPECT_EQ(on_blank[i], total[i] - 2);
      EXPECT_TRUE(Close(new_total[i], LogAdd(expected, total[i] - 2)));
      EXPECT_TRUE(scores[i] == new_total[i] && sources[i] == i &&
                  labels[i] == kUnextended);
    }
    EXPECT_EQ(lowest, *std::min_element(&new_total[0], &new_total[count]));
  });
}

TEST(KernelsTest, RebasesOnlyABeamThatIsSortedAndPossible) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    std::vector<float> new_total(count + kPadding, 9), total = new_total;
    auto new_on_blank = total, on_blank = total, on_label = total;
    for (int i = 0; i < count; ++i) new_total[i] = -1 - i / 2;
    const auto rebase = [&] {
      return kernels.rebase_if_sorted(
          {nullptr, nullptr, total.data(), new_on_blank.data(), on_label.data(),
           new_total.data()},
          count, on_blank.data());
    };
    for (const float last : {-kInfinity, count > 1 ? 0 : -kInfinity}) {
      const float right = std::exchange(new_total[count - 1], last);
      EXPECT_FALSE(rebase());
      new_total[count - 1] = right;
    }
    EXPECT_TRUE(rebase());
    for (int i = 0; i < count; ++i) {
      EXPECT_TRUE(total[i] == -(i / 2) && on_blank[i] == 10 &&
                  on_label[i] == 10);
    }
  });
}

TEST(KernelsTest, BisectsWithoutLeavingTooFew) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    std::vector<float> scores = RandomScores(count, count);
    const int wanted = 1 + count / 3, slack = count % 3;
    const auto above = [&](float threshold) -> int {
      return std::count_if(&scores[0], &scores[count],
                           [&](float score) { return score > threshold; });
    };
    // The fewest that any threshold leaves, if enough.
    int fewest = above(-30);
    for (int i = 0; i < count; ++i) {
      if (above(scores[i]) >= wanted)
        fewest = std::min(fewest, above(scores[i]));
    }
    const Cut cut = kernels.bisect(scores.data(), count, -30, 1, wanted, slack);
    EXPECT_EQ(cut.above, above(cut.threshold));
    EXPECT_TRUE(cut.above >= fewest &&
                cut.above <= std::max(fewest, wanted + slack));
  });
}

TEST(KernelsTest, CountsAndFilters) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    std::vector<float> scores = RandomScores(count, count);
    std::fill(scores.begin() + count, scores.end(), 1);
    std::vector<int32_t> higher(scores.size()), sources = higher, expected;
    kernels.count_higher(scores.data(), count, higher.data());
    const float threshold = scores[0];
    for (int i = 0; i < count; ++i) {
      EXPECT_EQ(higher[i],
                std::count_if(&scores[0], &scores[count],
                              [&](float x) { return x > scores[i]; }));
      sources[i] = i;
      if (scores[i] > threshold) expected.push_back(i);
    }
    EXPECT_EQ(kernels.count_above(scores.data(), count, threshold), higher[0]);

    std::vector<int32_t> labels = sources;
    std::vector<float> kept = scores;
    labels.resize(kernels.select(scores.data(), count, -1, threshold + 0.01f,
                                 labels.data(), kept.data()));
    EXPECT_TRUE(labels == expected);

    labels = sources;
    labels.resize(kernels.list_reaching(scores.data(), count, threshold + 0.01f,
                                        labels.data()));
    EXPECT_TRUE(labels == expected);

    labels = sources;
    kept = scores;
    sources.resize(kernels.keep_above(
        {kept.data(), sources.data(), labels.data()}, count, threshold));
    EXPECT_TRUE(sources == expected);
    for (size_t i = 0; i < sources.size(); ++i) {
      EXPECT_EQ(labels[i], sources[i]);
      EXPECT_EQ(kept[i], scores[sources[i]]);
    }
  });
}

TEST(KernelsTest, AppendChildrenAndCountBelowAgreeWithALoop) {
  std::mt19937 random(7);
  for (const Kernels* kernels : SupportedKernels()) {
    for (int count = 0; count < 70; ++count) {
      const Parent parent = {5, -1, static_cast<int32_t>(random() % 70 * 2),
                             -4};
      constexpr float kBound = -6;
      std::vector<int32_t> ids(count + kPadding), admitted, hopeful;
      std::vector<float> scores(count + kPadding), expected;
      for (int i = 0; i < count; ++i) {
        ids[i] = 2 * i;
        scores[i] = -1.f * (random() % 8);
        if (scores[i] + parent.total > kBound) hopeful.push_back(ids[i]);
        const float score =
            scores[i] +
            (ids[i] == parent.last_id ? parent.on_blank : parent.total);
        if (score <= kBound) continue;
        admitted.push_back(ids[i]);
        expected.push_back(score);
      }
      EXPECT_EQ(kernels->count_below(ids.data(), count, 41),
                std::min(count, 21));
      std::vector<float> child_scores(count + kPadding);
      std::vector<int32_t> sources(count + kPadding), labels(sources);
      LabelColumns listed = {ids.data(), scores.data(), count};
      const int size = kernels->append_children(
          parent, kBound, listed,
          {child_scores.data(), sources.data(), labels.data()}, 0);
      ids.resize(listed.count);
      for (auto* column : {&sources, &labels}) column->resize(size);
      child_scores.resize(size);
      EXPECT_TRUE(ids == hopeful && labels == admitted);
      EXPECT_TRUE(child_scores == expected);
      EXPECT_TRUE(sources == std::vector<int32_t>(size, parent.place));
    }
  }
}

}  // namespace
}  // namespace tfal::ctc::simd
