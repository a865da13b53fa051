#include "tensorflow_addons_like/core/util/ctc/align/survey.h"

#include <cmath>
#include <limits>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

// The best label's mean. Speech has 0.93 even in heavy noise, and random logits
// seldom reach 0.7.
constexpr double kClearProbability = 0.75;
// A pause is long from this many times the usual step between two labels, which
// is about half a second for letters.
constexpr int kLongPause = 10;
// The cost grows with the log of a pause's length. So a note that is held for
// two seconds costs less than one clear letter, and twenty seconds more.
constexpr float kHoldCost = 5;

}  // namespace

Survey::Survey(const Labels& labels, const Emissions& emissions,
               InputType input_type, const Heartbeat& heartbeat)
    : emissions_(emissions),
      heartbeat_(heartbeat),
      blank_(labels.blank()),
      scanner_(labels.size(), blank_, input_type) {
  if (!emissions.top_classes) {
    labels.CheckClasses(emissions.classes, emissions.frames);
  }
  if (emissions.frames > std::numeric_limits<int32_t>::max()) {
    throw InvalidArgument("an alignment takes fewer than 2^31 frames");
  }
  double clarity = 0;
  ForEachFrame(0, emissions.frames, [&](int64_t, const Frame& frame) {
    const float* const row = frame.logits;
    best_labels_.push_back(std::max_element(row, row + classes()) - row);
    clarity += std::exp(-frame.log_sum);
  });
  is_clear_ = clarity >= kClearProbability * frames();
  PricePauses();
}

void Survey::PricePauses() {
  hold_costs_.resize(frames());
  std::vector<int32_t> steps;
  for (int32_t frame = 0, last = -1; frame < frames(); ++frame) {
    const int32_t label = best_labels_[frame];
    if (label == blank_ || (frame && label == best_labels_[frame - 1]))
      continue;
    if (last >= 0) steps.push_back(frame - last);
    last = frame;
  }
  if (steps.empty()) return;
  const auto median = steps.begin() + steps.size() / 2;
  std::nth_element(steps.begin(), median, steps.end());
  for (int32_t frame = 0, silent = 0; frame < frames(); ++frame) {
    silent = best_labels_[frame] == blank_ ? silent + 1 : 0;
    if (silent > int64_t{kLongPause} * *median) {
      hold_costs_[frame] = kHoldCost / silent;
    }
  }
}

}  // namespace tfal::ctc
