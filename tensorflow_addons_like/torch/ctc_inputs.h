// From PyTorch's tensors to what the core reads.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/torch/tensors.h"

namespace tfal::pytorch {

// Dense values, or a TopK.
struct Input {
  Tensor values;
  std::optional<Tensor> classes = std::nullopt;
};

// An input on the CPU, whose rank the caller has checked.
class Readable {
 public:
  // `name` stands for it in messages. Throws InvalidArgument.
  Readable(Input input, const char* name);

  ctc::Emissions AsChunk() const;
  ctc::EmissionsBatch AsBatch() const;

 private:
  Input input_;
  ctc::ElementType type_;
  ctc::TopClasses top_classes_;
};

// Throws InvalidArgument.
std::optional<std::vector<int64_t>> LengthsOf(
    const std::optional<Tensor>& lengths);

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_INPUTS_H_
