// runtime.h for the release of TensorFlow that the ops are built against.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "tensorflow/core/framework/cancellation.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_base.h"
#include "tensorflow/core/framework/resource_handle.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow/core/util/work_sharder.h"
#include "tensorflow_addons_like/core/kernels/runtime.h"

namespace tfal::runtime {
namespace {

// The C interface's context is this object under another name.
tensorflow::OpKernelContext& Native(tf::Context& context) {
  return *reinterpret_cast<tensorflow::OpKernelContext*>(context.get());
}

void ThrowIfFailed(const absl::Status& status) {
  if (status.ok()) return;
  throw tf::Error(static_cast<TF_Code>(status.code()),
                  std::string(status.message()));
}

class Owner : public tensorflow::ResourceBase {
 public:
  explicit Owner(std::shared_ptr<void> owned) : owned_(std::move(owned)) {}

  std::string DebugString() const override { return "a CTC resource"; }

 private:
  const std::shared_ptr<void> owned_;
};

}  // namespace

void OnThreads(tf::Context& context, int64_t items,
               const std::function<void()>& worker) {
  // High enough that TensorFlow gives each worker a thread.
  constexpr int64_t kWorkerCost = 1'000'000'000;
  const auto& pool = *Native(context).device()->tensorflow_cpu_worker_threads();
  tensorflow::Shard(pool.num_threads, pool.workers,
                    std::min<int64_t>(pool.num_threads, items), kWorkerCost,
                    [&](int64_t, int64_t) { worker(); });
}

Heartbeat StopWhenCancelled(tf::Context& context) {
  return [manager = Native(context).cancellation_manager()] {
    if (manager != nullptr && manager->IsCancelled()) {
      throw tf::Error(TF_CANCELLED, "the step was cancelled");
    }
  };
}

Bytes ReadFile(tf::Context& context, const std::string& path) {
  tensorflow::Env& env = *Native(context).env();
  uint64_t size;
  ThrowIfFailed(env.GetFileSize(path, &size));
  std::unique_ptr<tensorflow::RandomAccessFile> file;
  ThrowIfFailed(env.NewRandomAccessFile(path, &file));
  std::shared_ptr<char> memory = AllocateBytes(size);
  absl::string_view read;
  ThrowIfFailed(file->Read(0, read, absl::MakeSpan(memory.get(), size)));
  if (read.data() != memory.get()) return Bytes::Copy(read);
  return Bytes(std::move(memory), read.size());
}

void OutputHandle(tf::Context& context, const std::string& name,
                  std::shared_ptr<void> owned) {
  tensorflow::Tensor* output;
  ThrowIfFailed(Native(context).allocate_output(0, {}, &output));
  auto& handle = output->scalar<tensorflow::ResourceHandle>()();
  handle = tensorflow::ResourceHandle::MakeRefCountingHandle(
      new Owner(std::move(owned)), Native(context).device()->name());
  handle.set_name(name);
}

void LogWarning(const std::string& text) { LOG(WARNING) << text; }

}  // namespace tfal::runtime
