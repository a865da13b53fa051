#include "tensorflow_addons_like/ctc/binding/parallel.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <exception>
#include <future>
#include <list>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

struct Stopped {};

// A new thread aborts the process if it has no memory for PrepareToThrow, and
// its stack or the other threads may take the last. So some is kept for it.
constexpr size_t kReserveBytes = 256 << 10;

struct Unmap {
  void operator()(void* pages) const { munmap(pages, kReserveBytes); }
};

// As std::async, which would allocate before the reserve could be released.
class Helper {
 public:
  // Throws std::system_error if no thread can start.
  explicit Helper(std::packaged_task<void()> task) : done_(task.get_future()) {
    // What malloc frees, another thread may not get.
    void* const pages = mmap(nullptr, kReserveBytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
      throw std::system_error(errno, std::generic_category());
    thread_ = std::thread([reserve = std::unique_ptr<void, Unmap>(pages),
                           task = std::move(task)]() mutable {
      reserve.reset();
      PrepareToThrow();
      task();
    });
  }
  ~Helper() { thread_.join(); }

  std::future<void>& done() { return done_; }

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace

void RunInParallel(int64_t items, int64_t threads,
                   const std::function<void(int64_t, const Heartbeat&)>& work) {
  std::atomic<bool> stopped{false};
  std::exception_ptr interruption;
  const auto look_for_interruption = [&, check = InterruptHeartbeat()] {
    try {
      if (!stopped) check();
    } catch (...) {
      interruption = std::current_exception();
      stopped = true;
    }
  };
  WorkQueue queue(items);
  const auto drain = [&](bool on_caller) {
    const Heartbeat heartbeat = [&stopped, &look_for_interruption, on_caller] {
      if (on_caller) look_for_interruption();
      if (stopped) throw Stopped();
    };
    queue.Drain([&](int64_t item) {
      heartbeat();
      work(item, heartbeat);
    });
  };

  std::list<Helper> helpers;
  try {
    for (int64_t i = 1; i < std::min(threads, items); ++i) {
      helpers.emplace_back(
          std::packaged_task<void()>([&drain] { drain(false); }));
    }
  } catch (const std::system_error&) {
    // The threads that did start can do it all.
  }
  drain(true);
  for (Helper& helper : helpers) {
    while (helper.done().wait_for(std::chrono::milliseconds(50)) !=
           std::future_status::ready) {
      look_for_interruption();
    }
    helper.done().get();
  }
  if (interruption) std::rethrow_exception(interruption);
  queue.RethrowFailure();
}

}  // namespace tfal::python
