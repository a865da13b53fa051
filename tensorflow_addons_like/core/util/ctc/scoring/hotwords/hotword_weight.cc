#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_weight.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

// Fitted to the audiobooks' biasing lists, and checked on calls. The slope is
// steep because noise spells three letters all the time, and six hardly ever.
constexpr double kPerLetter = 4;
constexpr double kOffset = -7.5;
// A network that writes pieces knows the language, and so seldom offers a short
// non-word by chance.
constexpr double kOffsetOfPieces = -5.5;
// A longer phrase is no safer: it differs from its rivals in a word or two.
constexpr double kMostForLength = 16;
// What a model gives a sentence of one rare word that it knows.
constexpr double kRareScore = -16;
// For a Chinese character or a Hangul syllable. Three would write too many
// words of two characters that nobody said.
constexpr double kLettersPerSyllable = 2;
constexpr double kLowest = 1;
// Labels may be read in several ways, and this many segmentations are followed.
constexpr size_t kBeamWidth = 8;

double CountLetters(std::string_view spelling, double per_syllable) {
  double letters = 0;
  for (const char32_t code : DecodeUtf8(spelling)) {
    letters += code >= 0x3400 && code < 0xd800 ? per_syllable : code != ' ';
  }
  return letters;
}

double WeightOfVersion2(std::string_view spelling,
                        std::optional<double> share) {
  const double letters = std::min(CountLetters(spelling, 3), 14.0);
  return share ? 0.75 * letters - 7.8 - *share : 1.25 * letters - 3.5;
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

double AutoWeigher::Weigh(std::string_view spelling) const {
  std::optional<double> share;  // Of the model, in the phrase's score.
  if (scorer_ != nullptr) {
    const std::vector<int32_t> labels = keys_.LabelsOf(spelling);
    if (!labels.empty()) share = ScoreAsSentence(*scorer_, labels);
    if (share) *share *= lm_weight_;
  }
  if (rule_ == AutoRule::kOfVersion2) {
    return std::max(WeightOfVersion2(spelling, share), kLowest);
  }
  const double letters = CountLetters(spelling, kLettersPerSyllable);
  const double offset =
      keys_.labels().has_pieces() && !keys_.labels().are_words()
          ? kOffsetOfPieces
          : kOffset;
  return std::max(std::min(kPerLetter * letters + offset, kMostForLength) -
                      std::log(phrases_) +
                      (share ? lm_weight_ * kRareScore - *share : 0),
                  kLowest);
}

}  // namespace tfal::ctc
