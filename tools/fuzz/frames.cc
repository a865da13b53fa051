#include "tools/fuzz/frames.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

namespace tfal::fuzz {
namespace {

using ctc::ElementType;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

double OddLogit(Choices& choices) {
  return choices.Pick<double>(
      {0,   -1,   -2,   -0.5,       1,          0.5,      -5,      -7,
       -10, -88,  -104, -kInfinity, -kInfinity, 1000,     -1000,   1e-40,
       1e7, -1e7, 1e30, -1e30,      FLT_MAX,    -FLT_MAX, DBL_MAX, -DBL_MAX});
}

// Appends a stretch of frames of one kind.
void AppendLogits(Choices& choices, int classes, int blank, int room,
                  std::vector<double>& logits) {
  const auto append = [&](int frames, double value) {
    const size_t begin = logits.size();
    logits.resize(begin + std::min(frames, room) * classes, value);
    return begin;
  };
  const auto length = [&] {
    return choices.Pick({1, 2, 3, 5, 9, 20, 70, 400});
  };
  const int kind = choices.Below(16);
  if (kind < 8) {  // A label is spoken, and another is a rival.
    const size_t at = append(1, choices.Pick({-20., -6., -kInfinity}));
    logits[at + choices.Below(classes)] = choices.Pick({-3., -1., -0.1, 0.});
    logits[at + choices.Below(classes)] = 0;
  } else if (kind < 10) {  // Silence.
    const double floor = choices.Pick({-20., -6., -kInfinity});
    for (size_t at = append(length(), floor); at < logits.size();
         at += classes) {
      logits[at + blank] = 0;
    }
  } else if (kind < 12) {  // Noise, whose few levels make ties.
    std::minstd_rand random(1 + choices.Below(256));
    const int levels = choices.Pick({1000, 1, 2, 5});
    const double range = choices.Pick({10., 2., 40., 3000.});
    for (size_t at = append(length(), 0); at < logits.size(); ++at) {
      logits[at] = -range * (random() % levels) / levels;
    }
  } else if (kind < 14) {  // Extremes.
    const size_t at = append(1, OddLogit(choices));
    for (int i = choices.Below(4); i >= 0; --i) {
      const int label = choices.Below(classes);
      logits[at + label] = OddLogit(choices);
    }
  } else if (kind < 15) {  // The last few frames, over and over.
    const size_t period =
        std::min<size_t>(logits.size(), (1 + choices.Below(8)) * classes);
    for (size_t at = append(6 * length(), 0); at < logits.size(); ++at) {
      logits[at] = logits[at - period];
    }
  } else if (choices.OneIn(16)) {
    const size_t at = append(1, 0) + choices.Below(classes);
    logits[at] = choices.Pick({kNan, kInfinity});
  }
}

void ToLogPosteriors(double* row, int classes) {
  const double peak = *std::max_element(row, row + classes);
  double sum = 0;
  for (int i = 0; i < classes; ++i) sum += std::exp(row[i] -= peak);
  const double log_sum = std::log(sum);
  for (int i = 0; i < classes; ++i) row[i] -= log_sum;
}

double ClampFinite(double value, double limit) {
  return std::isfinite(value) ? std::clamp(value, -limit, limit) : value;
}

// Rounds `value` towards zero, in place too.
uint16_t ToFloat16(double& value) {
  const uint16_t sign = std::signbit(value) << 15;
  if (!std::isfinite(value))
    return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
  value = ClampFinite(value, 65504);
  const int exponent = std::max(std::ilogb(value), -14);
  const int mantissa = static_cast<int>(std::ldexp(value, 10 - exponent));
  value = std::ldexp(mantissa, exponent - 10);
  return sign | (((exponent + 14) << 10) + std::abs(mantissa));
}

// Returns the value as stored.
double StoreElement(double value, ElementType type, char* out) {
  if (type == ElementType::kFloat64) {
    std::memcpy(out, &value, sizeof value);
    return value;
  }
  if (type == ElementType::kFloat16) {
    const uint16_t bits = ToFloat16(value);
    std::memcpy(out, &bits, sizeof bits);
    return value;
  }
  float narrow = static_cast<float>(ClampFinite(value, FLT_MAX));
  if (type == ElementType::kFloat32) {
    std::memcpy(out, &narrow, sizeof narrow);
    return narrow;
  }
  uint32_t bits;
  std::memcpy(&bits, &narrow, sizeof bits);
  const uint16_t high = bits >> 16;
  std::memcpy(out, &high, sizeof high);
  bits &= 0xffff0000;
  std::memcpy(&narrow, &bits, sizeof narrow);
  return narrow;
}

}  // namespace

Frames::Frames(Choices& choices, int classes, int blank, int max_frames,
               bool probabilities)
    : classes_(classes),
      probabilities_(probabilities),
      type_(choices.Pick({ElementType::kFloat32, ElementType::kFloat64,
                          ElementType::kFloat16, ElementType::kBfloat16})),
      stride_(classes + choices.Pick({0, 0, 1, 7})) {
  std::vector<double> values;
  while (!choices.empty() && size_ < max_frames) {
    AppendLogits(choices, classes, blank, max_frames - size_, values);
    size_ = static_cast<int>(values.size()) / classes;
  }
  if (probabilities) {
    for (int frame = 0; frame < size_; ++frame) {
      ToLogPosteriors(&values[frame * classes], classes);
    }
    for (double& value : values) value = std::exp(value);
  }
  Store(values);
}

void Frames::Store(const std::vector<double>& values) {
  if (size_ == 0) return;
  const int elements = (size_ - 1) * stride_ + classes_;
  const int element_size = ctc::ElementSize(type_);
  bytes_.assign(elements * element_size, '\xff');  // NaN in every type.
  log_posteriors_.resize(values.size());
  for (int frame = 0; frame < size_; ++frame) {
    double* const row = &log_posteriors_[frame * classes_];
    for (int label = 0; label < classes_; ++label) {
      const double stored =
          StoreElement(values[frame * classes_ + label], type_,
                       &bytes_[(frame * stride_ + label) * element_size]);
      row[label] = probabilities_ ? std::log(stored) : stored;
    }
    ToLogPosteriors(row, classes_);
    sound_ &= !std::isnan(row[0]);
  }
}

ctc::Emissions Frames::View(int begin, int end) const {
  const int offset = begin == end ? 0 : begin * stride_;
  return {bytes_.data() + offset * ctc::ElementSize(type_), type_, end - begin,
          classes_, stride_};
}

int AffordableFrames(int64_t beam_width, int classes) {
  return std::clamp<int>(50'000 / ((beam_width + 2) * (classes + 1)), 2, 2600);
}

}  // namespace tfal::fuzz
