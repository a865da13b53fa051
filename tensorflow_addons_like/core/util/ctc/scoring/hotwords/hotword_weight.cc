#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_weight.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

// Speech in letters and in pieces, clean and noisy, does best near these.
struct Line {
  double per_letter, offset;
};
constexpr Line kWithModel = {0.75, -7.8};
constexpr Line kWithoutModel = {1.25, -3.5};
// A longer phrase is no safer: it differs from its rivals in a word or two.
constexpr double kMostLetters = 14;
constexpr double kLowest = 1;
// Labels may be read in several ways, and this many segmentations are followed.
constexpr size_t kBeamWidth = 8;

// A Chinese character or a Hangul syllable says as much as three letters.
double CountLetters(std::string_view spelling) {
  double letters = 0;
  for (const char32_t code : DecodeUtf8(spelling)) {
    letters += code >= 0x3400 && code < 0xd800 ? 3 : code != ' ';
  }
  return letters;
}

}  // namespace

std::optional<double> ScoreAsSentence(const Scorer& scorer,
                                      const std::vector<int32_t>& labels) {
  const uint32_t size = scorer.traits().context_size;
  std::vector<std::byte> contexts(size), children;
  std::vector<uint32_t> beam = {0};  // Offsets into `contexts`.
  const auto context = [&contexts](uint32_t offset) -> const Context& {
    return *reinterpret_cast<const Context*>(&contexts[offset]);
  };
  scorer.Start(contexts.data());
  for (const int32_t label : labels) {
    const int ways = scorer.Ways(label);
    children.resize(ways * beam.size() * size);
    for (int way = 0; way < ways; ++way) {
      scorer.Extend(MoveOf(label, way), contexts.data(), beam.data(),
                    beam.size(), &children[way * beam.size() * size]);
    }
    contexts.swap(children);
    beam.clear();
    for (uint32_t offset = 0; offset < contexts.size(); offset += size) {
      if (context(offset).bias != kImpossible) beam.push_back(offset);
    }
    if (beam.empty()) return std::nullopt;
    std::stable_sort(beam.begin(), beam.end(), [&](uint32_t a, uint32_t b) {
      return context(a).bias > context(b).bias;
    });
    beam.resize(std::min(beam.size(), kBeamWidth));
  }
  std::optional<double> best;
  for (const uint32_t offset : beam) {
    const TextScores scores = scorer.End(context(offset));
    if (scores.bias != kImpossible && (!best || scores.lm_score > *best)) {
      best = scores.lm_score;
    }
  }
  return best;
}

double AutoWeight(std::string_view spelling, const HotwordKeys& keys,
                  const Scorer* scorer, double lm_weight) {
  std::optional<double> score;
  if (scorer != nullptr && lm_weight != 0) {
    const std::vector<int32_t> labels = keys.LabelsOf(spelling);
    if (!labels.empty()) score = ScoreAsSentence(*scorer, labels);
  }
  const Line line = score ? kWithModel : kWithoutModel;
  const double letters = std::min(CountLetters(spelling), kMostLetters);
  return std::max(
      line.per_letter * letters + line.offset - lm_weight * score.value_or(0),
      kLowest);
}

}  // namespace tfal::ctc
