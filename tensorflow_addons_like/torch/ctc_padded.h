// Results and hotwords as padded tensors. docs/pytorch.md lists the fields,
// which exported programs name, so none may ever change.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_PADDED_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_PADDED_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/torch/tensors.h"

namespace tfal::pytorch {

// Pads text, and stands between words and phrases. UTF-8 never has it.
inline constexpr char kNoText = '\xff';

// A batch's results in a row. Only the fields whose names begin with "word"
// need their words.
struct Results {
  std::span<const ctc::Hypothesis> all;
  Shape emissions;
  std::optional<int64_t> nbest;
};

// On the CPU. Throws InvalidArgument for an unknown name.
Tensor PaddedField(const Results& results, std::string_view name);

// Of `[bytes]`, and of each row of `[batch, bytes]`. Throw InvalidArgument.
std::vector<ctc::Hotword> HotwordsOf(const std::optional<Tensor>& phrases);
std::optional<std::vector<std::vector<ctc::Hotword>>> ItemHotwordsOf(
    const std::optional<Tensor>& phrases);

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_PADDED_H_
