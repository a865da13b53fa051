// What the sanitizers must see, and what Python cannot. The comparisons with
// oracles are in tests/decoder.

#include "tensorflow_addons_like/core/util/ctc/decoder.h"

#include <atomic>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/align/phrase_finder.h"
#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

// More than a decoder keeps idle searches for.
constexpr int kThreads = 40;

struct Logits {
  Logits(int frames, int classes, int seed)
      : classes(classes), values(frames * classes) {
    std::mt19937 random(seed);
    for (float& value : values) value = random() % 1000 / -100.f;
  }
  Emissions View(int64_t begin, int64_t end) const {
    return {&values[begin * classes], ElementType::kFloat32, end - begin,
            classes, classes};
  }
  Emissions View() const { return View(0, values.size() / classes); }

  int classes;
  std::vector<float> values;
};

DecoderSpec SpecOf(std::vector<std::string> labels) {
  DecoderSpec spec;
  spec.labels = std::make_shared<Labels>(std::move(labels), 0, "auto");
  spec.search.beam_width = 8;
  spec.search.beam_margin = 10;
  return spec;
}

DecoderSpec SpecWithModel() {
  lm::KneserNeyBuilder builder(3);
  builder.AddSentence({"a", "ab", "ba", "a", "bab"});
  DecoderSpec spec = SpecOf({"", " ", "a", "b"});
  spec.model = builder.Build();
  spec.weights = {0.5, 1, 0};
  spec.hotwords = {{"ab a", 2}};
  return spec;
}

void OnManyThreads(const std::function<void(int)>& work) {
  std::atomic<int> waiting{kThreads};
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      for (--waiting; waiting > 0;) std::this_thread::yield();
      work(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Every kind of call, on the decoder and on its model.
std::string UseEverything(const std::shared_ptr<const Decoder>& decoder,
                          const std::shared_ptr<const Hotwords>& hotwords,
                          const PhraseFinder& finder, int seed) {
  const Logits logits(40, 4, seed);
  const auto own = decoder->CompileHotwords({{"ba", seed}});
  std::string report = decoder->ToFile().ToString();
  const auto note = [&report](const Hypothesis& result) {
    report += Concat(result.text, result.score);
  };
  note(decoder->Decode(logits.View(), own.get()));
  note(decoder->DecodeNbest(logits.View(), 3, hotwords.get()).back());
  Stream stream(decoder, hotwords);
  report += stream.Feed(logits.View()).Text();
  report += stream.Flush().Stable();
  note(stream.Finish());
  const Lattice lattice =
      decoder->DecodeLattice(logits.View(), hotwords.get()).second;
  report += Concat(lattice.arcs.size(), finder.Find(lattice, 0.1).size());
  if (seed % 8 == 0) {
    DecoderSpec spec = decoder->spec();
    spec.weights.lm_weight = 2;
    note(Decoder(spec, decoder.get()).Decode(logits.View()));
  }
  const lm::Model& model = *decoder->spec().model;
  return Concat(report, model.ScoreSentence({model.Find("ab")}));
}

// Between them they have every kind of table that threads share.
std::vector<DecoderSpec> SpecsOfEachKind() {
  std::vector<DecoderSpec> specs(4, SpecWithModel());
  lm::KneserNeyBuilder builder(2);
  builder.AddSentence({"b", "ab", "abba"});
  specs[1].model = std::make_shared<lm::Mixture>(
      lm::Mixture::Models{specs[1].model, builder.Build()},
      std::vector<double>{0.5, 0.5});
  specs[1].hotwords = {{"AB!", std::nullopt, true, {"b a"}}};
  specs[1].hotword_weight.reset();
  specs[1].vocabulary = {"a", "ab", "b", "bab"};

  SparseAutomaton automaton;  // Its classes are a, and the rest.
  automaton.AddState(false);
  automaton.AddArc({0, 1});
  automaton.AddState(true);
  automaton.AddArc({0, 1});
  automaton.AddArc({1, 0});
  specs[2].pattern = std::make_shared<Regex>(
      "a([^a]?a)*", "", std::vector<Regex::Range>{{0, 1}, {'a', 0}, {'b', 1}},
      std::move(automaton));

  specs[3].lexicon = std::make_shared<Lexicon>(
      std::vector<std::string>{"a", "ab", "ba", "bab"},
      std::vector<std::string>{"a", "b"},
      std::vector<Lexicon::Entry>{
          {0, 1, {0}}, {1, 1, {0, 1}}, {2, 1, {1, 0}}, {3, 0.5, {1, 0}}});
  return specs;
}

TEST(Decoder, ManyThreadsShareOneDecoderAndOneModel) {
  for (const DecoderSpec& spec : SpecsOfEachKind()) {
    // From a file, so that whatever is built on first use is still to be built.
    const std::string file = Decoder(spec).ToFile().ToString();
    const auto decoder = Decoder::Read({Bytes::Copy(file), "file"});
    const auto hotwords = decoder->CompileHotwords({{"bab", 3}});
    const PhraseFinder finder({{"bab", 3}}, hotwords->keys());
    const auto use = [&](int seed) {
      return UseEverything(decoder, hotwords, finder, seed);
    };
    std::vector<std::string> reports(kThreads);
    OnManyThreads([&](int i) { reports[i] = use(i); });
    for (int i = 0; i < kThreads; ++i) EXPECT_TRUE(reports[i] == use(i)) << i;
  }
}

TEST(Decoder, ThreadsThatShareAStreamTakeTurnsOrAreRefused) {
  const auto decoder = std::make_shared<Decoder>(SpecWithModel());
  const Logits chunk(20, 4, 0);
  Stream shared(decoder, nullptr), alone(decoder, nullptr);
  OnManyThreads([&](int) {
    while (true) {
      try {
        // A partial result is read while other threads feed.
        const Partial partial = shared.Feed(chunk.View());
        std::this_thread::yield();
        EXPECT_EQ(partial.Text().find(partial.Stable()), size_t{0});
        return;
      } catch (const InvalidArgument&) {
        std::this_thread::yield();
      }
    }
  });
  for (int i = 0; i < kThreads; ++i) alone.Feed(chunk.View());
  EXPECT_EQ(shared.Finish().score, alone.Finish().score);
}

TEST(Decoder, ABatchFailsWithItsFirstBadItemOnAnyThreads) {
  const Decoder decoder(SpecWithModel());
  WorkQueue queue(200);
  OnManyThreads([&](int) {
    queue.Drain([&](int64_t item) {
      Logits logits(10, 4, item);
      if (item >= 150) logits.values[5] = NAN;
      Emissions emissions = logits.View();
      emissions.item = item;
      decoder.Decode(emissions);
    });
  });
  EXPECT_THROW_WITH(queue.RethrowFailure(), InvalidArgument, "item 150,");
}

TEST(Decoder, ManyPiecesUnderAVocabularyGiveTheBestListedWords) {
  constexpr int kFrames = 100;
  std::vector<std::string> labels = {""}, words;
  for (int i = 0; i < 3000; ++i) {
    labels.push_back(Concat("▁", i));
    if (i % 2 == 0) words.push_back(Concat(i));
  }
  DecoderSpec spec = SpecOf(labels);
  spec.vocabulary = words;
  spec.search.selection = {4, 7};
  Logits logits(kFrames, labels.size(), 0);
  std::string text;
  for (int frame = 0; frame < kFrames; ++frame) {
    float* const row = &logits.values[frame * labels.size()];
    // Words that are not listed fill the selection in every other frame.
    for (int i = 0; i < frame % 2 * 8; ++i) row[1002 + 2 * i] = 13;
    row[2001 + 2 * frame] = 12;
    text += Concat(frame > 0 ? " " : "", 2000 + 2 * frame);
  }
  EXPECT_EQ(Decoder(spec).Decode(logits.View()).text, text);
}

TEST(Decoder, OneVastFrameHasHeartbeatsAndFindsItsBestPrefix) {
  constexpr int kClasses = 700;
  std::vector<std::string> words;
  for (int i = 0; i < kClasses; ++i) words.push_back(Concat(i, ","));
  for (const bool closed : {false, true}) {
    DecoderSpec spec = SpecOf(words);
    spec.search.beam_width = kClasses;
    spec.search.beam_margin = -1;
    if (closed) spec.vocabulary = words;
    // The labels tie, so each prefix has to be built. The best comes first, and
    // must outlast the rest.
    spec.hotwords = {{"1,2,", 2}};
    Logits logits(2, kClasses, 0);
    logits.values.assign(2 * kClasses, 0);
    logits.values[0] = logits.values[kClasses] = -INFINITY;
    const Decoder decoder(spec);
    int beats = 0;
    EXPECT_EQ(decoder.Decode(logits.View(), nullptr, [&] { ++beats; }).text,
              "1,2,");
    EXPECT_GE(beats, 4);  // Two come after the frames.
  }
}

TEST(Decoder, ABeamThatFillsFromOnePrefixHasHeartbeats) {
  constexpr int kClasses = 4000;
  DecoderSpec spec = SpecOf(std::vector<std::string>(kClasses, "a"));
  spec.search.beam_width = kClasses / 2;
  Logits logits(1, kClasses, 0);
  logits.values.assign(kClasses, 0);
  int beats = 0;
  Decoder(spec).Decode(logits.View(), nullptr, [&] { ++beats; });
  EXPECT_GT(beats, 0);
}

// A clear frame for each character, on the labels blank, space, a and b.
Logits Saying(const std::string& said) {
  Logits logits(said.size(), 4, 0);
  logits.values.assign(logits.values.size(), -50);
  for (size_t i = 0; i < said.size(); ++i) {
    logits.values[4 * i + std::string("_ ab").find(said[i])] = 0;
  }
  return logits;
}

TEST(Decoder, NoPhraseBeginsOrEndsInsideABond) {
  const Logits logits = Saying("a b a a b b");
  DecoderSpec spec = SpecOf({"", " ", "a", "b"});
  spec.hotwords = {{"1", 1, true, {"a", Concat(kBondSign, "a b")}},
                   {"2", 1, true, {"b"}}};
  const Decoder decoder(spec);
  const auto hotwords = decoder.CompileForFinding(spec.hotwords);
  EXPECT_EQ(decoder.Decode(logits.View()).text, "a b 1 a b 2");
  const std::vector<Hit> hits =
      PhraseFinder(spec.hotwords, hotwords->keys())
          .Find(decoder.DecodeLattice(logits.View(), hotwords.get()).second,
                0.5);
  ASSERT_EQ(hits.size(), 2u);
  EXPECT_EQ(hits[0].start, 4);
  EXPECT_EQ(hits[1].start, 10);
}

TEST(Decoder, TheLongestBondDecides) {
  const Logits logits = Saying("a b a b b a b");
  DecoderSpec spec = SpecOf({"", " ", "a", "b"});
  const std::string bond = Concat(kBondSign, "a b");
  spec.hotwords = {{"1", 1, true, {"a", bond, Concat(kBondSign, bond, " b")}}};
  const Decoder decoder(spec);
  const auto hotwords = decoder.CompileForFinding(spec.hotwords);
  EXPECT_EQ(decoder.Decode(logits.View()).text, "a b 1 b b a b");
  const std::vector<Hit> hits =
      PhraseFinder(spec.hotwords, hotwords->keys())
          .Find(decoder.DecodeLattice(logits.View(), hotwords.get()).second,
                0.5);
  ASSERT_EQ(hits.size(), 1u);
  EXPECT_EQ(hits[0].start, 4);
}

TEST(Decoder, TheBonusIsForTheLabelsThatComeOut) {
  // One text has many spellings here, of different numbers of labels.
  DecoderSpec spec = SpecOf({"", "a", "aa", "b", "ab"});
  spec.weights.word_bonus = 1;
  const Decoder decoder(spec);
  for (int seed = 0; seed < 100; ++seed) {
    const Hypothesis best = decoder.Decode(Logits(30, 5, seed).View());
    EXPECT_NEAR(best.score - best.acoustic_score, best.tokens.size(), 1e-6);
  }
}

}  // namespace
}  // namespace tfal::ctc
