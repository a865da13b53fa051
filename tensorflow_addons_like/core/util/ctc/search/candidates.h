#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"
#include "tensorflow_addons_like/core/util/simd/kernels.h"

namespace tfal::ctc {

// One frame's candidates for the next beam, and how far they may trail.
// The first are the beam's own prefixes, in their places. They may be resting:
// such a candidate has a rank but no entry, since the beam's will do.
class Candidates {
 public:
  explicit Candidates(uint32_t width) : width_(width) {}

  // Starts on a new input. `margin` may be infinite.
  void Reset(double margin) {
    margin_ = margin;
    has_overflowed_ = false;
  }

  // Makes room for `count` more. Invalidates references.
  void Reserve(uint32_t count) {
    if (size_ + count > capacity_) Grow(size_ + count);
  }
  // `reference` is a rank that no parent exceeds. The first `resting` are left
  // for the caller to rank.
  void Begin(double reference, uint32_t resting) {
    reference_ = reference;
    size_ = resting_ = resting;
    best_rank_ = kImpossible;
    threshold_ = kLowest;
  }

  uint32_t size() const { return size_; }
  uint32_t resting() const { return resting_; }
  // A place past size() may be written, and then counted by Resize.
  Entry& operator[](uint32_t place) { return entries_[place]; }
  const Entry& operator[](uint32_t place) const { return entries_[place]; }
  // A gap is a rank less the reference. Keep them up to date, here or by
  // NoteRank.
  float* gaps() { return gaps_.data(); }
  void NoteRank(uint32_t place, double rank) {
    gaps_[place] = rank - reference_;
  }
  // The same, for one that has been counted.
  void Improve(uint32_t place) {
    NoteRank(place, entries_[place].rank);
    best_rank_ = std::max(best_rank_, entries_[place].rank);
  }
  void Drop(uint32_t place) {
    NoteRank(place, entries_[place].rank = kImpossible);
  }
  // `best_rank` is the best of those added.
  void Resize(uint32_t size, double best_rank) {
    size_ = size;
    best_rank_ = std::max(best_rank_, best_rank);
  }

  double best_rank() const { return best_rank_; }
  // No candidate with a gap under it can stay. It is finite, so an
  // impossible one never reaches it.
  double threshold() const { return threshold_; }
  // Raises the threshold to the margin under the best.
  void ApplyMargin() {
    threshold_ = std::max(threshold_, best_rank_ - reference_ - margin_);
  }
  // Raises it to the gap that just the width's number reach.
  void ApplyWidth();
  // Says that `count` of them reach `gap`. Until the width has had to cut,
  // a child is still built to see whether it must.
  void ApplyWidth(uint32_t count, double gap) {
    if ((count >= width_) & has_overflowed_) {
      threshold_ = std::max(threshold_, gap);
    }
  }

  // Lists the places of those that stay, the resting first, and returns their
  // number.
  uint32_t ListSurvivors();
  const int32_t* survivors() const { return survivors_.data(); }
  // Removes those that cannot stay, except the first `kept`.
  void DropLosers(uint32_t kept);

  // Whether the width has ever cut anything off.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  static constexpr double kLowest = std::numeric_limits<double>::lowest();

  void Grow(uint32_t count);
  bool IsBefore(uint32_t a, uint32_t b) const;
  uint32_t BestPlace() const;
  uint32_t CutToWidth(uint32_t survivors);

  const uint32_t width_;
  double margin_ = 0;
  const simd::Kernels& kernels_ = simd::ActiveKernels();
  // These vectors' sizes are their capacities.
  std::vector<Entry> entries_;
  std::vector<float> gaps_;
  std::vector<int32_t> survivors_;
  uint32_t size_ = 0;
  uint32_t resting_ = 0;
  uint32_t capacity_ = 0;
  double reference_ = 0;
  double best_rank_ = 0;
  double threshold_ = 0;
  bool has_overflowed_ = false;
};

inline void Candidates::ApplyWidth() {
  if (size_ <= width_) return;
  constexpr float kUsualRange = 64;
  const float high = best_rank_ - reference_;
  const float low = std::max<double>(threshold_, high - kUsualRange);
  const simd::Cut cut =
      kernels_.bisect(gaps_.data(), size_, low, high, width_, /*slack=*/0);
  if (cut.threshold == low) return;
  threshold_ = std::max<double>(threshold_, cut.threshold);
  has_overflowed_ = true;
}

inline uint32_t Candidates::ListSurvivors() {
  int32_t* const list = survivors_.data();
  uint32_t count = 0;
  if (resting_ > 0) {
    count = kernels_.list_reaching(gaps_.data(), size_, threshold_, list);
  } else {
    // All may have fallen out of a float's range.
    for (uint32_t i = 0; i < size_; ++i) {
      AppendIf<int32_t>(entries_[i].rank - reference_ >= threshold_, i, list,
                        count);
    }
  }
  if (count > width_) count = CutToWidth(count);
  // Rounding can put even the best under a margin of 0.
  if (count == 0) list[count++] = BestPlace();
  return count;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_
