// What stands behind the handles of tfal.h.
#ifndef TENSORFLOW_ADDONS_LIKE_C_HANDLES_H_
#define TENSORFLOW_ADDONS_LIKE_C_HANDLES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tfal/tfal.h"

struct tfal_decoder {
  std::shared_ptr<const tfal::ctc::Decoder> core;
  double frame_rate = 0;
  std::string warning;
};

struct tfal_options {
  std::vector<tfal::ctc::Hotword> hotwords;
  std::optional<int64_t> nbest;
  std::optional<int64_t> flush_after;
};

// It points into itself, so it is filled where it stays.
struct tfal_result {
  tfal::ctc::Hypothesis core;
  std::vector<tfal_word> words;
  std::vector<int32_t> labels;
  std::string warning;
  const tfal_result* next = nullptr;
  std::vector<tfal_result> others;  // The first has the rest of its list.
};

struct tfal_stream {
  tfal::ctc::Stream core;
  // About the hotwords. The first partial takes it.
  std::string new_warning;
  const std::string hotwords_warning = new_warning;
};

// It points into itself too.
struct tfal_partial {
  tfal::ctc::Partial core;
  std::vector<tfal_word> new_words;
  std::string warning;
  std::optional<std::string> text = {};
  std::optional<std::string> stable = {};
};

namespace tfal::c {

// Adds it unless it is empty.
void AddLine(std::string_view line, std::string& lines);

// From at least one hypothesis, best first. `warning` is about the hotwords.
std::unique_ptr<tfal_result> MakeResult(const ctc::Decoder& decoder,
                                        std::vector<ctc::Hypothesis> found,
                                        std::string warning);
std::unique_ptr<tfal_partial> MakePartial(ctc::Partial found,
                                          std::string warning);

}  // namespace tfal::c

#endif  // TENSORFLOW_ADDONS_LIKE_C_HANDLES_H_
