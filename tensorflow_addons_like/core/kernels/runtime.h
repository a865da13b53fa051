// What the kernels want of TensorFlow that its C interface lacks. Only here do
// the two builds differ: runtime_release.cc takes it from the C++ interface of
// one release, and runtime_portable.cc makes do without.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RUNTIME_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RUNTIME_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tfal/tf_op.h"

namespace tfal::runtime {

// Calls `worker`, which must not throw, on as many threads as a batch of
// `items` can use.
void OnThreads(tf::Context& context, int64_t items,
               const std::function<void()>& worker);

Heartbeat StopWhenCancelled(tf::Context& context);

// From any of TensorFlow's file systems. It copies, and does not map, since
// TensorFlow overwrites an asset in place when a model is exported again.
Bytes ReadFile(tf::Context& context, const std::string& path);

// Makes output 0 a resource handle with this name, which keeps `owned` alive.
void OutputHandle(tf::Context& context, const std::string& name,
                  std::shared_ptr<void> owned);

void LogWarning(const std::string& text);

}  // namespace tfal::runtime

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RUNTIME_H_
