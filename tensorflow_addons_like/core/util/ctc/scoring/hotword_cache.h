#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_CACHE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_CACHE_H_

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords.h"

namespace tfal::ctc {

// Remembers the last list that was compiled for a call, as a loop or a server
// often sends it again. The lock is only ever tried, so no call waits, even in
// a forked child.
class HotwordCache {
 public:
  // Returns what `compile()` gives, now or did for an equal list.
  template <typename Compile>
  std::shared_ptr<const Hotwords> Get(std::vector<Hotword>& list,
                                      Compile compile) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock);
        lock && compiled_ && list == list_) {
      return compiled_;
    }
    const std::shared_ptr<const Hotwords> compiled = compile();
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      list_ = std::move(list);
      compiled_ = compiled;
    }
    return compiled;
  }

 private:
  std::mutex mutex_;
  std::vector<Hotword> list_;
  std::shared_ptr<const Hotwords> compiled_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORD_CACHE_H_
