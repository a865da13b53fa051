// How TensorFlow's runtime holds a decoder, and how a kernel finds it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_base.h"
#include "tensorflow/core/framework/resource_handle.h"
#include "tensorflow_addons_like/core/util/ctc/hosted_decoder.h"

namespace tfal {

using SharedDecoder = std::shared_ptr<const ctc::HostedDecoder>;

// Empty at first, and then one decoder for good.
class DecoderResource : public tensorflow::ResourceBase {
 public:
  SharedDecoder decoder() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return decoder_;
  }

  void SetIfEmpty(SharedDecoder decoder) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!decoder_) decoder_ = std::move(decoder);
  }

  std::string DebugString() const override { return "CTC decoder"; }

 private:
  mutable std::mutex mutex_;
  SharedDecoder decoder_;
};

// `scope` keeps sessions apart. The resource manager cannot hold the names: it
// would own a resource until an op destroyed it, and TensorFlow runs such an op
// too early when a loaded model is saved again, and not at all in a cycle.
inline tensorflow::core::RefCountPtr<DecoderResource> NamedResource(
    const void* scope, const std::string& name) {
  using Weak = tensorflow::core::WeakPtr<DecoderResource>;
  static std::mutex mutex;
  static auto& named = *new std::map<std::pair<const void*, std::string>, Weak>;
  const std::lock_guard<std::mutex> lock(mutex);
  for (auto entry = named.begin(); entry != named.end();) {
    entry = entry->second.GetNewRef() ? std::next(entry) : named.erase(entry);
  }
  auto& entry = named.try_emplace({scope, name}, nullptr).first->second;
  tensorflow::core::RefCountPtr<DecoderResource> resource = entry.GetNewRef();
  if (!resource) {
    resource.reset(new DecoderResource);
    entry = Weak(resource.get());
  }
  return resource;
}

// The resource of input 0, which keeps it alive.
inline absl::StatusOr<DecoderResource*> ResourceOf(
    tensorflow::OpKernelContext* context) {
  const tensorflow::Tensor& input = context->input(0);
  if (input.NumElements() == 1) {
    const auto& handle = input.flat<tensorflow::ResourceHandle>()(0);
    if (handle.IsRefCounting()) return handle.GetResource<DecoderResource>();
  }
  return absl::InvalidArgumentError(
      "the handle is not that of a CTC decoder in this process");
}

inline absl::StatusOr<SharedDecoder> DecoderOf(
    tensorflow::OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const DecoderResource* resource, ResourceOf(context));
  if (SharedDecoder decoder = resource->decoder()) return decoder;
  return absl::FailedPreconditionError(
      "the decoder is not loaded. A session must first run the model's "
      "initializer; a Keras layer needs its .keras file, not just its config");
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_DECODER_RESOURCE_H_
