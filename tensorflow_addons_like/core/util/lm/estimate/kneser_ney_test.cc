// ctc/lm/language_model_test.py compares the probabilities with their
// definition.
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"

#include <map>
#include <random>
#include <thread>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/compile.h"
#include "tensorflow_addons_like/core/util/lm/estimate/record_sort.h"
#include "tensorflow_addons_like/core/util/lm/estimate/write_arpa.h"
#include "tools/testing/test.h"

namespace tfal::lm {
namespace {

Workers ThreeThreads() {
  return {[](int64_t items, const Workers::Work& work) {
            WorkQueue queue(items);
            const auto drain = [&] {
              queue.Drain([&](int64_t item) { work(item, {}); });
            };
            std::thread first(drain), second(drain);
            drain();
            first.join();
            second.join();
            queue.RethrowFailure();
          },
          {}};
}

BuildOptions Options(uint64_t memory, int64_t threads) {
  BuildOptions options;
  options.memory = memory;
  options.temporary_folder = testing::TempDir();
  options.threads = threads;
  options.min_words_per_thread = 1;
  return options;
}

Estimate CountText(const BuildOptions& options, const Workers& workers,
                   int sentences = 600) {
  std::mt19937 random(1);
  KneserNeyBuilder builder(4, options);
  for (int i = 0; i < sentences; ++i) {
    std::string line;
    for (int left = random() % 20; left > 0; --left) {
      line += Concat(random() % (1 + random() % (1 + random() % 300)), " ");
    }
    builder.AddLine(line);
  }
  return builder.Count(workers);
}

std::string FileOf(const NgramModel& model) {
  ContainerWriter file;
  model.AddTo(file);
  return file.ToString();
}

TEST(KneserNey, MemoryAndThreadsChangeNoByte) {
  const Workers workers = ThreeThreads();
  for (const std::vector<int64_t>& prune :
       {std::vector<int64_t>{}, {0, 0, 1}, {2}}) {
    BuildOptions plain;
    plain.prune = prune;
    const auto model = Compile(CountText(plain, {}));
    std::string arpa;
    WriteArpa(*model, [&](std::string_view part) { arpa += part; });
    for (const uint64_t memory : {uint64_t{10'000}, uint64_t{1} << 40}) {
      BuildOptions options = Options(memory, 5);
      options.prune = prune;
      const Estimate estimate = CountText(options, workers);
      EXPECT_EQ(estimate.shards().size(), memory == 10'000 ? 2u : 5u);
      EXPECT_EQ(FitsInMemory(estimate), memory != 10'000);
      EXPECT_TRUE(FileOf(*Compile(estimate, workers)) == FileOf(*model));

      const std::string path = testing::TempDir() + "built.lm";
      SaveCompiled(estimate, path, workers);
      EXPECT_TRUE(Bytes::FromFile(path).view() == FileOf(*model));

      std::string text;
      WriteArpa(
          estimate, [&](std::string_view part) { text += part; }, workers);
      EXPECT_TRUE(text == arpa);
    }
  }
}

TEST(KneserNey, NeedsTheFolderOnlyForWhatDoesNotFit) {
  BuildOptions options = Options(1 << 24, 2);
  options.temporary_folder += "missing";
  EXPECT_EQ(Compile(CountText(options, {}))->order(), 4);
  options.memory = 100'000;
  EXPECT_THROW_WITH(CountText(options, ThreeThreads()), FileError, "missing");
}

TEST(Workers, OneFailureStopsTheOtherItems) {
  const auto work = [](size_t item, Pacer& pacer) {
    if (item == 2) throw InvalidArgument("the cause");
    while (true) pacer.Advance();
  };
  EXPECT_THROW_WITH(RunStage(ThreeThreads(), "", 1, 3, work), InvalidArgument,
                    "the cause");
}

TEST(RecordSort, SumsAsAMapDoes) {
  std::mt19937 random(1);
  for (const uint64_t memory : {1'000, 30'000, 1'000'000}) {
    const auto store = std::make_shared<Store>(
        std::make_shared<Workspace>(memory, testing::TempDir()));
    RecordSorter sorter({2, 1}, store, memory, UINT32_MAX);
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> expected;
    for (int i = 0; i < 5000; ++i) {
      uint32_t* const record = sorter.Append();
      // Numbers of every width.
      for (int k = 0; k < 3; ++k) record[k] = random() >> random() % 32;
      expected[{record[0], record[1]}] += record[2];
    }
    const std::vector<Spool> runs = sorter.Finish();
    RecordMerger merger({2, 1}, runs);
    Record record;
    for (const auto& [words, sum] : expected) {
      ASSERT_TRUE(merger.Next(record));
      ASSERT_EQ(std::pair(record[0], record[1]), words);
      ASSERT_EQ(record[2], sum);
    }
    EXPECT_FALSE(merger.Next(record));
  }
}

}  // namespace
}  // namespace tfal::lm
