#include "tensorflow_addons_like/core/util/ctc/search/candidates.h"

#include <tuple>

namespace tfal::ctc {

void Candidates::Grow(uint32_t count) {
  const uint32_t capacity = count + count / 2 + 16;
  entries_.resize(capacity);
  gaps_.resize(capacity + simd::kPadding);
  survivors_.resize(capacity + simd::kPadding);
  capacity_ = capacity;
}

// A gap that is large has lost digits that the rank still has. Of equals the
// earlier comes first.
bool Candidates::IsBefore(uint32_t a, uint32_t b) const {
  const auto key = [this](uint32_t place) {
    return std::tuple(-gaps_[place],
                      place < resting_ ? kImpossible : -entries_[place].rank,
                      place);
  };
  return key(a) < key(b);
}

uint32_t Candidates::BestPlace() const {
  uint32_t best = 0;
  for (uint32_t i = 1; i < size_; ++i) best = IsBefore(i, best) ? i : best;
  return best;
}

// For what bisection cannot part: ties, and ranks that are far apart.
uint32_t Candidates::CutToWidth(uint32_t survivors) {
  const auto last = survivors_.begin() + width_ - 1;
  std::nth_element(survivors_.begin(), last, survivors_.begin() + survivors,
                   [this](uint32_t a, uint32_t b) { return IsBefore(a, b); });
  threshold_ = std::max<double>(threshold_, gaps_[*last]);
  std::sort(survivors_.begin(), last + 1);
  has_overflowed_ = true;
  return width_;
}

void Candidates::DropLosers(uint32_t kept) {
  const uint32_t survivors = ListSurvivors();
  size_ = kept;
  for (uint32_t i = 0; i < survivors; ++i) {
    const uint32_t place = survivors_[i];
    if (place < kept) continue;
    gaps_[size_] = gaps_[place];
    entries_[size_++] = entries_[place];
  }
}

}  // namespace tfal::ctc
