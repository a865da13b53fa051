// The input chooses a text and the options to build a model from it. Memory and
// shards change nothing, the model is the one that its ARPA text gives, and its
// probabilities sum to 1.
#include <cmath>
#include <filesystem>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/estimate/compile.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/estimate/write_arpa.h"
#include "tools/fuzz/choices.h"
#include "tools/fuzz/models.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

std::string ChooseLine(Choices& choices, int words) {
  std::string line;
  for (int left = choices.Below(12); left > 0; --left) {
    if (choices.OneIn(100)) {
      line +=
          choices.Pick<const char*>({"<unk>", "<s>", "</s>", "\xE2\x80", "茶"});
    } else {
      line += std::to_string(choices.Below(1 + choices.Below(words)));
    }
    line += choices.Pick<const char*>({" ", " ", "\t ", "\u3000"});
  }
  return line;
}

std::string FileOf(const lm::NgramModel& model) {
  ContainerWriter file;
  model.AddTo(file);
  return file.ToString();
}

// Along a text, against the model that the other compiler makes of the n-grams.
void CheckScores(const lm::NgramModel& model, const lm::NgramModel& parsed) {
  const lm::WordId size = model.vocabulary_size();
  lm::State state = model.start_state(), parsed_state = parsed.start_state();
  for (lm::WordId step = 0; step < 40; ++step) {
    double sum = 0;
    lm::WordId best = lm::kSentenceStart;
    for (lm::WordId word = 0; word < size; ++word) {
      const float score = model.Score(state, word).score;
      FUZZ_CHECK(score == parsed.Score(parsed_state, word).score);
      sum += std::exp(score);
      if (word != lm::kSentenceEnd && score > model.Score(state, best).score) {
        best = word;
      }
    }
    FUZZ_CHECK(std::abs(sum - 1) < 1e-4, sum);
    // The likeliest word leads to the longest contexts.
    const lm::WordId word = step % 7 == 6 ? step % size : best;
    state = model.Score(state, word).next;
    parsed_state = parsed.Score(parsed_state, word).next;
  }
}

}  // namespace

bool Run(std::string_view input) {
  Choices choices(input);
  const int order = choices.Pick({1, 2, 3, 3, 4, 5, 7, 32});
  lm::BuildOptions options;
  for (int left = choices.Below(1 + std::min(order, 4)), at = 0; left > 0;
       --left) {
    options.prune.push_back(at += choices.Pick({0, 0, 1, 2}));
  }
  if (choices.OneIn(3)) options.max_words = 1 + choices.Below(20);
  lm::KneserNeyBuilder roomy(order, options);
  options.memory = choices.Pick({1, 2'000, 20'000});
  options.temporary_folder = std::filesystem::temp_directory_path();
  options.threads = 1 + choices.Below(2);
  options.min_words_per_thread = 1;
  lm::KneserNeyBuilder cramped(order, options);

  const int words = choices.Pick({2, 5, 20, 100});
  try {
    while (!choices.empty()) {
      const std::string line = ChooseLine(choices, words);
      try {
        roomy.AddLine(line);
      } catch (const InvalidArgument&) {
        continue;  // It must have added nothing.
      }
      cramped.AddLine(line);
    }
    const ModelPointer model = roomy.Build();
    const lm::Estimate estimate = cramped.Count();
    FUZZ_CHECK(FileOf(*lm::Compile(estimate)) == FileOf(*model));
    std::string text;
    lm::WriteArpa(estimate, [&text](std::string_view part) { text += part; });
    FUZZ_CHECK(text == ArpaOf(*model));
    // The parser would refuse a file for a word that is not UTF-8.
    if (text.find("\xE2\x80") != text.npos) return true;
    const ModelPointer parsed = ParseArpa(text);
    FUZZ_CHECK(FileOf(*parsed).size() == FileOf(*model).size());
    CheckScores(*model, *parsed);
  } catch (const InvalidArgument& error) {
    FUZZ_CHECK(std::string_view(error.what()).substr(0, 18) ==
               "there are no words");
    return false;
  }
  return true;
}

std::vector<std::string> Seeds() { return RandomSeeds(200, 1000); }

}  // namespace tfal::fuzz
