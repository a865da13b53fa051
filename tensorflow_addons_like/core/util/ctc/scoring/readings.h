// What each label does to the word that is being spelled.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_READINGS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_READINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// A stretch of a label that has one effect. "▁the" is a space and letters.
struct Stroke {
  enum Kind : uint8_t {
    kLetters,
    kSpace,
  };

  Kind kind;
  std::string key;  // In the form in which words are compared.
};

// The usual reading, one byte within a word, which needs no loop.
struct Letter {
  int32_t label;
  char text;
  char key;
};

struct Reading {
  int32_t label;
  std::string_view text;
  std::vector<Stroke> strokes;
  std::optional<Letter> letter;  // If it is just that.
};

class Readings {
 public:
  // `labels` must outlive the readings.
  Readings(const Labels& labels, bool fold_case);

  int Ways(int32_t) const { return 1; }
  const Reading& Of(Move move) const { return readings_[move]; }

 private:
  std::vector<Reading> readings_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_READINGS_H_
