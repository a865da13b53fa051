#include "tensorflow_addons_like/core/util/ctc/search/candidates.h"

#include <utility>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

namespace tfal::ctc {

void Candidates::Grow(uint32_t count) {
  const uint32_t capacity = count + count / 2 + 16;
  entries_.resize(capacity);
  gaps_.resize(capacity + simd::kPadding);
  survivors_.resize(capacity + 1);
  capacity_ = capacity;
}

// Finds a threshold that just `width_` candidates reach, and never fewer. Each
// try is one vectorised count.
void Candidates::Bisect() {
  constexpr int kTries = 16;
  constexpr float kUsualRange = 64;
  float high = best_rank_ - reference_;
  float low = std::max<double>(threshold_ - reference_, high - kUsualRange);
  const auto count_above = [&](float gap) -> uint32_t {
    return kernels_.count_above(gaps_.data(), size_, gap);
  };
  if (count_above(low) <= width_) return;
  for (int i = 0; i < kTries; ++i) {
    const float middle = 0.5f * (low + high);
    const uint32_t above = count_above(middle);
    low = Choose(above >= width_, middle, low);
    high = Choose(above >= width_, high, middle);
    if (above == width_) break;
  }
  threshold_ = std::max(threshold_, reference_ + low);
  has_overflowed_ = true;
}

// For what bisection cannot part: ties, where the earlier stays, and ranks that
// are far apart.
uint32_t Candidates::CutToWidth(uint32_t survivors) {
  const auto last = survivors_.begin() + width_ - 1;
  std::nth_element(survivors_.begin(), last, survivors_.begin() + survivors,
                   [this](uint32_t a, uint32_t b) {
                     return std::pair(-entries_[a].rank, a) <
                            std::pair(-entries_[b].rank, b);
                   });
  threshold_ = entries_[*last].rank;
  std::sort(survivors_.begin(), last + 1);
  has_overflowed_ = true;
  return width_;
}

void Candidates::DropLosers(uint32_t kept) {
  const uint32_t survivors = ListSurvivors();
  size_ = kept;
  for (uint32_t i = 0; i < survivors; ++i) {
    if (survivors_[i] < kept) continue;
    gaps_[size_] = gaps_[survivors_[i]];
    entries_[size_++] = survivor(i);
  }
}

}  // namespace tfal::ctc
