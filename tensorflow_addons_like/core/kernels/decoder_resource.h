// How TensorFlow's runtime holds a decoder, and how a kernel finds it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_base.h"
#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal {

using SharedDecoder = std::shared_ptr<const ctc::HostedDecoder>;

// Empty at first, and then one decoder for good.
class DecoderResource : public tensorflow::ResourceBase {
 public:
  static constexpr char kKind[] = "a CTC decoder";

  SharedDecoder decoder() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return decoder_;
  }

  void SetIfEmpty(SharedDecoder decoder) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!decoder_) decoder_ = std::move(decoder);
  }

  std::string DebugString() const override { return kKind; }

 private:
  mutable std::mutex mutex_;
  SharedDecoder decoder_;
};

// The decoder of input 0.
inline absl::StatusOr<SharedDecoder> DecoderOf(
    tensorflow::OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const DecoderResource* resource,
                      ResourceOf<DecoderResource>(context, 0));
  if (SharedDecoder decoder = resource->decoder()) return decoder;
  return absl::FailedPreconditionError(
      "the decoder is not loaded. A session must first run the model's "
      "initializer; a Keras layer needs its .keras file, not just its config");
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
