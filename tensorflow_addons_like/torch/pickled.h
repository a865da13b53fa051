// Results as Python's pickle.loads reads them. An op can return only tensors
// cheaply, and cutting lists out of padded ones takes as long as a short
// search.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_PICKLED_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_PICKLED_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::pytorch {

// The list [text, labels, words, word_start, word_end, word_confidence]. Each
// is a list over the results, which need their words, or over rows of `nbest`.
std::string Pickled(std::span<const ctc::Hypothesis> results,
                    std::optional<int64_t> nbest = std::nullopt);

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_PICKLED_H_
