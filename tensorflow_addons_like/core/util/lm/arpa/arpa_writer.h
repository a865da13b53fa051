#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_

#include <functional>
#include <string_view>

#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

// Hands the model's ARPA text to `sink`, about a megabyte at a time. Numbers
// have just enough digits to be read back unchanged.
void WriteArpa(const NgramModel& model,
               const std::function<void(std::string_view)>& sink);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_
