#ifndef TOOLS_FUZZ_TOP_K_CHECKS_H_
#define TOOLS_FUZZ_TOP_K_CHECKS_H_

#include <memory>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tools/fuzz/frames.h"

namespace tfal::fuzz {

// Decodes a TopK of sound `frames`, whole and in chunks, and a damaged one.
void CheckTopK(const std::shared_ptr<const ctc::Decoder>& decoder,
               const Frames& frames, int seed);

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_TOP_K_CHECKS_H_
