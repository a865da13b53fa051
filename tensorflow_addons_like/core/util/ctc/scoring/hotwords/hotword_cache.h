#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_CACHE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_CACHE_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"

namespace tfal::ctc {

// Remembers the lists that were compiled for calls, as a server sends each
// customer's again and again. The least recently used go first. It is safe to
// share between threads, and a forked child starts with an empty one.
class HotwordCache {
 public:
  // The newest list stays, whatever its size.
  struct Limits {
    size_t lists = 512;
    size_t bytes = size_t{256} << 20;
  };
  using Compile = std::function<std::shared_ptr<const Hotwords>(
      const std::vector<Hotword>&)>;

  HotwordCache() = default;
  explicit HotwordCache(Limits limits) : limits_(limits) {}
  ~HotwordCache();

  // Returns what `compile(list)` gives, now or did for an equal list on the
  // same `base`.
  std::shared_ptr<const Hotwords> Get(std::vector<Hotword> list,
                                      const Hotwords* base,
                                      const Compile& compile);

 private:
  struct Entry;
  struct Table;

  Table& OwnTable();

  const Limits limits_ = {};
  std::atomic<Table*> table_ = nullptr;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_CACHE_H_
