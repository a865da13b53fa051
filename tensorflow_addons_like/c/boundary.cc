#include "tensorflow_addons_like/c/boundary.h"

#include <algorithm>
#include <new>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::c {
namespace {

template <typename Kind>
bool Is(const std::exception& failure) {
  return dynamic_cast<const Kind*>(&failure) != nullptr;
}

// A message may quote a long path or phrase, which need not be UTF-8. The cause
// stands before or after that, so it is the middle that is left out.
void Write(std::string_view message, tfal_error& error) {
  constexpr std::string_view kGap = "...";
  constexpr size_t kRoom = sizeof error.message - 1;
  constexpr size_t kHalf = (kRoom - kGap.size()) / 2;
  char* out = error.message;
  const auto append = [&out](std::string_view text) {
    while (!text.empty()) {
      const Character one = TakeCharacter(text);
      const auto bytes = one.code == kReplacementCharacter ? "?" : one.bytes;
      out = std::copy(bytes.begin(), bytes.end(), out);
    }
  };
  if (message.size() > kRoom) {
    append(message.substr(0, kHalf));
    append(kGap);
    message.remove_prefix(message.size() - kHalf);
  }
  append(message);
  *out = '\0';
}

ctc::ElementType ElementTypeOf(tfal_type type) {
  switch (type) {
    case TFAL_FLOAT32:
      return ctc::ElementType::kFloat32;
    case TFAL_FLOAT16:
      return ctc::ElementType::kFloat16;
    case TFAL_BFLOAT16:
      return ctc::ElementType::kBfloat16;
    case TFAL_FLOAT64:
      return ctc::ElementType::kFloat64;
  }
  throw InvalidArgument(Concat("type is ", type,
                               ", but must be TFAL_FLOAT32, TFAL_FLOAT16, "
                               "TFAL_BFLOAT16 or TFAL_FLOAT64"));
}

}  // namespace

tfal_status Report(const std::exception& failure, tfal_error* error) {
  const tfal_status status =
      Is<InvalidArgument>(failure)  ? TFAL_INVALID_ARGUMENT
      : Is<FormatError>(failure)    ? TFAL_FORMAT_ERROR
      : Is<FileError>(failure)      ? TFAL_FILE_ERROR
      : Is<std::bad_alloc>(failure) ? TFAL_OUT_OF_MEMORY
                                    : TFAL_INTERNAL_ERROR;
  if (error) {
    Write(status == TFAL_OUT_OF_MEMORY ? "out of memory" : failure.what(),
          *error);
  }
  return status;
}

ctc::Emissions ViewOf(const void* values, tfal_type type, int64_t frames,
                      int64_t classes) {
  const ctc::ElementType element = ElementTypeOf(type);
  if (frames < 0 || classes < 0) {
    throw InvalidArgument(Concat("there are ", frames, " frames of ", classes,
                                 " classes, but a size cannot be negative"));
  }
  ctc::CheckFrameCount(frames);
  if (frames > 0 && classes > 0) Require(values, "values");
  const int size = ctc::ElementSize(element);
  if (reinterpret_cast<uintptr_t>(values) % size != 0) {
    throw InvalidArgument(
        Concat("the address of values must be a multiple of ", size));
  }
  return {values, element, frames, classes, /*frame_stride=*/classes};
}

}  // namespace tfal::c
