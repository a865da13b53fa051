// Small language models, and what the targets do with any model.
#ifndef TOOLS_FUZZ_MODELS_H_
#define TOOLS_FUZZ_MODELS_H_

#include <memory>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::fuzz {

using ModelPointer = std::shared_ptr<const lm::NgramModel>;

// Models over words, characters and pieces, of several orders and letter cases.
const std::vector<ModelPointer>& SampleModels();

// Feeds the parser `chunk` bytes at a time. Throws FormatError.
ModelPointer ParseArpa(std::string_view text, size_t chunk = 1 << 30);
// Throws FormatError.
std::string ArpaOf(const lm::NgramModel& model);

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_MODELS_H_
