// What must hold for any decoder's lattice, and for the phrases found in it.
#ifndef TOOLS_FUZZ_LATTICE_CHECKS_H_
#define TOOLS_FUZZ_LATTICE_CHECKS_H_

#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"

namespace tfal::fuzz {

// Returns the lattice's best result. `hotwords` may be null.
ctc::Hypothesis CheckLattice(const ctc::Decoder& decoder,
                             const ctc::Emissions& emissions,
                             const ctc::Hotwords* hotwords);

void CheckFinding(const ctc::Decoder& decoder, const ctc::Emissions& emissions,
                  const std::vector<ctc::Hotword>& phrases, double threshold);

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_LATTICE_CHECKS_H_
