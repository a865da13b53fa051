#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/simd/kernels.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"

namespace tfal::ctc {

// One frame's candidates for the next beam, and the rank that they must reach.
// The first are the beam's own prefixes, in their places.
class Candidates {
 public:
  static constexpr uint32_t kNoLifeline = ~uint32_t{0};

  // A negative `margin` is off.
  Candidates(uint32_t width, double margin)
      : width_(width), margin_(margin < 0 ? -kImpossible : margin) {}

  // Leaves all pruning to the caller, who makes the losers impossible.
  void StopPruning() {
    width_ = std::numeric_limits<uint32_t>::max();
    margin_ = -kImpossible;
  }

  // Makes room for `count` more. Invalidates references.
  void Reserve(uint32_t count) {
    if (size_ + count > capacity_) Grow(size_ + count);
  }
  // `reference` is a rank that no parent exceeds.
  void Begin(double reference) {
    reference_ = reference;
    size_ = 0;
    best_rank_ = kImpossible;
    threshold_ = kLowest;
    lifeline_ = kNoLifeline;
  }

  uint32_t size() const { return size_; }
  // A place past size() may be written, and then counted by Resize.
  Entry& operator[](uint32_t place) { return entries_[place]; }
  const Entry& operator[](uint32_t place) const { return entries_[place]; }
  // Call it whenever a candidate has a new rank.
  void NoteRank(uint32_t place, double rank) {
    gaps_[place] = rank - reference_;
  }
  // The same, for one that has been counted.
  void Improve(uint32_t place) {
    NoteRank(place, entries_[place].rank);
    best_rank_ = std::max(best_rank_, entries_[place].rank);
  }
  void Drop(uint32_t place) {
    if (place == lifeline_) return;
    NoteRank(place, entries_[place].rank = kImpossible);
  }
  // `best_rank` is the best of those added.
  void Resize(uint32_t size, double best_rank) {
    size_ = size;
    best_rank_ = std::max(best_rank_, best_rank);
  }

  double best_rank() const { return best_rank_; }
  // No candidate under it can stay, except the lifeline. It is finite, so an
  // impossible one never reaches it.
  double threshold() const { return threshold_; }
  // Raises the threshold to the margin under the lifeline, or else the best.
  void ApplyMargin() {
    const double from =
        lifeline_ == kNoLifeline
            ? best_rank_
            : std::max(lifeline_rank_, best_rank_ - lifeline_reach_);
    threshold_ = std::max(threshold_, from - margin_);
  }
  // Raises it to the rank that just the width's number reach.
  void ApplyWidth() {
    if (size_ > width_) Bisect();
  }
  // This one stays whatever its rank, if need be on top of the width. The
  // margin counts from it, but from no more than `reach` under the best.
  void SetLifeline(uint32_t place, double reach) {
    lifeline_reach_ = reach;
    lifeline_ = place;
    lifeline_rank_ = entries_[place].rank;
    best_rank_ = std::max(best_rank_, lifeline_rank_);
  }

  // Lists those that stay, and returns their number.
  uint32_t ListSurvivors();
  const Entry& survivor(uint32_t i) const { return entries_[survivors_[i]]; }
  // Removes those that cannot stay, except the first `kept`.
  void DropLosers(uint32_t kept);

  // Whether the width has ever cut anything off.
  bool has_overflowed() const { return has_overflowed_; }
  void ForgetOverflow() { has_overflowed_ = false; }

 private:
  static constexpr double kLowest = std::numeric_limits<double>::lowest();

  void Grow(uint32_t count);
  void Bisect();
  uint32_t CutToWidth(uint32_t survivors);

  uint32_t width_;
  double margin_;
  const simd::Kernels& kernels_ = simd::ActiveKernels();
  // These vectors' sizes are their capacities.
  std::vector<Entry> entries_;
  std::vector<float> gaps_;  // Each rank less reference_, for vector code.
  std::vector<uint32_t> survivors_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
  double reference_ = 0;
  double best_rank_ = 0;
  double threshold_ = 0;
  uint32_t lifeline_ = kNoLifeline;
  double lifeline_rank_ = 0;
  double lifeline_reach_ = 0;
  bool has_overflowed_ = false;
};

inline uint32_t Candidates::ListSurvivors() {
  const uint32_t size = size_;
  const double threshold = threshold_;
  uint32_t* const list = survivors_.data();
  uint32_t count = 0;
  for (uint32_t i = 0; i < size; ++i) {
    AppendIf(entries_[i].rank >= threshold, i, list, count);
  }
  if (count > width_) count = CutToWidth(count);
  if (lifeline_ != kNoLifeline &&
      std::find(list, list + count, lifeline_) == list + count) {
    list[count++] = lifeline_;
  }
  return count;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CANDIDATES_H_
