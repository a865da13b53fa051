#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_

#include <functional>

namespace tfal {

// Long calls invoke this every few milliseconds of work, on the calling thread.
// The host cancels the call by throwing from it. It may be empty.
using Heartbeat = std::function<void()>;

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_
