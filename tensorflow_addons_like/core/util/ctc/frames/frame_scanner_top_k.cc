// The pass over frames that list only their best classes. Each is spread over a
// row of all the classes, so that whoever reads it sees no difference.

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// How far from 1 rounding may take a frame's sum, even in bfloat16.
constexpr float kSumTolerance = 0.05f;
// Normalising rounds, and may push a label from the margin's edge to just past
// it. In float16 many labels lie exactly on that edge.
constexpr float kRounding = 1e-6f;

}  // namespace

void FrameScanner::ScanTopK(const Emissions& top, int64_t begin, int frames,
                            int64_t frame_offset) {
  if (top.classes < 1 || top.classes > classes_) {
    throw InvalidArgument(Concat("the TopK has ", top.classes,
                                 " classes a frame, but there are ", classes_,
                                 " labels"));
  }
  const int k = static_cast<int>(top.classes);
  spread_.resize(block_frames_ * classes_, -kInfinity);
  listed_in_.resize(classes_);
  for (const int32_t place : spread_places_) spread_[place] = -kInfinity;
  spread_places_.clear();
  rows_ = spread_.data();
  row_stride_ = classes_;

  for (int i = 0; i < frames; ++i) {
    const auto refuse = [&](const auto&... complaint) {
      throw InvalidArgument(Concat(top.Locate(frame_offset + begin + i),
                                   ": the TopK ", complaint...));
    };
    const float* const values = AsFloats(top, begin + i, ConversionBuffer());
    const int32_t* const classes = top.ClassesOf(begin + i);
    int32_t* const labels = &labels_[ends_[i]];
    float* const selected = &selected_[ends_[i]];
    int32_t unused;
    kernels_->scan(
        {values, 0, 1, k, -1, -1, 0},
        {peaks_ + i, log_sums_ + i, &unused, labels, selected, scratch_.get()});
    const float peak = peaks_[i];
    const float sum = std::exp(peak + log_sums_[i]);
    if (std::isnan(sum)) {
      refuse(
          "holds NaN or +inf, or nothing but -inf; so did the emissions, or "
          "input_type does not describe them");
    }
    if (sum > 1 + kSumTolerance) {
      refuse("must hold log-probabilities, but its probabilities sum to ", sum,
             "; normalise over all the classes before choosing the best");
    }

    float* const row = &spread_[i * classes_];
    const float floor = std::max(peak - margin_ - kRounding,
                                 std::numeric_limits<float>::lowest());
    // No class that is left out is likelier.
    float rest = std::log(1 + 2 * kSumTolerance - sum);
    int count = 0;
    ++top_frames_;
    for (int j = 0; j < k; ++j) {
      const int32_t label = classes[j];
      if (label < 0 || label >= classes_) {
        refuse("has class ", label, ", which is out of range for ", classes_,
               " labels");
      }
      if (std::exchange(listed_in_[label], top_frames_) == top_frames_) {
        refuse("has class ", label, " twice");
      }
      if (label == blank_) continue;
      rest = std::min(rest, values[j]);
      if (values[j] >= floor) labels[count++] = label;
    }
    if (listed_in_[blank_] != top_frames_) {
      refuse("lacks the blank, class ", blank_);
    }
    rests_[i] = k < classes_ ? rest : -kInfinity;

    if (margin_ < 0) {
      count = 0;
      std::fill_n(row, classes_, std::nextafter(rests_[i], -kInfinity));
    } else if (rests_[i] >= floor && count < wanted_) {
      guess_.lacks_classes = true;
    }
    for (int j = 0; j < k; ++j) {
      spread_places_.push_back(i * classes_ + classes[j]);
      row[classes[j]] = values[j];
    }
    std::sort(labels, labels + count);  // Ties go to the lower index.
    for (int j = 0; j < count; ++j) selected[j] = row[labels[j]];
    ends_[i + 1] = ends_[i] + count;
    log_sums_[i] = -peak;
  }
}

}  // namespace tfal::ctc
