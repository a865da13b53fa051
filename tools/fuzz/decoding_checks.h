// What must hold for any decoder on any emissions.
#ifndef TOOLS_FUZZ_DECODING_CHECKS_H_
#define TOOLS_FUZZ_DECODING_CHECKS_H_

#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tools/fuzz/choices.h"

namespace tfal::fuzz {

// Decodes the frames that `choices` make: whole, in chunks, as an n-best list,
// and perhaps with flushes, as a lattice or from a saved copy. Returns false if
// they were rightly refused.
bool CheckDecoding(const std::shared_ptr<const ctc::Decoder>& decoder,
                   const std::vector<ctc::Hotword>& call_hotwords,
                   Choices& choices);

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_DECODING_CHECKS_H_
