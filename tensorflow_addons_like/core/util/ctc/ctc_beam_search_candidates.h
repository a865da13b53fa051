#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_CANDIDATES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_CANDIDATES_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow_addons_like/core/util/simd/kernels.h"

namespace tfal::ctc {

// Finds the `width` best of a sequence of candidates without keeping them
// sorted. They are appended in order, and thinned out in bulk now and then.
// Of two equal scores the earlier wins.
//
// The pool holds every candidate so far that is above bound(), and unless that
// is -inf, `width` of them reach it. So a candidate is out of the best `width`
// exactly if it is under the bound, or `width` in the pool are above it.
class CandidatePool {
 public:
  CandidatePool(int width, const simd::Kernels& kernels)
      : width_(width), kernels_(&kernels) {}

  // The columns, with room for `extra` candidates after size().
  simd::CandidateColumns Reserve(int extra) {
    if (size_ + extra > capacity_) Grow(size_ + extra);
    return columns();
  }
  simd::CandidateColumns columns() {
    return {scores_.data(), sources_.data(), labels_.data()};
  }

  int size() const { return size_; }
  void set_size(int size) { size_ = size; }
  float bound() const { return bound_; }
  // Call it when the pool has been filled anew.
  void set_bound(float bound) {
    bound_ = bound;
    heaped_ = 0;
    was_thinned_ = false;
  }
  bool was_thinned() const { return was_thinned_; }

  // Whether `score` was out of the best when the pool had `size` candidates.
  // The first `settled` of them no longer change; it never decreases, except by
  // thinning.
  bool Excludes(float score, int size, int settled) {
    if (score < bound_) return true;
    return width_ <= kWidestToCount
               ? kernels_->count_above(scores_.data(), size, score) >= width_
               : size >= width_ && ExcludesByHeap(score, size, settled);
  }

  // Raises the bound if the pool has grown enough to be worth it. No candidate
  // is above `ceiling`.
  void ThinIfCrowded(float ceiling) {
    if (size_ >= 2 * width_ + 32) Thin(ceiling);
  }

  // Lists the best `width` that are above -inf, best first, as positions in the
  // columns. Returns how many.
  int Rank(float ceiling);
  const int32_t* order() const { return order_.data(); }

 private:
  // Counting for each question takes time that grows with the width's square.
  static constexpr int kWidestToCount = 4096;

  bool ExcludesByHeap(float score, int size, int settled);
  void Grow(int capacity);
  void Thin(float ceiling);
  void ThinExactly();
  int slack() const { return width_ / 8 + 6; }

  int width_;
  const simd::Kernels* kernels_;
  int size_ = 0;
  int capacity_ = -1;
  bool was_thinned_ = false;
  float bound_ = -std::numeric_limits<float>::infinity();
  std::vector<float> scores_;
  std::vector<int32_t> sources_;
  std::vector<int32_t> labels_;
  std::vector<int32_t> order_;
  std::vector<int32_t> higher_;
  std::vector<int32_t> ties_;
  std::vector<float> sorted_scores_;
  // The best `width` scores of the first `heaped_` candidates, worst on top.
  std::vector<float> heap_;
  int heaped_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_CANDIDATES_H_
