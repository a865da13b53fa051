#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_FRAME_RATE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_FRAME_RATE_H_

#include <optional>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"

namespace tfal::ctc {

// Frames a second: the option, or else wav2vec2's rate if the labels are of its
// kind, which is letters with "|" between words.
std::optional<double> FrameRateOf(const DecoderSpec& spec);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_FRAME_RATE_H_
