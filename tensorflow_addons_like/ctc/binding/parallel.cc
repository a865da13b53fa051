#include "tensorflow_addons_like/ctc/binding/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <vector>

#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

struct Stopped {};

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

  std::vector<std::future<void>> helpers;
  try {
    for (int64_t i = 1; i < std::min(threads, items); ++i) {
      helpers.push_back(std::async(std::launch::async, drain, false));
    }
  } catch (const std::system_error&) {
    // The threads that did start can do it all.
  }
  drain(true);
  for (std::future<void>& helper : helpers) {
    while (helper.wait_for(std::chrono::milliseconds(50)) !=
           std::future_status::ready) {
      look_for_interruption();
    }
    helper.get();
  }
  if (interruption) std::rethrow_exception(interruption);
  queue.RethrowFailure();
}

}  // namespace tfal::python
