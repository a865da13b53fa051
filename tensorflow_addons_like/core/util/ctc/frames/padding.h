#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_PADDING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_PADDING_H_

#include <cstdint>

#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

namespace tfal::ctc {

// The length of an item of a padded batch that came without lengths. Its last
// frames are padding if each is filled with one value, which no model gives.
// NaN equals no value, so a model's failure is left to be refused.
int64_t UnpaddedLength(const Emissions& item);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_FRAMES_PADDING_H_
