#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr int kBlockValues = 4096;

// Throws if `row` holds NaN or +inf, or nothing but -inf.
void CheckFinite(const float* row, int classes, const std::string& where) {
  bool any_finite = false;
  for (int i = 0; i < classes; ++i) {
    if (std::isnan(row[i]) || row[i] == kInfinity) {
      throw InvalidArgument(Concat(where, ": class ", i, " is ",
                                   std::isnan(row[i]) ? "NaN" : "+inf"));
    }
    any_finite |= row[i] > -kInfinity;
  }
  if (!any_finite) {
    throw InvalidArgument(Concat(where, ": every class is -inf"));
  }
}

bool InUnitRange(simd::ValueSummary values) {
  return values.min >= 0 && values.max <= 1 && values.sum > 0;
}

bool SumsToOne(simd::ValueSummary values) {
  return std::abs(values.sum - 1) <= kProbabilitySumTolerance;
}

// A float could not hold every double logit, but it holds their differences.
void NarrowLogits(const double* logits, int classes, float* out) {
  double peak = -kInfinity;
  for (int i = 0; i < classes; ++i) {
    if (std::isfinite(logits[i])) peak = std::max(peak, logits[i]);
  }
  if (peak == -kInfinity) peak = 0;
  for (int i = 0; i < classes; ++i) {
    out[i] = static_cast<float>(logits[i] - peak);
  }
}

}  // namespace

void LabelSelection::Check() const {
  if (size < 0) {
    throw InvalidArgument(Concat("label_selection_size is ", size,
                                 ", but must be 0 (off) or more"));
  }
  if (std::isnan(margin)) {
    throw InvalidArgument("label_selection_margin is NaN");
  }
}

FrameScanner::FrameScanner(int classes, int blank, InputType input_type,
                           const simd::Kernels& kernels)
    : FrameScanner(classes, blank, input_type, LabelSelection(), kernels) {
  margin_ = -1;
}

FrameScanner::FrameScanner(int classes, int blank, InputType input_type,
                           LabelSelection selection,
                           const simd::Kernels& kernels)
    : kernels_(&kernels),
      classes_(classes),
      blank_(blank),
      is_declared_(input_type != InputType::kAuto),
      guess_{input_type},
      block_frames_(std::clamp(kBlockValues / classes, 1, kMaxBlockFrames)),
      labels_(new int32_t[block_frames_ * classes + simd::kPadding]),
      selected_(new float[block_frames_ * classes + simd::kPadding]),
      scratch_(new float[classes / 4]) {
  Select(selection);
}

void FrameScanner::Select(LabelSelection selection) {
  wanted_ = selection.size > 0 && selection.size < classes_
                ? static_cast<int>(selection.size)
                : classes_;
  margin_ = selection.margin < 0 ? kInfinity : selection.margin;
}

int FrameScanner::Scan(const Emissions& emissions, int64_t begin,
                       int64_t frame_offset) {
  const int frames = static_cast<int>(
      std::min<int64_t>(block_frames_, emissions.frames - begin));
  if (emissions.top_classes) {
    ScanTopK(emissions, begin, frames, frame_offset);
    return frames;
  }
  if (guess_.type == InputType::kAuto && begin == 0)
    GuessInputType(emissions, begin);
  if (emissions.type == ElementType::kFloat32 &&
      guess_.type != InputType::kProbabilities) {
    rows_ = static_cast<const float*>(emissions.Frame(begin));
    row_stride_ = emissions.frame_stride;
  } else {
    ConvertBlock(emissions, begin, frames, frame_offset);
  }
  kernels_->scan(
      {rows_, row_stride_, frames, classes_, blank_, margin_, wanted_},
      {peaks_, log_sums_, ends_ + 1, labels_.get(), selected_.get(),
       scratch_.get()});
  if (std::isnan(kernels_->summarize(log_sums_, frames).sum)) {
    for (int i = 0; i < frames; ++i) {
      CheckFinite(rows_ + i * row_stride_, classes_,
                  emissions.Locate(frame_offset + begin + i));
    }
  }
  return frames;
}

void FrameScanner::RankMany(Frame& frame) {
  ranking_.resize(frame.count);
  for (int i = 0; i < frame.count; ++i) {
    ranking_[i] = {-frame.selected[i], frame.labels[i]};
  }
  if (frame.count > wanted_) {
    frame.count = wanted_;
    std::nth_element(ranking_.begin(), ranking_.begin() + wanted_,
                     ranking_.end());
  }
  std::sort(ranking_.begin(), ranking_.begin() + frame.count);
  for (int i = 0; i < frame.count; ++i) {
    frame.selected[i] = -ranking_[i].first;
    frame.labels[i] = ranking_[i].second;
  }
}

void FrameScanner::GuessInputType(const Emissions& emissions, int64_t begin) {
  const auto floats = [&](int64_t frame) {
    return AsFloats(emissions, frame, ConversionBuffer());
  };
  const auto summarize = [&](int64_t frame) {
    return kernels_->summarize(floats(frame), classes_);
  };
  if (floats(begin)[0] < 0) {  // Most inputs tell at once.
    guess_.type = InputType::kLogits;
    return;
  }
  const simd::ValueSummary first = summarize(begin);
  if (InUnitRange(first) && SumsToOne(first)) {
    guess_.type = InputType::kProbabilities;
    return;
  }
  // Logits may lie in [0, 1] for a while, but not throughout. Zeros tell
  // nothing, so a stream's next chunk decides.
  bool is_doubtful = false;
  for (int64_t frame = begin; frame < emissions.frames; ++frame) {
    const simd::ValueSummary values = summarize(frame);
    if (values.min == 0 && values.sum == 0) continue;
    if (!InUnitRange(values)) {
      guess_.type = InputType::kLogits;
      return;
    }
    is_doubtful = true;
  }
  if (is_doubtful) {
    throw InvalidArgument(Concat(
        emissions.Locate(begin), " sums to ", first.sum,
        ", not 1, though all the emissions lie in [0, 1]; set input_type to "
        "\"probabilities\", which normalises them, or to \"logits\""));
  }
}

const char* FrameScanner::Warning(bool lacks_classes) const {
  if (lacks_classes || guess_.lacks_classes) {
    return "the TopK leaves out classes that the search may need, so all the "
           "emissions might give another result; make it with a larger k, or "
           "with this decoder's default";
  }
  return "";
}

// Returns the frame itself if it is float32, and otherwise a copy in `row`.
const float* FrameScanner::AsFloats(const Emissions& emissions, int64_t frame,
                                    float* row) {
  const int count = static_cast<int>(emissions.classes);
  const void* source = emissions.Frame(frame);
  switch (emissions.type) {
    case ElementType::kFloat32:
      return static_cast<const float*>(source);
    case ElementType::kFloat16:
      kernels_->widen_float16(static_cast<const uint16_t*>(source), count, row);
      break;
    case ElementType::kBfloat16:
      kernels_->widen_bfloat16(static_cast<const uint16_t*>(source), count,
                               row);
      break;
    case ElementType::kFloat64:
      std::copy_n(static_cast<const double*>(source), count, row);
      break;
  }
  return row;
}

void FrameScanner::ConvertBlock(const Emissions& emissions, int64_t begin,
                                int frames, int64_t frame_offset) {
  float* row = ConversionBuffer();
  rows_ = row;
  row_stride_ = classes_;
  const bool doubles = emissions.type == ElementType::kFloat64;
  for (int64_t frame = begin; frame < begin + frames;
       ++frame, row += classes_) {
    const auto* wide = static_cast<const double*>(emissions.Frame(frame));
    if (guess_.type != InputType::kProbabilities) {
      if (doubles) {
        NarrowLogits(wide, classes_, row);
      } else {
        AsFloats(emissions, frame, row);
      }
      continue;
    }
    const float* values = AsFloats(emissions, frame, row);
    const simd::ValueSummary summary = kernels_->summarize(values, classes_);
    // Whatever their sum, the frame pass normalises them.
    if (!InUnitRange(summary) || !(is_declared_ || SumsToOne(summary))) {
      const std::string where = emissions.Locate(frame_offset + frame);
      CheckFinite(values, classes_, where);
      throw InvalidArgument(Concat(
          where,
          ": the input is read as probabilities, but this frame runs "
          "from ",
          summary.min, " to ", summary.max, " and sums to ", summary.sum,
          InUnitRange(summary)
              ? "; to normalise it set input_type to \"probabilities\", and"
              : ";",
          " for logits or log-probabilities set input_type to \"logits\""));
    }
    if (doubles) {
      std::transform(wide, wide + classes_, row,
                     [](double value) { return std::log(value); });
    } else {
      kernels_->log(values, classes_, row);
    }
  }
}

float* FrameScanner::ConversionBuffer() {
  if (!converted_) {
    converted_.reset(new float[block_frames_ * classes_ + simd::kPadding]);
  }
  return converted_.get();
}

}  // namespace tfal::ctc
