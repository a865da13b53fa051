#ifndef TENSORFLOW_ADDONS_LIKE_CTC_BINDING_PARALLEL_H_
#define TENSORFLOW_ADDONS_LIKE_CTC_BINDING_PARALLEL_H_

#include <cstdint>
#include <functional>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"

namespace tfal::python {

// Calls `work(item, heartbeat)` for each item, on up to `threads` threads, the
// caller's among them. Ctrl-C stops them all. Call it without the GIL.
//
// The threads last for the one call, so a forked process inherits none.
void RunInParallel(int64_t items, int64_t threads,
                   const std::function<void(int64_t, const Heartbeat&)>& work);

}  // namespace tfal::python

#endif  // TENSORFLOW_ADDONS_LIKE_CTC_BINDING_PARALLEL_H_
