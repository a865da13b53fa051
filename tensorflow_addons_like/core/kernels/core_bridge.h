// What every kernel needs to call the core: its types, errors and warnings.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/kernels/runtime.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tfal/tf_op.h"

namespace tfal {

// Gives codes to those of the core's exceptions that tf_op.h does not know.
class CoreKernel {
 public:
  virtual ~CoreKernel() = default;

  void Compute(tf::Context& context) const {
    try {
      Run(context);
    } catch (const FormatError& error) {
      throw tf::Error(TF_DATA_LOSS, error.what());
    } catch (const FileError& error) {
      const tf::Status status;
      TF_SetStatusFromIOError(status, error.error_number(), "");
      throw tf::Error(TF_GetCode(status), error.what());
    }
  }

 private:
  virtual void Run(tf::Context& context) const = 0;
};

// `tensor` has one of the four types that the ops allow.
inline ctc::ElementType ElementTypeOf(const tf::Tensor& tensor) {
  switch (tensor.dtype()) {
    case TF_HALF:
      return ctc::ElementType::kFloat16;
    case TF_BFLOAT16:
      return ctc::ElementType::kBfloat16;
    case TF_DOUBLE:
      return ctc::ElementType::kFloat64;
    default:
      return ctc::ElementType::kFloat32;
  }
}

inline std::optional<tf::Tensor> OptionalInput(tf::Context& context,
                                               const char* name) {
  const std::vector<tf::Tensor> list = context.input_list(name);
  if (list.size() > 1) {
    throw InvalidArgument(Concat(name, " must be at most one tensor"));
  }
  return list.empty() ? std::nullopt : std::optional(list[0]);
}

inline ctc::TopClasses TopClassesOf(const tf::Tensor& values,
                                    const tf::Tensor& classes) {
  ctc::CheckTopKShapes(values.shape(), classes.shape());
  return classes.flat<int32_t>().data();
}

// At most one line a minute: a server may have the same cause in every request.
class OccasionalLog {
 public:
  void Warn(std::string_view text) {
    if (text.empty()) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (next_ && Clock::now() < *next_) return;
    next_ = Clock::now() + std::chrono::minutes(1);
    runtime::LogWarning(std::string(text));
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  std::optional<Clock::time_point> next_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_CORE_BRIDGE_H_
