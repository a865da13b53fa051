// Views of a model's output. The caller owns the memory.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_

#include <cstdint>

namespace tfal::ctc {

enum class ElementType : uint8_t { kFloat32, kFloat16, kBfloat16, kFloat64 };

constexpr int ElementSize(ElementType type) {
  return type == ElementType::kFloat64   ? 8
         : type == ElementType::kFloat32 ? 4
                                         : 2;
}

// [frames, classes]. The classes of one frame are adjacent.
struct Emissions {
  static constexpr int64_t kNotInBatch = -1;

  const void* data;
  ElementType type;
  int64_t frames;
  int64_t classes;
  int64_t frame_stride;        // In elements.
  int64_t item = kNotInBatch;  // For messages.

  const void* Frame(int64_t frame) const {
    return static_cast<const char*>(data) +
           frame * frame_stride * ElementSize(type);
  }
  // The first `length` frames, as that item of a batch. Throws InvalidArgument
  // if there are not that many.
  Emissions AsItem(int64_t index, int64_t length) const;
};

// Items padded to one length, in either axis order.
struct EmissionsBatch {
  const void* data;
  ElementType type;
  int64_t items;
  int64_t frames;
  int64_t classes;
  int64_t item_stride;  // In elements.
  int64_t frame_stride;

  // As Emissions::AsItem.
  Emissions Item(int64_t item, int64_t length) const;
};

// Throws InvalidArgument unless there is one length per item.
void CheckLengthCount(int64_t count, int64_t items);

// These throw InvalidArgument past a limit.
void CheckClassCount(int64_t classes);
void CheckBeamWidth(int64_t beam_width);
// Also turns a negative index into one from the start.
int ResolveBlank(int64_t blank, int64_t classes);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_
