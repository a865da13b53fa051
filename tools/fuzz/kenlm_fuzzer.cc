// The input is a KenLM binary file. It is refused by name, or gives finite
// scores alone, in a mixture, after conversion and after being saved.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/convert.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tensorflow_addons_like/core/util/lm/model_file.h"
#include "tensorflow_addons_like/core/util/lm/walker.h"
#include "tools/fuzz/models.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

using namespace std::literals;

// Some words of the seeds that list none.
constexpr std::string_view kGivenWords = "one\0two\0\0three\0one\0茶\0x"sv;

// In a block of just that size, so that a read past the end shows.
Bytes ExactCopy(std::string_view bytes) {
  const auto copy =
      std::make_shared<std::vector<char>>(bytes.begin(), bytes.end());
  return Bytes({copy, copy->data()}, bytes.size());
}

std::vector<float> ScoreSomeWords(const lm::Model& model) {
  std::minstd_rand random(1);
  std::vector<float> scores;
  lm::Walker walker(model);
  lm::State state = walker.start_state();
  for (int i = 0; i < 300; ++i) {
    const lm::WordId word = random() % (model.vocabulary_size() + 1);
    walker.Anticipate(state, word);
    const lm::Transition transition = walker.Score(state, word);
    FUZZ_CHECK(std::isfinite(transition.score + model.UnigramScore(word)));
    FUZZ_CHECK(model.Find(model.Spelling(word)) < model.vocabulary_size());
    scores.push_back(transition.score);
    state = i % 5 == 4 ? walker.start_state() : transition.next;
  }
  return scores;
}

}  // namespace

bool Run(std::string_view input) {
  try {
    const auto model = std::make_shared<lm::KenlmModel>(
        ExactCopy(input), "input", ExactCopy(kGivenWords));
    ScoreSomeWords(*model);
    const lm::Mixture mixture({SampleModels()[0], model}, {0.5, 0.5});
    ContainerWriter file;
    mixture.AddTo(file);
    const auto saved = lm::ReadModel({Bytes::Copy(file.ToString()), "saved"});
    FUZZ_CHECK(ScoreSomeWords(*saved) == ScoreSomeWords(mixture));

    const auto converted = lm::Convert(
        *model, [](double share) { FUZZ_CHECK(share >= 0 && share <= 1); });
    FUZZ_CHECK(converted->vocabulary_size() == model->vocabulary_size());
    ScoreSomeWords(*converted);
    return true;
  } catch (const FormatError& error) {
    FUZZ_CHECK(std::string_view(error.what()).substr(0, 7) == "input: ",
               error.what());
    return false;
  }
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(
           "tensorflow_addons_like/ctc/lm/testdata/kenlm")) {
    if (path.extension() != ".bin") continue;
    seeds.emplace_back(Bytes::FromFile(path).view());
  }
  std::sort(seeds.begin(), seeds.end());
  return seeds;
}

}  // namespace tfal::fuzz
