#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WORKERS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WORKERS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"

namespace tfal::lm {

// The host's threads. By default the calling thread does everything.
struct Workers {
  using Work = std::function<void(int64_t item, const Heartbeat&)>;

  // Calls `work` for each item, and returns once all calls have. It rethrows
  // what they throw, and cancels them by throwing from their heartbeats.
  std::function<void(int64_t items, const Work& work)> run;
  // Takes a stage's name and the share that is done, on any thread. It may
  // throw too.
  std::function<void(std::string_view, double)> report;
};

// Runs `work(item, pacer)` for each item. The pacers should advance by about
// `total` in all. One item's failure stops the others at their next beat.
void RunStage(const Workers& workers, std::string_view name, uint64_t total,
              size_t items, const std::function<void(size_t, Pacer&)>& work);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WORKERS_H_
