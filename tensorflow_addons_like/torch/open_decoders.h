// The decoders that have been read from tensors, so that each is read once.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_OPEN_DECODERS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_OPEN_DECODERS_H_

#include <cstdint>
#include <memory>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/torch/tensors.h"

namespace tfal::pytorch {

// `state` is a decoder's file and then the file's SHA-256. The result reads it
// in place, and keeps it alive. If `warns`, a decoder that is new here shows
// its warnings. Throws InvalidArgument and FormatError.
//
// The stable ABI cannot tell when a tensor is freed. So a new one is passed to
// _tfal::watch, and Python calls ForgetDecoder when it is. Without Python, only
// the last few to be used stay open.
std::shared_ptr<const ctc::Decoder> OpenDecoder(const Tensor& state,
                                                bool warns = true);

// `ticket` is what _tfal::watch was given.
void ForgetDecoder(int64_t ticket);

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_OPEN_DECODERS_H_
