#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::ctc {

Emissions Emissions::AsItem(int64_t index, int64_t length) const {
  if (length < 0 || length > frames) {
    throw InvalidArgument(Concat("the length of item ", index, " is ", length,
                                 ", but must be between 0 and the ", frames,
                                 " frames of the input"));
  }
  return {data, type, length, classes, frame_stride, index};
}

Emissions EmissionsBatch::Item(int64_t item, int64_t length) const {
  // An empty input may have no memory to point into.
  const int64_t offset = frames == 0 || length == 0 ? 0 : item * item_stride;
  const Emissions padded = {
      static_cast<const char*>(data) + offset * ElementSize(type), type, frames,
      classes, frame_stride};
  return padded.AsItem(item, length);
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
