#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WRITE_ARPA_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WRITE_ARPA_H_

#include <functional>
#include <string_view>

#include "tensorflow_addons_like/core/util/lm/estimate/estimate.h"
#include "tensorflow_addons_like/core/util/lm/estimate/workers.h"

namespace tfal::lm {

// Gives the text that the compiled model would, without compiling it. `sink` is
// called on the calling thread. Throws FileError.
void WriteArpa(const Estimate& estimate,
               const std::function<void(std::string_view)>& sink,
               const Workers& workers = {});

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_WRITE_ARPA_H_
