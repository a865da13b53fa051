#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

double Model::ScoreSentence(const std::vector<WordId>& words) const {
  std::vector<Cell> history(history_cells()), next(history_cells());
  Start(history.data());
  double total = 0;
  for (const WordId word : words) {
    total += Advance(history.data(), word, next.data());
    history.swap(next);
  }
  return total + Advance(history.data(), kSentenceEnd, next.data());
}

}  // namespace tfal::lm
