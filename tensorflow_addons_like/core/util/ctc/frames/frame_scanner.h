// The pass over each frame that every search shares: it converts, checks,
// normalises and selects labels, a cache-sized block of frames at a time.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_FRAME_SCANNER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_FRAME_SCANNER_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/simd/kernels.h"

namespace tfal::ctc {

// The numbers are stored in decoder files.
enum class InputType : uint8_t { kAuto = 0, kLogits = 1, kProbabilities = 2 };

// How far from 1 a frame may sum, for kAuto to take it for probabilities.
inline constexpr float kProbabilitySumTolerance = 0.01f;

// Which non-blank labels of a frame are listed. Labels at -inf never are.
struct LabelSelection {
  int64_t size = 0;   // Only this many of the best; 0 is off.
  float margin = -1;  // Only those this close to the best; negative is off.

  // Throws InvalidArgument.
  void Check() const;
};

// Valid until the scanner's next Scan.
struct Frame : ScannedFrame {
  // Of every class. One that a TopK leaves out has -inf or, from a scanner that
  // lists no labels, the most that it can have.
  const float* logits;
};

class FrameScanner {
 public:
  // Lists no labels, for callers that pick their own from `Frame::logits`.
  FrameScanner(int classes, int blank, InputType input_type,
               const simd::Kernels& kernels = simd::ActiveKernels());
  FrameScanner(int classes, int blank, InputType input_type,
               LabelSelection selection,
               const simd::Kernels& kernels = simd::ActiveKernels());

  // Scans a block from frame `begin`, and returns how many frames it holds.
  // Throws InvalidArgument for a bad frame, whose number counts from
  // `frame_offset`. `emissions` must outlive the use of the block.
  int Scan(const Emissions& emissions, int64_t begin, int64_t frame_offset = 0);

  int classes() const { return classes_; }
  float margin() const { return margin_; }  // It may be infinite.
  // Holds from the next Scan on.
  void Select(LabelSelection selection);

  // A frame of the block, with its selected labels best first; ties go to the
  // lower index. Call it once per frame.
  Frame Get(int index) {
    const int begin = ends_[index];
    const float* const row = rows_ + index * row_stride_;
    Frame frame{{peaks_[index], log_sums_[index], row[blank_],
                 ends_[index + 1] - begin, &labels_[begin], &selected_[begin]},
                row};
    if (frame.count > 1) Rank(frame);
    return frame;
  }

  // The labels that the block's first `frames` frames may select, in no order.
  std::pair<const int32_t*, int> Selected(int frames) const {
    return {labels_.get(), ends_[frames]};
  }

  // The most that a class can have which that frame's TopK leaves out, or -inf.
  float UnlistedLogit(int index) const {
    return rows_ == spread_.data() ? rests_[index]
                                   : -std::numeric_limits<float>::infinity();
  }

  // What the frames so far have shown of an input.
  struct Guess {
    InputType type;  // kAuto until the first.
    // Whether a TopK may have left out a class that would have been selected.
    bool lacks_classes = false;
  };
  Guess guess() const { return guess_; }
  void set_guess(Guess guess) { guess_ = guess; }
  // Empty unless a TopK may have left out too much.
  const char* Warning(bool lacks_classes = false) const;

 private:
  static constexpr int kMaxBlockFrames = 64;

  void Rank(Frame& frame);
  void RankMany(Frame& frame);
  void ScanTopK(const Emissions& top, int64_t begin, int frames,
                int64_t frame_offset);
  void GuessInputType(const Emissions& emissions, int64_t begin);
  const float* AsFloats(const Emissions& emissions, int64_t frame, float* row);
  void ConvertBlock(const Emissions& emissions, int64_t begin, int frames,
                    int64_t frame_offset);
  float* ConversionBuffer();

  const simd::Kernels* kernels_;
  int classes_;
  int blank_;
  bool is_declared_;  // Whether the input's type was given.
  Guess guess_;
  int wanted_;
  float margin_;  // As in simd::ScanRequest.
  int block_frames_;

  const float* rows_ = nullptr;
  int64_t row_stride_ = 0;
  std::unique_ptr<float[]> converted_;
  std::unique_ptr<int32_t[]> labels_;
  std::unique_ptr<float[]> selected_;
  std::unique_ptr<float[]> scratch_;
  std::vector<std::pair<float, int32_t>> ranking_;
  float peaks_[kMaxBlockFrames + simd::kPadding];
  float log_sums_[kMaxBlockFrames + simd::kPadding];
  int32_t ends_[1 + kMaxBlockFrames] = {};

  // For a TopK.
  std::vector<float> spread_;           // The block's rows.
  std::vector<int32_t> spread_places_;  // Where they are not -inf.
  std::vector<uint64_t> listed_in_;     // By class, the last frame that had it.
  uint64_t top_frames_ = 0;
  float rests_[kMaxBlockFrames];  // The most that a class left out can have.
};

inline void FrameScanner::Rank(Frame& frame) {
  if (frame.count > 16) return RankMany(frame);
  for (int i = 1; i < frame.count; ++i) {
    const float logit = frame.selected[i];
    const int32_t label = frame.labels[i];
    int at = i;
    for (; at > 0 && frame.selected[at - 1] < logit; --at) {
      frame.selected[at] = frame.selected[at - 1];
      frame.labels[at] = frame.labels[at - 1];
    }
    frame.selected[at] = logit;
    frame.labels[at] = label;
  }
  if (frame.count > wanted_) frame.count = wanted_;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_FRAME_SCANNER_H_
