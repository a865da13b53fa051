#include "tensorflow_addons_like/core/util/ctc/default_weights.h"

#include <algorithm>
#include <cmath>

#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"

namespace tfal::ctc {
namespace {

// benchmarks/defaults.py prints the errors around each of these.

// Phones say nothing of which word was meant, so the model must.
constexpr Weights kPhones = {0.9, 0.3};
// A network that writes pieces of words has learnt much of the language itself.
constexpr Weights kPieces = {0.2, 0.3};
constexpr int kFewestPieces = 256;
// One that spells speech letter by letter has not.
constexpr Weights kLetters = {0.6, 0.3};
// Print is clear but for its spaces. The bonus gives back what the model
// charges for an average word, or words would be run together.
constexpr Weights kPrint = {0.3, 2.0};
// For a model of a script without spaces, such as Chinese.
constexpr double kUnspacedWeight = 0.45;
// Such a character costs the model as much as a word does. It must earn that
// back and a little more, or the search would rather drop it.
constexpr double kUnspacedRefund = 4.0 / 3;

// Networks for speech seldom write both cases, and then seldom digits.
bool ArePrinted(const Labels& labels) {
  const auto& names = labels.names();
  return !labels.has_pieces() && labels.has_both_cases() &&
         std::find(names.begin(), names.end(), "0") != names.end();
}

}  // namespace

Weights DefaultWeights(const Labels& labels, const lm::Model* model,
                       bool has_lexicon) {
  const bool are_pieces = labels.has_pieces() && labels.size() >= kFewestPieces;
  Weights weights = has_lexicon          ? kPhones
                    : are_pieces         ? kPieces
                    : ArePrinted(labels) ? kPrint
                                         : kLetters;
  if (model == nullptr) return {weights.lm_weight, 0};
  const double cost = has_lexicon ? 0 : UnspacedCharacterCost(*model);
  if (cost > 0) {
    if (!are_pieces) weights.lm_weight = kUnspacedWeight;
    // Rounded, to be easy to read and type.
    weights.word_bonus = std::round(10 * kUnspacedRefund * weights.lm_weight *
                                    std::max(cost, 1.0)) /
                         10;
  }
  return weights;
}

}  // namespace tfal::ctc
