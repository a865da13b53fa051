#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

#include <cmath>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"
#include "tools/testing/test.h"

namespace tfal::lm {
namespace {

using Words = std::vector<WordId>;
// Each n-gram's log probability and back-off.
using Table = std::map<Words, std::pair<float, float>>;

struct Shape {
  WordId words;
  int order;
  int ngrams;
  int distinct_values;
};

// Half the n-grams extend another. The rest lack their contexts and suffixes.
Table RandomTable(const Shape& shape, std::mt19937& random) {
  const auto value = [&] {
    return -4.0f * (1 + random() % shape.distinct_values) /
           shape.distinct_values;
  };
  Table table;
  std::vector<Words> added;
  const auto add = [&](const Words& words) {
    const bool backs_off =
        static_cast<int>(words.size()) < shape.order && random() % 3 == 0;
    table[words] = {value(), backs_off ? value() + 1 : 0};
    added.push_back(words);
  };
  for (WordId word = 0; word < shape.words; ++word) add({word});
  for (int i = 0; i < shape.ngrams; ++i) {
    Words words = random() % 2 ? added[random() % added.size()] : Words();
    const size_t length =
        words.empty() ? 1 + random() % shape.order : words.size() + 1;
    while (words.size() < length) words.push_back(random() % shape.words);
    if (static_cast<int>(length) <= shape.order) add(words);
  }
  return table;
}

std::shared_ptr<const NgramModel> Compile(const Table& table,
                                          const Shape& shape) {
  WordIndex words;
  while (words.size() < shape.words) words.Add(Concat("w", words.size()));
  NgramCompiler compiler(words, shape.order);
  for (const auto& [ngram, values] : table) {
    compiler.Add(ngram.size(),
                 {Words(ngram.begin(), ngram.end() - 1),
                  {{0, ngram.back(), values.first, values.second}}});
  }
  return compiler.Finish({});
}

// The definition of back-off, in base 10.
double Oracle(const Table& table, const Words& ngram) {
  if (const auto found = table.find(ngram); found != table.end())
    return found->second.first;
  const auto context = table.find(Words(ngram.begin(), ngram.end() - 1));
  return (context == table.end() ? 0 : context->second.second) +
         Oracle(table, Words(ngram.begin() + 1, ngram.end()));
}

Table Listing(const NgramModel& model) {
  Table table;
  for (int length = 1; length <= model.order(); ++length) {
    model.ForEachNgram(length, [&](const NgramModel::Ngram& ngram) {
      table[Words(ngram.words, ngram.words + length)] = {ngram.log_probability,
                                                         ngram.backoff};
    });
  }
  return table;
}

NgramModel::Sections SectionsOf(const NgramModel& model) {
  ContainerWriter writer;
  model.AddTo(writer);
  const ContainerReader file(Bytes::Copy(writer.ToString()), "file");
  // Copies, so that a sanitizer sees a read past any one of them.
  const auto copy = [&](std::string_view tag) {
    return Bytes::Copy(file.Contents(Concat(kModelPrefix, tag)).view());
  };
  return {copy(kShapeTag), copy(kWordsTag), copy(kValuesTag), copy(kSlotsTag)};
}

// The contexts that can affect a score.
std::set<Words> ContextsOf(const Table& table) {
  std::set<Words> contexts = {{}};
  for (const auto& [ngram, values] : table) {
    if (values.second != 0) contexts.insert(ngram);
    for (auto end = ngram.begin(); end != ngram.end(); ++end)
      contexts.emplace(ngram.begin(), end);
  }
  return contexts;
}

void CheckScoresAndStates(const Table& table, const Shape& shape,
                          const NgramModel& model, std::mt19937& random) {
  const std::set<Words> contexts = ContextsOf(table);
  std::map<Words, State> states = {{{}, model.empty_state()}};
  std::map<State, Words> meanings = {{model.empty_state(), {}}};
  Words history = {kSentenceStart};
  State state = model.start_state();
  for (const auto& entry : table) {
    Words text = entry.first;
    if (random() % 2) text.push_back(random() % shape.words);
    for (const WordId word : text) {
      while (contexts.count(history) == 0) history.erase(history.begin());
      ASSERT_EQ(states.emplace(history, state).first->second, state);
      ASSERT_EQ(meanings.emplace(state, history).first->second, history);
      history.push_back(word);
      const Transition transition = model.Score(state, word);
      ASSERT_NEAR(transition.score, Oracle(table, history) * std::log(10),
                  1e-4);
      state = transition.next;
    }
  }
}

TEST(NgramModel, FollowsTheDefinitionWithOneStatePerContext) {
  const Shape shapes[] = {
      {3, 1, 0, 1},       {3, 4, 30, 2},        {4, 32, 100, 50},
      {7, 3, 2000, 9},    {8, 5, 300, 1 << 20}, {31, 2, 5000, 256},
      {32, 3, 2000, 257}, {300, 2, 8000, 99},   {2000, 4, 3000, 1 << 20}};
  std::mt19937 random(1);
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(Concat(shape.words, " words, order ", shape.order));
    const Table table = RandomTable(shape, random);
    const NgramModel model(SectionsOf(*Compile(table, shape)), "file");
    EXPECT_TRUE(Listing(model) == table);
    CheckScoresAndStates(table, shape, model, random);
  }
}

TEST(NgramModel, KeepsMoreDistinctValuesThanItsTableHolds) {
  constexpr WordId kWords = 600;
  const auto value = [](WordId a, WordId b) {
    return -1e-5f * (a * kWords + b + 1);
  };
  WordIndex words;
  while (words.size() < kWords) words.Add(Concat("w", words.size()));
  NgramCompiler compiler(words, 2);
  for (WordId a = 0; a < kWords; ++a) {
    compiler.Add(1, {{}, {{0, a, -1, 0}}});
    NgramBatch bigrams = {{a}, {}};
    for (WordId b = 0; b < kWords; ++b)
      bigrams.ngrams.push_back({0, b, value(a, b), 0});
    compiler.Add(2, bigrams);
  }
  int beats = 0;
  WordId right = 0;
  compiler.Finish([&] { ++beats; })->ForEachNgram(2, [&](const auto& ngram) {
    right += ngram.log_probability == value(ngram.words[0], ngram.words[1]);
  });
  EXPECT_EQ(right, kWords * kWords);
  EXPECT_GT(beats, 0);
}

TEST(NgramModel, ManyThreadsFindWords) {
  const Shape shape = {1000, 1, 0, 5};
  std::mt19937 random(2);
  const auto model = Compile(RandomTable(shape, random), shape);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (WordId word = 0; word < shape.words; ++word) {
        EXPECT_EQ(model->Find(model->Spelling(word)), word);
      }
      EXPECT_EQ(model->Find("absent"), kUnknownWord);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void Damage(NgramModel::Sections& sections, std::mt19937& random) {
  Bytes* const choices[] = {&sections.shape, &sections.words, &sections.values,
                            &sections.slots, &sections.slots};
  Bytes& victim = *choices[random() % std::size(choices)];
  std::string bytes(victim.view());
  if (bytes.empty() || random() % 10 == 0) {
    bytes.resize(random() % (bytes.size() + 9));
  } else {
    for (int changes = 1 << random() % 8; changes > 0; --changes) {
      bytes[random() % bytes.size()] = random() % 2 ? 0xFF : random();
    }
  }
  victim = Bytes::Copy(bytes);
}

TEST(NgramModel, CraftedSectionsAreRefusedOrHarmless) {
  std::mt19937 random(3);
  int opened = 0;
  for (const Shape& shape : {Shape{12, 4, 60, 11}, Shape{5, 2, 9, 1 << 20}}) {
    const auto sound = SectionsOf(*Compile(RandomTable(shape, random), shape));
    for (int trial = 0; trial < 2000; ++trial) {
      NgramModel::Sections sections = sound;
      Damage(sections, random);
      try {
        const NgramModel model(sections, "file");
        ++opened;
        State state = model.start_state();
        for (int step = 0; step < 100; ++step) {
          const WordId word = random() % (shape.words + 2);
          const Transition transition = model.Score(state, word);
          ASSERT_TRUE(std::isfinite(transition.score));
          ASSERT_LT(model.Find(model.Spelling(word)), model.vocabulary_size());
          state = random() % 4 ? transition.next : random() % 300;
        }
        Listing(model);
      } catch (const FormatError& error) {
        ASSERT_EQ(std::string(error.what(), 6), "file: ");
      }
    }
  }
  EXPECT_GT(opened, 1000);
}

}  // namespace
}  // namespace tfal::lm
