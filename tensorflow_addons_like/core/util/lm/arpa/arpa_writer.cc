#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"

#include <string>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::lm {

void WriteArpa(const NgramModel& model,
               const std::function<void(std::string_view)>& sink) {
  constexpr size_t kChunkBytes = 1 << 20;
  std::string text = "\\data\\\n";
  for (int length = 1; length <= model.order(); ++length) {
    text += Concat("ngram ", length, "=", model.counts()[length - 1], "\n");
  }
  for (int length = 1; length <= model.order(); ++length) {
    text += Concat("\n\\", length, "-grams:\n");
    model.ForEachNgram(length, [&](const NgramModel::Ngram& ngram) {
      text += FormatNumber(ngram.log_probability);
      for (int i = 0; i < length; ++i) {
        text += i == 0 ? '\t' : ' ';
        text += model.Spelling(ngram.words[i]);
      }
      if (ngram.backoff != 0) {
        text += '\t';
        text += FormatNumber(ngram.backoff);
      }
      text += '\n';
      if (text.size() >= kChunkBytes) {
        sink(text);
        text.clear();
      }
    });
  }
  sink(text + "\n\\end\\\n");
}

}  // namespace tfal::lm
