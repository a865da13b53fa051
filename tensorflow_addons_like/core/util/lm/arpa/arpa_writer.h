#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

// Hands the model's ARPA text to `sink`, about a megabyte at a time. Numbers
// have just enough digits to be read back unchanged.
void WriteArpa(const NgramModel& model,
               const std::function<void(std::string_view)>& sink);

// The parts of that text: the header, for each length a heading and its lines,
// and the end.
std::string ArpaHeader(const std::vector<uint64_t>& counts);
std::string ArpaHeading(int length);
void AppendArpaLine(const Vocabulary& vocabulary, int length,
                    const NgramModel::Ngram& ngram, std::string& text);
inline constexpr std::string_view kArpaEnd = "\n\\end\\\n";

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_WRITER_H_
