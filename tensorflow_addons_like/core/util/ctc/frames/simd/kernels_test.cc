// Holds every instruction set that this processor has, the portable one too, to
// the same few lines of scalar code.

#include "tensorflow_addons_like/core/util/ctc/frames/simd/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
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

TEST(KernelsTest, ScanNormalisesAndSelects) {
  ForEachSetAndSize([](const Kernels& kernels, int classes) {
    const std::vector<float> row = RandomScores(classes, classes, 0);
    const int blank = classes * 7 / 11;
    const float margin = classes % 3 == 0 ? kInfinity : 9;
    const int wanted = classes % 4;
    float peak[1 + kPadding], log_sum[1 + kPadding];
    int32_t end;
    std::vector<int32_t> labels(classes + kPadding);
    std::vector<float> logits(classes + kPadding);
    kernels.scan({row.data(), classes, 1, classes, blank, margin, wanted},
                 {peak, log_sum, &end, labels.data(), logits.data()});
    labels.resize(end);

    EXPECT_EQ(peak[0], *std::max_element(row.begin(), row.end()));
    double sum = 0;
    for (const float logit : row) sum += std::exp(double{logit} - peak[0]);
    EXPECT_TRUE(Close(log_sum[0], std::log(sum)));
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
  });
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
    std::vector<float> logits(4 * classes + kPadding);
    kernels.scan({rows.data(), classes, 4, classes, 0, kInfinity, 2},
                 {peak, log_sum, end, labels.data(), logits.data()});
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

TEST(KernelsTest, AdvancesABeam) {
  ForEachSetAndSize([](const Kernels& kernels, int count) {
    const auto inflow = RandomScores(count, 1),
               emission = RandomScores(count, 2);
    const auto total = RandomScores(count, 3), before = RandomScores(count, 4);
    auto on_label = before, on_blank = before, new_total = before;
    const float lowest =
        kernels.advance({inflow.data(), emission.data(), total.data(),
                         on_blank.data(), on_label.data(), new_total.data()},
                        count, -2);
    for (int i = 0; i < count; ++i) {
      const double expected = LogAdd(before[i], inflow[i]) + emission[i];
      EXPECT_TRUE(Close(on_label[i], expected));
      EXPECT_EQ(on_blank[i], total[i] - 2);
      EXPECT_TRUE(Close(new_total[i], LogAdd(expected, total[i] - 2)));
    }
    EXPECT_EQ(lowest, *std::min_element(&new_total[0], &new_total[count]));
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
