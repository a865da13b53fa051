#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_BATCH_CALL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_BATCH_CALL_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

namespace tfal::ctc {

// A call's hotwords, and each item's on top of them.
class BatchHotwords {
 public:
  using List = std::vector<Hotword>;

  // Throws InvalidArgument.
  BatchHotwords(const Decoder& decoder, List shared,
                std::optional<std::vector<List>> by_item = std::nullopt);

  // Throws InvalidArgument unless there is a list for each item, or for none.
  void CheckCount(int64_t items) const;
  // May be null.
  const Hotwords* Of(int64_t item) const {
    return (by_item_ ? (*by_item_)[item] : shared_).get();
  }
  // About phrases that the labels cannot spell; empty if there are none.
  const std::string& warning() const { return warning_; }

 private:
  std::shared_ptr<const Hotwords> shared_;
  std::optional<std::vector<std::shared_ptr<const Hotwords>>> by_item_;
  std::string warning_;
};

// One call on a batch, from NumPy or any host, so that all give the same
// answers and messages. The caller's threads share out the items.
class BatchCall {
 public:
  // Padded to one length, or each on its own.
  using Items = std::variant<EmissionsBatch, std::vector<Emissions>>;
  // Whether a short n-best list is filled up, as a tensor needs, with empty
  // results that score -inf.
  enum class Lists { kFilled, kAsFound };

  // Calls its argument, which does not throw, on one or more of the host's
  // threads, and returns when they all have.
  using Threads = std::function<void(const std::function<void()>&)>;

  // Without `lengths`, padded items have their UnpaddedLength. `decoder` and
  // the items' memory must outlive the call. Throws InvalidArgument.
  BatchCall(const Decoder& decoder, Items items,
            std::optional<std::vector<int64_t>> lengths, BatchHotwords hotwords,
            std::optional<int64_t> nbest, Lists lists = Lists::kFilled);

  int64_t items() const;

  // Without `nbest`, the one result of Decoder::Decode.
  std::vector<Hypothesis> Decode(int64_t item,
                                 const Heartbeat& heartbeat = {}) const;
  // All items' results in a row, each with its `words`, or the first failure.
  std::vector<Hypothesis> DecodeAll(const Threads& threads,
                                    const Heartbeat& heartbeat = {}) const;
  // One of the results' warnings, or "". Ask when all are decoded.
  const char* warning() const { return warning_; }

 private:
  int64_t results_per_item() const { return nbest_.value_or(1); }
  Emissions EmissionsOf(int64_t item) const;

  const Decoder& decoder_;
  const Items items_;
  const std::optional<std::vector<int64_t>> lengths_;
  const BatchHotwords hotwords_;
  const std::optional<int64_t> nbest_;
  const Lists lists_;
  mutable std::atomic<const char*> warning_{""};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_BATCH_CALL_H_
