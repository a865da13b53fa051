#include "tensorflow_addons_like/core/util/lm/estimate/workers.h"

#include <algorithm>
#include <atomic>

namespace tfal::lm {

void RunStage(const Workers& workers, std::string_view name, uint64_t total,
              size_t items, const std::function<void(size_t, Pacer&)>& work) {
  struct Abandoned {};
  constexpr size_t kStepsPerBeat = 1 << 15;
  std::atomic<uint64_t> done{0};
  std::atomic<bool> failed{false};
  const Workers::Work run_item = [&](int64_t item, const Heartbeat& heartbeat) {
    try {
      Pacer pacer(
          [&] {
            if (failed) throw Abandoned();
            if (heartbeat) heartbeat();
            const double steps = done += kStepsPerBeat;
            if (workers.report && total > 0) {
              workers.report(name, std::min(steps / total, 1.0));
            }
          },
          kStepsPerBeat);
      work(item, pacer);
    } catch (const Abandoned&) {
      // The item that failed has the cause.
    } catch (...) {
      failed = true;
      throw;
    }
  };
  if (workers.run) return workers.run(items, run_item);
  for (size_t item = 0; item < items; ++item) run_item(item, {});
}

}  // namespace tfal::lm
