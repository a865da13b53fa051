// The numbers that were chosen, and that can change what the decoder's searches
// find. Scores are natural logs. "auto" weights are fitted in
// hotword_weight.cc.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTANTS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTANTS_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tfal::ctc {

// The beam.

// An alignment that parted from the leader's this many frames ago is dropped.
// Old ties would fill the beam, and keep a stream's text from becoming final.
inline constexpr int32_t kHorizon = 256;
// An n-best list is made of such ties, so it keeps them for longer.
inline constexpr int32_t kNbestHorizon = 2048;

// How far behind the best a hypothesis may be, and still hope to overtake one
// with its recombination key by mass that it has yet to gather. In a full beam
// of equals each has log(width) less than all. Rivals that far behind would
// only keep the beam full, and a narrow beam still needs a few.
inline double HopeMargin(uint32_t beam_width) {
  return std::max(std::log(beam_width) - 1, 1.25);
}

// Models and hotwords.

// Many models give <unk> a token value such as -99, which would forbid every
// name. This is about what a word that is seen once in 10,000 scores.
// Without this floor a small model with -99 made 35% word errors on
// parakeet-calls in place of 13%, and 58% on phones in place of 32%. A model of
// labels made 20% in place of 8%. None of those sets chose the value.
inline constexpr float kLowestUnknownScore = -9.5f;
// "ball,and" must lose to "ball, and". This is about the least that mends
// printed lines; any more would break up "docs.python.org" on a slight doubt.
inline constexpr double kMissingSpaceScore = -9;
// Each digit of an unknown number: one in ten, on the spelling model's scale.
inline constexpr float kDigitScore = -1.4f;
// A small vocabulary must not forbid the letters that it happens to lack.
inline constexpr float kLowestLetterScore = -6;
// Flatter than the true probabilities, as names are spelled unlike other words.
inline constexpr float kSpellingScale = 0.6f;
// The most that a hotword is paid before it is complete. More would push the
// other hypotheses out of the beam before the phrase has a chance to fail.
inline constexpr double kMostHotwordAdvance = 8;

// Constraints.

// The first floor of a trellis leaves the best path this much to lose. It only
// changes the time: half of the printed fields lose less.
inline constexpr double kFirstLoss = 2;
// A larger vocabulary is pruned, since exactness takes time for every prefix.
inline constexpr size_t kMostWordsForExactness = 1000;
// In frames. Without it, a stream would hold all of an endless silence.
inline constexpr int32_t kLongestPauseInWord = 4096;
// Rounded probabilities are often 0. Under a vocabulary, one such frame in a
// word that is not listed must not cost the whole text.
inline constexpr float kImpossibleBlankScore = -1e4;

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_CONSTANTS_H_
