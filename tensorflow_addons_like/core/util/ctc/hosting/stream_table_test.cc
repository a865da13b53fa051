#include "tensorflow_addons_like/core/util/ctc/hosting/stream_table.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

using Seconds = StreamTable::Seconds;

constexpr int kClasses = 4;
constexpr int kThreads = 8;
constexpr bool kLast = true;

std::shared_ptr<const Decoder> MakeDecoder() {
  DecoderSpec spec;
  spec.labels = std::make_shared<Labels>(
      std::vector<std::string>{"", " ", "a", "b"}, 0, "auto");
  spec.search.beam_width = 8;
  spec.search.beam_margin = 10;
  spec.search.input_type = InputType::kLogits;
  return std::make_shared<Decoder>(spec);
}

Emissions View(const std::vector<float>& logits, int64_t begin, int64_t end) {
  return {logits.data() + begin * kClasses, ElementType::kFloat32, end - begin,
          kClasses, kClasses};
}

template <typename Work>
void OnThreads(Work work) {
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
}

// At most three streams, which expire after 10 s.
class StreamTableTest : public testing::Test {
 protected:
  // A frame for each character: `_` is the blank, and any other is NaN.
  std::string Say(std::string_view id, std::string_view frames,
                  bool last = false,
                  std::optional<int64_t> offset = std::nullopt) {
    std::vector<float> logits;
    for (const char frame : frames) {
      const size_t label = std::string_view("_ ab").find(frame);
      for (size_t i = 0; i < kClasses; ++i) {
        logits.push_back(label >= kClasses ? NAN : i == label ? 0 : -30);
      }
    }
    return table_
        .Feed(decoder_, {id, View(logits, 0, frames.size()), last, offset})
        .text;
  }

  std::atomic<int> now_{0};
  const std::shared_ptr<const Decoder> decoder_ = MakeDecoder();
  StreamTable table_{{3, Seconds(10)}, [this] { return Seconds(now_.load()); }};
};

TEST_F(StreamTableTest, TheLastChunkFreesTheId) {
  EXPECT_EQ(Say("x", "a"), "a");
  EXPECT_EQ(Say("y", "b"), "b");
  EXPECT_EQ(Say("x", "b", kLast), "ab");
  EXPECT_EQ(table_.size(), 1u);
  now_ = 100;
  EXPECT_EQ(Say("x", "ba"), "ba");
  EXPECT_EQ(Say("x", "", kLast), "ba");
}

TEST_F(StreamTableTest, ABadChunkChangesNothing) {
  EXPECT_THROW_WITH(Say("x", "a?"), InvalidArgument, "frame 1");
  EXPECT_EQ(table_.size(), 0u);
  Say("x", "a");
  EXPECT_THROW_WITH(Say("x", "b ?", kLast), InvalidArgument, "frame 3");
  EXPECT_EQ(Say("x", "b", kLast, 1), "ab");
}

TEST_F(StreamTableTest, OnlyIdleStreamsExpire) {
  Say("fed", "a");
  Say("idle", "a");
  now_ = 9;
  Say("fed", "");
  now_ = 18;
  EXPECT_EQ(Say("fed", "b"), "ab");
  EXPECT_EQ(table_.size(), 1u);
}

TEST_F(StreamTableTest, AnExpiredIdStartsAgainOnlyAtOffsetZero) {
  Say("x", "a");
  now_ = 10;
  for (const bool last : {false, true, true, false}) {
    EXPECT_THROW_WITH(Say("x", "b", last), StreamLost, "\"x\" has expired");
    EXPECT_THROW_WITH(Say("x", "b", last, 1), StreamLost, "has expired");
  }
  EXPECT_EQ(Say("x", "b", false, 0), "b");
  EXPECT_EQ(Say("x", "a", kLast), "ba");
}

TEST_F(StreamTableTest, AnOffsetCatchesAChunkThatIsMissedOrRepeated) {
  EXPECT_THROW_WITH(Say("x", "a", false, 2), StreamLost, "is not open");
  Say("x", "ab", false, 0);
  for (const int offset : {-2, 0, 1, 3}) {
    EXPECT_THROW_WITH(Say("x", "a", false, offset), InvalidArgument,
                      "has had 2 frames");
  }
  EXPECT_EQ(Say("x", "a", kLast, 2), "aba");
  EXPECT_THROW_WITH(Say("x", "a", kLast, 2), StreamLost, "has ended");
}

TEST_F(StreamTableTest, TheLimitRefusesOnlyNewStreams) {
  for (const char* id : {"x", "y", "z"}) Say(id, "a");
  EXPECT_THROW_WITH(Say("w", "b"), TooManyStreams, "3 streams are open");
  EXPECT_EQ(Say("x", "b", kLast), "ab");
  EXPECT_EQ(Say("w", "b"), "b");
  now_ = 10;
  EXPECT_EQ(Say("v", "b"), "b");
}

TEST_F(StreamTableTest, IdsAreAnyBytesUpToALimit) {
  const std::string ids[] = {"", std::string("\0\xff", 2),
                             std::string(StreamTable::kMaxIdBytes, 'x')};
  for (const std::string& id : ids) Say(id, "a");
  for (const std::string& id : ids) EXPECT_EQ(Say(id, "b"), "ab");
  EXPECT_THROW_WITH(Say(ids[2] + "x", "a"), InvalidArgument, "limit of 1024");
  EXPECT_THROW_WITH(Say("\xff", "a"), TooManyStreams, "\"\uFFFD\"");
}

TEST_F(StreamTableTest, RefusesBadOptions) {
  EXPECT_THROW_WITH(StreamTable({0, Seconds(1)}), InvalidArgument,
                    "max_streams");
  for (const double timeout : {0., -1., std::nan("")}) {
    EXPECT_THROW_WITH(StreamTable({1, Seconds(timeout)}), InvalidArgument,
                      "stream_timeout");
  }
}

// Each chunk that is taken adds "ab", so one that is lost or doubled shows.
TEST_F(StreamTableTest, ThreadsThatShareAnIdTakeTurnsOrAreRefused) {
  std::atomic<size_t> taken{0};
  OnThreads([&](int) {
    for (int i = 0; i < 200; ++i) {
      try {
        Say("x", "ab");
        ++taken;
      } catch (const InvalidArgument& error) {
        EXPECT_STREQ(error.what(), "stream \"x\" is in use by another call");
      }
    }
  });
  EXPECT_EQ(Say("x", "", kLast).size(), 2 * taken);
}

TEST_F(StreamTableTest, AStreamThatRacesWithExpiryGoesOnOrIsLost) {
  OnThreads([&](int thread) {
    for (int i = 0; i < 200; ++i) {
      const std::string id = Concat(thread, "/", i);
      try {
        Say(id, "a");
        now_ += 4;
        EXPECT_EQ(Say(id, "b", i % 2), "ab");
      } catch (const StreamLost&) {
      } catch (const TooManyStreams&) {
        ++now_;
      }
    }
  });
  now_ += 10;
  Say("x", "a", kLast);
  EXPECT_EQ(table_.size(), 0u);
}

TEST(StreamTable, AThousandStreamsFromEightThreadsEqualWholeDecoding) {
  constexpr int kStreams = 1000, kFrames = 24;
  const auto decoder = MakeDecoder();
  StreamTable table({kStreams, Seconds(INFINITY)});
  std::mt19937 random(0);
  std::vector<std::vector<float>> logits(kStreams);
  for (std::vector<float>& values : logits) {
    values.resize(kFrames * kClasses);
    for (float& value : values) value = random() % 1000 / -100.f;
  }
  // A stream has chunks of its own size, and another thread in each round.
  for (int round = 0; round < kFrames / 3; ++round) {
    OnThreads([&](int thread) {
      for (int i = (thread + round) % kThreads; i < kStreams; i += kThreads) {
        const int size = 3 + i % 7, begin = round * size;
        if (begin >= kFrames) continue;
        const int end = std::min(begin + size, kFrames);
        const StreamTable::Result result = table.Feed(
            decoder,
            {Concat(i), View(logits[i], begin, end), end == kFrames, begin});
        const Hypothesis whole = decoder->Decode(View(logits[i], 0, kFrames));
        EXPECT_EQ(whole.text.find(result.stable), 0u);
        if (end == kFrames) EXPECT_EQ(result.text, whole.text);
      }
    });
    if (round == 0) EXPECT_EQ(table.size(), size_t{kStreams});
  }
  EXPECT_EQ(table.size(), 0u);
}

TEST(IdFilter, KeepsAMillionIdsApartFromAMillionOthers) {
  IdFilter filter;
  EXPECT_FALSE(filter.MayHave(""));
  for (int i = 0; i < 2'000'000; i += 2) filter.Add(Concat(i));
  int wrong = 0;
  for (int i = 0; i < 2'000'000; ++i) {
    wrong += filter.MayHave(Concat(i)) != (i % 2 == 0);
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace tfal::ctc
