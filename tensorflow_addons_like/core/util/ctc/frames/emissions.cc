#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

#include <algorithm>
#include <limits>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::ctc {

bool Emissions::Has(int64_t frame, int32_t label) const {
  return !top_classes ||
         std::count(ClassesOf(frame), ClassesOf(frame) + classes, label) > 0;
}

std::string Emissions::Locate(int64_t frame) const {
  return item == kNotInBatch ? Concat("frame ", frame)
                             : Concat("item ", item, ", frame ", frame);
}

Emissions Emissions::AsItem(int64_t index, int64_t length) const {
  if (length < 0 || length > frames) {
    throw InvalidArgument(Concat("the length of item ", index, " is ", length,
                                 ", but must be between 0 and the ", frames,
                                 " frames of the input"));
  }
  return {data, type, length, classes, frame_stride, index, top_classes};
}

Emissions EmissionsBatch::Item(int64_t item, int64_t length) const {
  // An empty input may have no memory to point into.
  const int64_t offset = frames == 0 || length == 0 ? 0 : item * item_stride;
  Emissions padded = {
      static_cast<const char*>(data) + offset * ElementSize(type), type, frames,
      classes, frame_stride};
  if (top_classes) padded.top_classes = *top_classes + offset;
  return padded.AsItem(item, length);
}

void CheckTopKShapes(const std::vector<int64_t>& log_probabilities,
                     const std::vector<int64_t>& classes) {
  if (log_probabilities == classes) return;
  const auto written = [](const std::vector<int64_t>& shape) {
    std::string sizes;
    for (const int64_t size : shape) {
      sizes += Concat(sizes.empty() ? "" : ", ", size);
    }
    return sizes;
  };
  throw InvalidArgument(Concat("the TopK's log_probabilities have shape (",
                               written(log_probabilities),
                               "), but its classes (", written(classes), ")"));
}

void CheckLengthCount(int64_t count, int64_t items) {
  if (count != items) {
    throw InvalidArgument(Concat("there are ", count,
                                 " lengths for a batch of ", items, " items"));
  }
}

void CheckClassCount(int64_t classes) {
  if (classes < 1) {
    throw InvalidArgument("there are no classes; at least the blank is needed");
  }
  if (classes > kMaxClasses) {
    throw InvalidArgument(Concat("there are ", classes,
                                 " classes, past the limit of ", kMaxClasses));
  }
}

void CheckFrameCount(int64_t frames) {
  if (frames >= std::numeric_limits<int32_t>::max()) {
    throw InvalidArgument("the input is past the limit of 2^31 frames");
  }
}

void CheckBeamWidth(int64_t beam_width) {
  if (beam_width < 1 || beam_width > kMaxBeamWidth) {
    throw InvalidArgument(Concat("beam_width is ", beam_width,
                                 ", but must be between 1 and the limit of ",
                                 kMaxBeamWidth));
  }
}

int ResolveBlank(int64_t blank, int64_t classes) {
  if (blank < -classes || blank >= classes) {
    throw InvalidArgument(Concat("the blank index ", blank,
                                 " is out of range for ", classes, " classes"));
  }
  return static_cast<int>(blank < 0 ? blank + classes : blank);
}

}  // namespace tfal::ctc
