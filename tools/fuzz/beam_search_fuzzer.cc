// The input chooses options and logits for the search that gives TensorFlow's
// answers. Paths are distinct and sorted, and the best holds no more mass than
// its alignments. Only bad frames are refused.
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"
#include "tools/fuzz/choices.h"
#include "tools/fuzz/frames.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

double LogAdd(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == kImpossible ? high : high + std::log1p(std::exp(low - high));
}

// The forward algorithm: the log probability of all alignments of `labels`.
double SumAlignments(const Frames& frames, const std::vector<int32_t>& labels,
                     int blank) {
  // State 2i + 1 is label i, and the even states are blanks.
  std::vector<double> mass(2 * labels.size() + 1, kImpossible);
  mass[0] = 0;
  for (int frame = 0; frame < frames.size(); ++frame) {
    for (int state = mass.size() - 1; state >= 0; --state) {
      const int label = state % 2 ? labels[state / 2] : blank;
      double sum = mass[state];
      if (state > 0) sum = LogAdd(sum, mass[state - 1]);
      if (state > 2 && state % 2 && label != labels[state / 2 - 1]) {
        sum = LogAdd(sum, mass[state - 2]);
      }
      mass[state] = sum + frames.LogPosterior(frame, label);
    }
  }
  return labels.empty() ? mass[0] : LogAdd(mass.back(), mass.end()[-2]);
}

void CheckPaths(const std::vector<ctc::Path>& paths,
                const ctc::BeamSearchOptions& options, const Frames& frames,
                int classes, int blank) {
  FUZZ_CHECK(!paths.empty());
  FUZZ_CHECK(static_cast<int64_t>(paths.size()) <= options.top_paths);
  std::set<std::vector<int32_t>> seen;
  double previous = 1e-5 * frames.size();
  for (const auto& [labels, score] : paths) {
    FUZZ_CHECK(std::isfinite(score) && score <= previous, score);
    previous = score;
    FUZZ_CHECK(static_cast<int>(labels.size()) <= frames.size());
    for (const int32_t label : labels) {
      FUZZ_CHECK(label >= 0 && label < classes && label != blank, label);
    }
    FUZZ_CHECK(options.merge_repeated
                   ? std::adjacent_find(labels.begin(), labels.end()) ==
                         labels.end()
                   : seen.insert(labels).second);
  }
  if (options.merge_repeated || frames.size() > 50) return;
  // The beam keeps some of the path's alignments, and none twice.
  const double exact = SumAlignments(frames, paths[0].labels, blank);
  FUZZ_CHECK(paths[0].log_probability <= exact + 1e-3 * (1 - exact),
             paths[0].log_probability, " over ", exact);
}

bool Same(const std::vector<ctc::Path>& a, const std::vector<ctc::Path>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const ctc::Path& x, const ctc::Path& y) {
                      return x.labels == y.labels &&
                             x.log_probability == y.log_probability;
                    });
}

}  // namespace

bool Run(std::string_view input) {
  Choices choices(input);
  const int classes = 1 + choices.Below(choices.Pick({4, 8, 40, 256}));
  const int blank = choices.Below(classes);
  ctc::BeamSearchOptions options;
  options.blank = choices.OneIn(2) ? blank - classes : blank;
  options.beam_width = choices.OneIn(32)
                           ? kMaxBeamWidth
                           : 1 + choices.Below(choices.Pick({4, 20, 256}));
  options.top_paths =
      std::min<int64_t>(choices.Pick({1, 2, 5, 300}), options.beam_width);
  options.merge_repeated = choices.OneIn(4);
  options.selection.size =
      choices.Pick<int64_t>({0, 0, 1, 2, 3, 20, INT64_MAX});
  options.selection.margin =
      choices.Pick<float>({-1, -1, 0, 1, 5, 1e38, INFINITY});
  const auto kernels = ctc::simd::SupportedKernels();
  ctc::BeamSearch search(options, classes,
                         *kernels[choices.Below(kernels.size())]);
  const Frames frames(choices, classes, blank,
                      AffordableFrames(options.beam_width, classes),
                      /*probabilities=*/false);

  // Whatever the search did in between, even failing, must leave no trace.
  const auto decode_start = [&] {
    return search.Decode(frames.View(0, std::min(frames.size(), 6)));
  };
  std::vector<ctc::Path> start;
  try {
    start = decode_start();
    CheckPaths(search.Decode(frames.View()), options, frames, classes, blank);
    FUZZ_CHECK(frames.sound());
  } catch (const InvalidArgument& error) {
    FUZZ_CHECK(!frames.sound(), error.what());
  }
  FUZZ_CHECK(start.empty() || Same(decode_start(), start));
  return frames.sound();
}

std::vector<std::string> Seeds() { return RandomSeeds(300, 120); }

}  // namespace tfal::fuzz
