// How TensorFlow's runtime holds a decoder, and how a kernel finds it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_

#include <memory>
#include <mutex>
#include <utility>

#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tfal/tf_op.h"

namespace tfal {

using SharedDecoder = std::shared_ptr<const ctc::HostedDecoder>;

// Empty at first, and then one decoder for good.
class DecoderResource : public Resource {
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

 private:
  mutable std::mutex mutex_;
  SharedDecoder decoder_;
};

// The decoder of input 0.
inline SharedDecoder DecoderOf(tf::Context& context) {
  SharedDecoder decoder = ResourceOf<DecoderResource>(context, 0)->decoder();
  if (decoder) return decoder;
  throw tf::Error(
      TF_FAILED_PRECONDITION,
      "the decoder is not loaded. A session must first run the model's "
      "initializer; a Keras layer needs its .keras file, not just its config");
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
