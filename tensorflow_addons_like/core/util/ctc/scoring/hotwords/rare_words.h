// The weights under which a lattice tells how likely a phrase is to have been
// said. A word earns them wherever it stands. Were they paid for a whole
// phrase, "is now approved" would win over a clear "is not approved".
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_RARE_WORDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_RARE_WORDS_H_

#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// Under ln 99, so that a label at 0.01 stays behind a clear one.
inline constexpr double kMostOnAGuess = 4.5;

// What a decoder charges for words. The scorer has no hotwords.
struct Charges {
  const lm::Model& model;
  const Scorer& scorer;
  double lm_weight;
  // A model may charge "febrile" as much as "afebrile". If only one of them got
  // that back, it would outweigh any sound. So it gets at most kMostOnAGuess,
  // unless the search gives a clear label no rivals.
  bool are_repaid_in_full;
};

// Pays the rare words of `phrases`, or else a phrase's own weight. The
// decoder's `hotwords` are expected too, so their rare words are paid alike,
// but their weights are left out. `charges` is null without a model. Throws
// InvalidArgument.
std::shared_ptr<const Hotwords> PayRareWords(
    const std::vector<Hotword>& phrases, std::vector<Hotword> hotwords,
    const std::shared_ptr<const HotwordKeys>& keys, const Charges* charges);

// Whether `pay`, from PayRareWords, has anything for some way to say `phrase`.
bool IsPaid(const Hotword& phrase, const Hotwords& pay);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_RARE_WORDS_H_
