#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_PACER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_PACER_H_

#include <cstddef>
#include <utility>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"

namespace tfal::lm {

// Calls a heartbeat once per few milliseconds' worth of n-grams.
class Pacer {
 public:
  explicit Pacer(Heartbeat heartbeat) : heartbeat_(std::move(heartbeat)) {}

  void Advance(size_t items = 1) {
    items_ += items;
    if (items_ < kItemsPerBeat) return;
    items_ = 0;
    if (heartbeat_) heartbeat_();
  }

 private:
  static constexpr size_t kItemsPerBeat = 1 << 17;

  Heartbeat heartbeat_;
  size_t items_ = 0;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_PACER_H_
