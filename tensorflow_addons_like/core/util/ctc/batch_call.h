#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_BATCH_CALL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_BATCH_CALL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

namespace tfal::ctc {

// One call on a batch, from NumPy or any host, so that all give the same
// answers and messages. The caller's threads share out the items.
class BatchCall {
 public:
  // Padded to one length, or each on its own.
  using Items = std::variant<EmissionsBatch, std::vector<Emissions>>;
  // Whether a short n-best list is filled up, as a tensor needs, with empty
  // results that score -inf.
  enum class Lists { kFilled, kAsFound };

  // Without `lengths` every frame counts. `decoder` and the items' memory must
  // outlive the call. Throws InvalidArgument.
  BatchCall(const Decoder& decoder, Items items,
            std::optional<std::vector<int64_t>> lengths,
            std::shared_ptr<const Hotwords> hotwords,
            std::optional<int64_t> nbest, Lists lists = Lists::kFilled);

  int64_t items() const;
  int64_t results_per_item() const { return nbest_.value_or(1); }

  // Without `nbest`, the one result of Decoder::Decode.
  std::vector<Hypothesis> Decode(int64_t item,
                                 const Heartbeat& heartbeat = {}) const;

 private:
  Emissions EmissionsOf(int64_t item) const;

  const Decoder& decoder_;
  const Items items_;
  const std::optional<std::vector<int64_t>> lengths_;
  const std::shared_ptr<const Hotwords> hotwords_;
  const std::optional<int64_t> nbest_;
  const Lists lists_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_BATCH_CALL_H_
