#include "tools/fuzz/models.h"

#include <iterator>
#include <sstream>

#include "tensorflow_addons_like/core/util/lm/arpa/arpa_parser.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"

namespace tfal::fuzz {
namespace {

// It has no <unk>, a positive back-off, and a trigram without its context.
constexpr std::string_view kAwkwardArpa = R"(\data\
ngram 1=6
ngram 2=3
ngram 3=2

\1-grams:
-99 <s> -0.5
-0.8 </s>
-0.9 a -0.3
-1.1e0 ab 0.35
-inf bé
-1.3 茶

\2-grams:
-0.3 <s> a -0.25
-0.2 a ab
-0.4 茶 </s>

\3-grams:
-0.15 <s> a ab
-0.45 茶 ab bé

\end\
)";

ModelPointer Build(int order, const std::vector<std::string>& sentences) {
  lm::KneserNeyBuilder builder(order);
  for (const std::string& sentence : sentences) {
    std::istringstream stream(sentence);
    const std::vector<std::string> words(
        std::istream_iterator<std::string>(stream), {});
    builder.AddSentence({words.begin(), words.end()});
  }
  return builder.Build();
}

}  // namespace

const std::vector<ModelPointer>& SampleModels() {
  static const std::vector<ModelPointer> models = {
      Build(2, {"a ab abc", "b a cab", "ab ab é"}),
      Build(3, {"a <space> b", "a b <space> c a b", "茶 港 a"}),
      Build(1, {"A AB É a ab Ba an_unusually_long_word_of_many_bytes"}),
      Build(5, {"▁a b ▁ab ##b c", "a ab Ġa b", "a a a a a a"}),
      ParseArpa(kAwkwardArpa)};
  return models;
}

ModelPointer ParseArpa(std::string_view text, size_t chunk) {
  lm::ArpaParser parser("input");
  for (size_t at = 0; at < text.size(); at += chunk) {
    parser.Feed(text.substr(at, chunk));
  }
  return parser.Finish();
}

std::string ArpaOf(const lm::NgramModel& model) {
  std::string text;
  lm::WriteArpa(model, [&text](std::string_view chunk) { text += chunk; });
  return text;
}

}  // namespace tfal::fuzz
