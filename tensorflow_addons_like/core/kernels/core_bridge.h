// What every kernel needs to call the core: its types, its threads and a
// boundary that no exception crosses.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>

#include "tensorflow/core/framework/cancellation.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/util/work_sharder.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

namespace tfal {

struct StepCancelled {};

// Runs `body`, which returns a status, and turns what it throws into one.
template <typename Body>
absl::Status CatchErrors(Body&& body) {
  try {
    return body();
  } catch (const InvalidArgument& error) {
    return absl::InvalidArgumentError(error.what());
  } catch (const FormatError& error) {
    return absl::DataLossError(error.what());
  } catch (const FileError& error) {
    return absl::Status(absl::ErrnoToStatusCode(error.error_number()),
                        error.what());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const StepCancelled&) {
    return absl::CancelledError("the step was cancelled");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

// A kernel that may throw.
class CoreKernel : public tensorflow::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tensorflow::OpKernelContext* context) final {
    OP_REQUIRES_OK(context, CatchErrors([&] { return Run(context); }));
  }

 private:
  virtual absl::Status Run(tensorflow::OpKernelContext* context) = 0;
};

inline Heartbeat StopWhenCancelled(tensorflow::OpKernelContext* context) {
  return [manager = context->cancellation_manager()] {
    if (manager != nullptr && manager->IsCancelled()) throw StepCancelled();
  };
}

// `type` is one of the four that the ops allow.
inline ctc::ElementType ElementTypeOf(tensorflow::DataType type) {
  switch (type) {
    case tensorflow::DT_HALF:
      return ctc::ElementType::kFloat16;
    case tensorflow::DT_BFLOAT16:
      return ctc::ElementType::kBfloat16;
    case tensorflow::DT_DOUBLE:
      return ctc::ElementType::kFloat64;
    default:
      return ctc::ElementType::kFloat32;
  }
}

// Calls `worker`, which must not throw, on as many intra-op threads as a batch
// of `items` can use.
inline void OnThreads(tensorflow::OpKernelContext* context, int64_t items,
                      const std::function<void()>& worker) {
  // High enough that TensorFlow gives each worker a thread.
  constexpr int64_t kWorkerCost = 1'000'000'000;
  const auto& pool = *context->device()->tensorflow_cpu_worker_threads();
  tensorflow::Shard(pool.num_threads, pool.workers,
                    std::min<int64_t>(pool.num_threads, items), kWorkerCost,
                    [&](int64_t, int64_t) { worker(); });
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_
