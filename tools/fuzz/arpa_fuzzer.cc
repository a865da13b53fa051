// The input is an ARPA file. It is refused, or gives a model that scores by the
// definition of back-off and survives being written in either format.
#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tools/fuzz/models.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

using Words = std::vector<lm::WordId>;
// Each n-gram's log probability and back-off weight, in base 10.
using Table = std::map<Words, std::pair<double, double>>;

ModelPointer ParseOrNull(std::string_view text, size_t chunk) {
  try {
    return ParseArpa(text, chunk);
  } catch (const FormatError& error) {
    FUZZ_CHECK(std::string_view(error.what()).substr(0, 5) == "input");
    return nullptr;
  }
}

// Adds to `magnitude` the size of each term, which bounds the rounding.
double BackOff(const Table& table, Words ngram, double& magnitude) {
  for (double backoff = 0;; ngram.erase(ngram.begin())) {
    FUZZ_CHECK(!ngram.empty());
    if (const auto found = table.find(ngram); found != table.end()) {
      magnitude += std::abs(found->second.first);
      return backoff + found->second.first;
    }
    const auto context = table.find({ngram.begin(), ngram.end() - 1});
    if (context == table.end()) continue;
    backoff += context->second.second;
    magnitude += std::abs(context->second.second);
  }
}

void CheckScores(const lm::NgramModel& model) {
  Table table;
  std::vector<Words> ngrams;
  for (int length = 1; length <= model.order(); ++length) {
    model.ForEachNgram(length, [&](const lm::NgramModel::Ngram& ngram) {
      ngrams.emplace_back(ngram.words, ngram.words + length);
      table[ngrams.back()] = {ngram.log_probability, ngram.backoff};
    });
  }
  std::minstd_rand random(1);
  Words history = {lm::kSentenceStart};
  lm::State state = model.start_state();
  for (int i = 0; i < 12; ++i) {
    for (const lm::WordId word : ngrams[random() % ngrams.size()]) {
      history.push_back(word);
      if (static_cast<int>(history.size()) > model.order()) {
        history.erase(history.begin());
      }
      double magnitude = 1;
      const double expected = BackOff(table, history, magnitude);
      const lm::Transition transition = model.Score(state, word);
      state = transition.next;
      FUZZ_CHECK(std::isfinite(transition.score));
      // Past that size, scores are clamped.
      FUZZ_CHECK(magnitude > 1e5 || std::abs(transition.score / std::log(10) -
                                             expected) <= 1e-5 * magnitude,
                 transition.score, " for ", expected);
    }
  }
}

}  // namespace

bool Run(std::string_view input) {
  const ModelPointer model = ParseOrNull(input, input.size());
  const ModelPointer in_chunks = ParseOrNull(input, 1 + input.size() % 61);
  FUZZ_CHECK((model == nullptr) == (in_chunks == nullptr));
  if (model == nullptr) return false;

  const std::string text = ArpaOf(*model);
  FUZZ_CHECK(ArpaOf(*in_chunks) == text);
  FUZZ_CHECK(ArpaOf(*ParseArpa(text)) == text);
  ContainerWriter file;
  model->AddTo(file);
  CheckScores(*lm::NgramModel::Read({Bytes::Copy(file.ToString()), "saved"}));
  for (lm::WordId word = 0; word < model->vocabulary_size(); ++word) {
    FUZZ_CHECK(model->Find(model->Spelling(word)) == word);
  }
  return true;
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds = {
      "\xEF\xBB\xBFtitle\r\n\\data\\\r\nngram 1 = 2\r\nngram 2=0\r\n"
      "\\1-grams:\r\n-1E+1 <UNK> -inf\r\n-.5 a +1\r\n\\end\\"};
  for (const ModelPointer& model : SampleModels()) {
    seeds.push_back(ArpaOf(*model));
  }
  return seeds;
}

}  // namespace tfal::fuzz
