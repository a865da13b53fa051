#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

#include <cstring>

#include "tensorflow_addons_like/core/util/lm/walker.h"

namespace tfal::ctc {

Scorer::Scorer(const Labels& labels, const lm::Model* model) : labels_(labels) {
  if (model == nullptr) return;
  walker_ = std::make_unique<lm::Walker>(*model);
  traits_.is_for_one_search = walker_->numbers_histories();
}

Scorer::~Scorer() = default;

// Any four bytes may be a state, so no part has to say where it keeps its own.
// Mistaking a score for one only keeps a history a little longer.
void Scorer::ForgetAllBut(const std::byte* contexts, size_t size) const {
  if (walker_ == nullptr || !walker_->IsCrowded()) return;
  for (size_t at = 0; at < size; at += alignof(lm::State)) {
    lm::State state;
    std::memcpy(&state, contexts + at, sizeof state);
    walker_->Keep(state);
  }
  walker_->DropOthers();
}

}  // namespace tfal::ctc
