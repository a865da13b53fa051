// Views of a model's output. The caller owns the memory.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tfal::ctc {

enum class ElementType : uint8_t { kFloat32, kFloat16, kBfloat16, kFloat64 };

constexpr int ElementSize(ElementType type) {
  return type == ElementType::kFloat64   ? 8
         : type == ElementType::kFloat32 ? 4
                                         : 2;
}

// With this the input is a TopK: a frame holds log-probabilities of only its
// best classes and the blank, in any order, and `classes` is their number. It
// says which class each value is of, and has the values' shape and strides.
using TopClasses = std::optional<const int32_t*>;

// [frames, classes]. The classes of one frame are adjacent.
struct Emissions {
  static constexpr int64_t kNotInBatch = -1;

  const void* data;
  ElementType type;
  int64_t frames;
  int64_t classes;
  int64_t frame_stride;        // In elements.
  int64_t item = kNotInBatch;  // For messages.
  TopClasses top_classes = std::nullopt;

  const void* Frame(int64_t frame) const {
    return static_cast<const char*>(data) +
           frame * frame_stride * ElementSize(type);
  }
  // Only for a TopK.
  const int32_t* ClassesOf(int64_t frame) const {
    return *top_classes + frame * frame_stride;
  }
  // Whether the frame has a value for that class.
  bool Has(int64_t frame, int32_t label) const;
  // As "item 2, frame 7".
  std::string Locate(int64_t frame) const;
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
  TopClasses top_classes = std::nullopt;

  // As Emissions::AsItem.
  Emissions Item(int64_t item, int64_t length) const;
};

// Throws InvalidArgument unless a TopK's two arrays have one shape.
void CheckTopKShapes(const std::vector<int64_t>& log_probabilities,
                     const std::vector<int64_t>& classes);

// Throws InvalidArgument unless there is one length per item.
void CheckLengthCount(int64_t count, int64_t items);

// These throw InvalidArgument past a limit.
void CheckClassCount(int64_t classes);
void CheckFrameCount(int64_t frames);
void CheckBeamWidth(int64_t beam_width);
// Also turns a negative index into one from the start.
int ResolveBlank(int64_t blank, int64_t classes);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_EMISSIONS_H_
