// What every kind of language model offers.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"

namespace tfal::lm {

// An index into the vocabulary. Every model has these three first.
using WordId = uint32_t;
inline constexpr WordId kUnknownWord = 0;
inline constexpr WordId kSentenceStart = 1;
inline constexpr WordId kSentenceEnd = 2;
inline constexpr WordId kFirstOrdinaryWord = 3;
inline constexpr std::string_view kSpecialWords[] = {"<unk>", "<s>", "</s>"};

// A model keeps as much of the history as can still affect a score in a fixed
// number of cells, which the caller owns. Equal cells give equal scores to
// every continuation.
using Cell = uint32_t;

// A history in 32 bits: the one cell of our own format, or the number that a
// Walker gave to a wider model's cells.
using State = uint32_t;

struct Transition {
  float score;
  State next;
};

// Starts the tags of a saved model's sections, unless it is part of a mixture.
inline constexpr std::string_view kModelPrefix = "lm.";

// Immutable, and safe to share between threads. Scores are natural logs, and
// always finite. A word past the vocabulary is kUnknownWord.
class Model {
 public:
  virtual ~Model() = default;

  // The number of unigrams, of bigrams, and so on.
  virtual const std::vector<uint64_t>& counts() const = 0;
  int order() const { return counts().size(); }

  virtual WordId vocabulary_size() const = 0;
  // The bytes belong to the model.
  virtual std::string_view Spelling(WordId word) const = 0;
  // kUnknownWord if the model lacks it.
  virtual WordId Find(std::string_view word) const = 0;

  // The score with no history at all.
  virtual float UnigramScore(WordId word) const = 0;
  // The score of `words` and </s>, after <s>.
  double ScoreSentence(const std::vector<WordId>& words) const;

  // A search asks for these through a Walker.
  virtual int history_cells() const = 0;
  // Writes the history that is just <s>.
  virtual void Start(Cell* history) const = 0;
  // Scores `word`, and writes the history after it to `next`, which must not
  // overlap `history`.
  virtual float Advance(const Cell* history, WordId word, Cell* next) const = 0;
  // A hint that this Advance will soon be asked for.
  virtual void Anticipate(const Cell* history, WordId word) const = 0;

  // Adds sections whose tags start with `prefix`, of three characters.
  virtual void AddSections(ContainerWriter& file,
                           std::string_view prefix) const = 0;
  void AddTo(ContainerWriter& file) const { AddSections(file, kModelPrefix); }
};

// ARPA files' stand-in for the base-10 log of 0.
inline constexpr float kLogOfZero = -99;
// A base-10 log of this size is as good as infinite.
inline constexpr float kMaxLogMagnitude = 1000;

// Finite even for NaN, and small enough that sums of scores stay so.
inline float ToNaturalLog(float log10) {
  constexpr float kLimit = 1e5f;
  constexpr double kLn10 = 2.302585092994046;
  return (log10 > -kLimit ? std::min(log10, kLimit) : -kLimit) * kLn10;
}

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_
