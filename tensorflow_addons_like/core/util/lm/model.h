// All that the decoder needs from a language model.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_

#include <cstdint>
#include <string_view>

namespace tfal::lm {

// An index into the vocabulary. Every model has these three first.
using WordId = uint32_t;
inline constexpr WordId kUnknownWord = 0;
inline constexpr WordId kSentenceStart = 1;
inline constexpr WordId kSentenceEnd = 2;
inline constexpr WordId kFirstOrdinaryWord = 3;

// As much of the history as can still affect a score: equal states give equal
// scores to every continuation.
using State = uint32_t;

struct Transition {
  float score;  // Natural log; always finite.
  State next;
};

// Immutable, and safe to share between threads.
class Model {
 public:
  virtual ~Model() = default;

  virtual WordId vocabulary_size() const = 0;
  // The bytes belong to the model.
  virtual std::string_view Spelling(WordId word) const = 0;

  // The history that is just <s>.
  virtual State start_state() const = 0;
  // No history at all, which gives unigram scores.
  virtual State empty_state() const = 0;
  virtual Transition Score(State state, WordId word) const = 0;
  // A hint that this Score will soon be asked for.
  virtual void Anticipate(State, WordId) const {}
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_H_
