#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_

#include <cstddef>
#include <functional>
#include <utility>

namespace tfal {

// Long calls invoke this every few milliseconds of work, on the calling thread.
// The host cancels the call by throwing from it. It may be empty.
using Heartbeat = std::function<void()>;

// Calls a heartbeat once per few milliseconds' worth of items.
class Pacer {
 public:
  explicit Pacer(Heartbeat heartbeat, size_t items_per_beat = 1 << 17)
      : heartbeat_(std::move(heartbeat)), items_per_beat_(items_per_beat) {}

  void Advance(size_t items = 1) {
    items_ += items;
    if (items_ < items_per_beat_) return;
    items_ = 0;
    if (heartbeat_) heartbeat_();
  }

 private:
  Heartbeat heartbeat_;
  size_t items_per_beat_;
  size_t items_ = 0;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_HEARTBEAT_H_
