#include "tensorflow_addons_like/core/util/lm/walker.h"

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tools/testing/test.h"

namespace tfal::lm {
namespace {

std::shared_ptr<const NgramModel> RandomModel(int order, int words) {
  std::mt19937 random(order);
  KneserNeyBuilder builder(order);
  for (int i = 0; i < 3000; ++i) {
    std::vector<std::string> sentence(10);
    for (std::string& word : sentence) word = std::to_string(random() % words);
    builder.AddSentence({sentence.begin(), sentence.end()});
  }
  return builder.Build();
}

TEST(Walker, GivesTheModelsScoresInLittleMemory) {
  const Mixture model({RandomModel(4, 30), RandomModel(3, 40)}, {0.25, 0.75});
  Walker walker(model);
  struct Path {
    State state;
    std::vector<Cell> history;
  };
  Path start = {walker.start_state(), std::vector<Cell>(model.history_cells())};
  model.Start(start.history.data());
  // The first path stands still, and is still copied from.
  std::vector<Path> paths(20, start);
  std::mt19937 random(1);
  int drops = 0;
  for (int step = 0; step < 100'000; ++step) {
    const Path from = paths[random() % paths.size()];
    Path& to = paths[step < 100 ? step % paths.size() : 1 + random() % 19];
    const WordId word = random() % model.vocabulary_size();
    walker.Anticipate(from.state, word);
    const Transition transition = walker.Score(from.state, word);
    ASSERT_EQ(transition.score,
              model.Advance(from.history.data(), word, to.history.data()));
    to.state = transition.next;
    for (const Path& other : paths) {
      ASSERT_EQ(other.state == to.state, other.history == to.history);
    }
    if (!walker.IsCrowded()) continue;
    for (const Path& path : paths) walker.Keep(path.state);
    walker.Keep(random());
    walker.DropOthers();
    ++drops;
  }
  EXPECT_GT(drops, 10);
  EXPECT_LE(walker.capacity(), 4096u);
  std::vector<Cell> next = start.history;
  EXPECT_EQ(walker.Score(walker.start_state(), 5).score,
            model.Advance(start.history.data(), 5, next.data()));
}

TEST(Walker, KeepsNothingForOurOwnFormat) {
  const auto model = RandomModel(3, 10);
  Walker walker(*model);
  EXPECT_FALSE(walker.numbers_histories());
  EXPECT_EQ(walker.Score(walker.start_state(), 4).next,
            model->Score(model->start_state(), 4).next);
  EXPECT_EQ(walker.capacity(), 0u);
}

}  // namespace
}  // namespace tfal::lm
