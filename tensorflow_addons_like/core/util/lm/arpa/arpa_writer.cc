#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"

#include <charconv>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::lm {
namespace {

// As FormatNumber, without a string for each number.
void AppendNumber(float value, std::string& text) {
  char digits[32];
  text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr -
                          digits);
}

}  // namespace

std::string ArpaHeader(const std::vector<uint64_t>& counts) {
  std::string text = "\\data\\\n";
  for (size_t i = 0; i < counts.size(); ++i) {
    text += Concat("ngram ", i + 1, "=", counts[i], "\n");
  }
  return text;
}

std::string ArpaHeading(int length) {
  return Concat("\n\\", length, "-grams:\n");
}

void AppendArpaLine(const Vocabulary& vocabulary, int length,
                    const NgramModel::Ngram& ngram, std::string& text) {
  AppendNumber(ngram.log_probability, text);
  for (int i = 0; i < length; ++i) {
    text += i == 0 ? '\t' : ' ';
    text += vocabulary.Spelling(ngram.words[i]);
  }
  if (ngram.backoff != 0) {
    text += '\t';
    AppendNumber(ngram.backoff, text);
  }
  text += '\n';
}

void WriteArpa(const NgramModel& model,
               const std::function<void(std::string_view)>& sink) {
  constexpr size_t kChunkBytes = 1 << 20;
  std::string text = ArpaHeader(model.counts());
  for (int length = 1; length <= model.order(); ++length) {
    text += ArpaHeading(length);
    model.ForEachNgram(length, [&](const NgramModel::Ngram& ngram) {
      AppendArpaLine(model.vocabulary(), length, ngram, text);
      if (text.size() >= kChunkBytes) {
        sink(text);
        text.clear();
      }
    });
  }
  sink(text.append(kArpaEnd));
}

}  // namespace tfal::lm
