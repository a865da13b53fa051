#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search_candidates.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace tfal::ctc {
namespace {

// How many scores from `top` down are at most `score`; it stops at `enough`.
int CountAtMost(const std::vector<float>& heap, size_t top, float score,
                int enough) {
  if (enough == 0 || top >= heap.size() || heap[top] > score) return 0;
  const int count = 1 + CountAtMost(heap, 2 * top + 1, score, enough - 1);
  return count + CountAtMost(heap, 2 * top + 2, score, enough - count);
}

}  // namespace

bool CandidatePool::ExcludesByHeap(float score, int size, int settled) {
  if (heaped_ == 0) {
    heaped_ = std::min(settled, width_);
    heap_.assign(scores_.begin(), scores_.begin() + heaped_);
    heap_.resize(width_, -std::numeric_limits<float>::infinity());
    std::make_heap(heap_.begin(), heap_.end(), std::greater<>());
  }
  for (; heaped_ < settled; ++heaped_) {
    if (scores_[heaped_] <= heap_[0]) continue;
    std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
    heap_.back() = scores_[heaped_];
    std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
  }
  // Each later candidate that is better pushes one of the worst out.
  const int better =
      kernels_->count_above(&scores_[settled], size - settled, score);
  return CountAtMost(heap_, 0, score, better + 1) <= better;
}

void CandidatePool::Grow(int capacity) {
  capacity += capacity / 2;
  const int padded = capacity + simd::kPadding;
  scores_.resize(padded);
  for (auto* column : {&sources_, &labels_, &order_, &higher_, &ties_}) {
    column->resize(padded);
  }
  capacity_ = capacity;
}

// Leaves `width` candidates or a few more.
void CandidatePool::Thin(float ceiling) {
  constexpr float kUsualRange = 48;
  heaped_ = 0;
  was_thinned_ = true;
  const simd::Cut cut = kernels_->bisect(
      scores_.data(), size_, std::max(bound_, ceiling - kUsualRange), ceiling,
      width_, slack());
  if (cut.above < width_ || cut.above > width_ + slack()) return ThinExactly();
  size_ = kernels_->keep_above(columns(), size_, cut.threshold);
  bound_ = std::max(bound_, cut.threshold);
}

// For ties, and for scores that are far apart.
void CandidatePool::ThinExactly() {
  sorted_scores_.assign(scores_.begin(), scores_.begin() + size_);
  const auto last = sorted_scores_.begin() + width_ - 1;
  std::nth_element(sorted_scores_.begin(), last, sorted_scores_.end(),
                   std::greater<>());
  bound_ = *last;
  int ties = width_ - kernels_->count_above(scores_.data(), size_, bound_);
  int kept = 0;
  for (int i = 0; i < size_; ++i) {
    if (scores_[i] > bound_ || (scores_[i] == bound_ && ties-- > 0)) {
      scores_[kept] = scores_[i];
      sources_[kept] = sources_[i];
      labels_[kept++] = labels_[i];
    }
  }
  size_ = kept;
}

int CandidatePool::Rank(float ceiling) {
  if (size_ > width_ + std::max(slack(), 22)) Thin(ceiling);
  if (size_ <= kernels_->rank_limit) {
    // A candidate's place is the number of better ones: no branch to
    // mispredict.
    kernels_->count_higher(scores_.data(), size_, higher_.data());
    std::fill_n(ties_.begin(), size_, 0);
    const int size = size_;
    for (int i = 0; i < size; ++i) order_[higher_[i] + ties_[higher_[i]]++] = i;
  } else {
    std::iota(order_.begin(), order_.begin() + size_, 0);
    std::stable_sort(order_.begin(), order_.begin() + size_,
                     [this](int a, int b) { return scores_[a] > scores_[b]; });
  }
  int count = std::min(size_, width_);
  while (count > 0 && scores_[order_[count - 1]] ==
                          -std::numeric_limits<float>::infinity()) {
    --count;
  }
  return count;
}

}  // namespace tfal::ctc
