#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_WORK_QUEUE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_WORK_QUEUE_H_

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>

namespace tfal {

// A thread's first exception allocates its thread-local state, and aborts if it
// cannot. This does so early, in case that exception is std::bad_alloc.
inline void PrepareToThrow() noexcept { std::current_exception(); }

// Hands the items of a batch to whichever of the host's threads is free.
// Failure does not depend on timing: the lowest item's exception wins.
class WorkQueue {
 public:
  explicit WorkQueue(int64_t items) : items_(items), failed_item_(items) {}

  // Calls `work(item)` until no item is left or one has failed. Any number of
  // threads may call this at once. It does not throw.
  template <typename Work>
  void Drain(Work&& work) noexcept {
    PrepareToThrow();
    for (int64_t item; (item = next_++) < items_;) {
      try {
        work(item);
      } catch (...) {
        next_ = items_;
        const std::lock_guard<std::mutex> lock(mutex_);
        if (item < failed_item_) {
          failed_item_ = item;
          failure_ = std::current_exception();
        }
      }
    }
  }

  // Call this once every Drain has returned.
  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const int64_t items_;
  std::atomic<int64_t> next_{0};
  std::mutex mutex_;
  int64_t failed_item_;
  std::exception_ptr failure_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_WORK_QUEUE_H_
