// A call on a batch and a stream, for the op and the TorchScript class alike.
// They take tensors on any device, warn through PyTorch, and throw as the core.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_CALLS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_CALLS_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/torch/ctc_inputs.h"

namespace tfal::pytorch {

// All items' results in a row. It runs on PyTorch's intra-op threads.
std::vector<ctc::Hypothesis> DecodeBatch(const ctc::Decoder& decoder,
                                         const Input& emissions,
                                         const std::optional<Tensor>& lengths,
                                         const ctc::BatchHotwords& hotwords,
                                         std::optional<int64_t> nbest,
                                         bool with_words);

class TensorStream {
 public:
  TensorStream(std::shared_ptr<const ctc::Decoder> decoder,
               std::vector<ctc::Hotword> hotwords,
               std::optional<int64_t> flush_after);

  ctc::Partial Feed(const Input& chunk);
  ctc::Partial Flush();
  // The result has its words.
  ctc::Hypothesis Finish();

 private:
  ctc::Stream stream_;
  // The first dense chunk is copied whole, as the core tells the input's type
  // from it. Until then, no TopK is made.
  std::atomic<bool> has_begun_{false};
  std::atomic<ctc::InputType> input_type_{ctc::InputType::kAuto};
};

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_CALLS_H_
