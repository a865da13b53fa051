// Handles that own their resources. A `Resource` says what it is in `kKind`.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_

#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_base.h"
#include "tensorflow/core/framework/resource_handle.h"
#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

// Nodes with one `shared_name` give one resource, and keep it alive. Without a
// name each run makes a new one.
template <typename Resource>
class HandleOp : public CoreKernel {
 public:
  explicit HandleOp(tensorflow::OpKernelConstruction* context)
      : CoreKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("shared_name", &name_));
  }

 private:
  using Pointer = tensorflow::core::RefCountPtr<Resource>;

  virtual Resource* Make() const = 0;

  absl::Status Run(tensorflow::OpKernelContext* context) final {
    tensorflow::Tensor* output;
    TF_RETURN_IF_ERROR(context->allocate_output(0, {}, &output));
    output->scalar<tensorflow::ResourceHandle>()() =
        tensorflow::ResourceHandle::MakeRefCountingHandle(
            Get(context).release(), context->device()->name());
    return absl::OkStatus();
  }

  Pointer Get(tensorflow::OpKernelContext* context) {
    if (name_.empty()) return Pointer(Make());
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!named_) named_ = Named(context->resource_manager());
    return named_.GetNewRef();
  }

  // `scope` keeps sessions apart. The resource manager cannot hold the names:
  // it would own a resource until an op destroyed it, and TensorFlow runs such
  // an op too early when a loaded model is saved again, and not at all in a
  // cycle.
  Pointer Named(const void* scope) const {
    using Weak = tensorflow::core::WeakPtr<Resource>;
    static std::mutex mutex;
    static auto& all = *new std::map<std::pair<const void*, std::string>, Weak>;
    const std::lock_guard<std::mutex> lock(mutex);
    for (auto entry = all.begin(); entry != all.end();) {
      entry = entry->second.GetNewRef() ? std::next(entry) : all.erase(entry);
    }
    auto& entry = all.try_emplace({scope, name_}, nullptr).first->second;
    Pointer resource = entry.GetNewRef();
    if (!resource) {
      resource.reset(Make());
      entry = Weak(resource.get());
    }
    return resource;
  }

  std::string name_;
  std::mutex mutex_;
  Pointer named_;
};

// The resource of an input, which keeps it alive.
template <typename Resource>
absl::StatusOr<Resource*> ResourceOf(tensorflow::OpKernelContext* context,
                                     int index) {
  const tensorflow::Tensor& input = context->input(index);
  if (input.NumElements() == 1) {
    const auto& handle = input.flat<tensorflow::ResourceHandle>()(0);
    if (handle.IsRefCounting()) return handle.GetResource<Resource>();
  }
  return absl::InvalidArgumentError(Concat(
      "the handle is not that of ", Resource::kKind, " in this process"));
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_
