#include "tensorflow_addons_like/core/util/lm/arpa/arpa_parser.h"

#include <cstdlib>
#include <random>
#include <string>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_number.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tools/testing/test.h"

namespace tfal::lm {
namespace {

std::string TextOf(const NgramModel& model) {
  std::string text;
  WriteArpa(model, [&](std::string_view chunk) { text += chunk; });
  return text;
}

std::string Reread(std::string_view text, size_t chunk = 1 << 30) {
  ArpaParser parser("file");
  for (size_t i = 0; i < text.size(); i += chunk)
    parser.Feed(text.substr(i, chunk));
  return TextOf(*parser.Finish());
}

// Its words are of many lengths, and each is the start of others.
std::string RandomArpa(int sentences, int order) {
  const std::string letters(40, 'a');
  std::mt19937 random(1);
  KneserNeyBuilder builder(order);
  for (int i = 0; i < sentences; ++i) {
    std::vector<std::string_view> words(1 + random() % 6);
    for (auto& word : words)
      word = {letters.data(), 1 + random() % (1 + random() % 40)};
    builder.AddSentence(words);
  }
  return TextOf(*builder.Build());
}

std::string WithLineEnds(std::string_view text, std::string_view line_end) {
  std::string result;
  for (const char& c : text)
    result += c == '\n' ? line_end : std::string_view(&c, 1);
  return result;
}

TEST(ArpaParser, ChunksAndLineEndsChangeNothing) {
  const std::string text = RandomArpa(400, 4);
  for (const char* line_end : {"\n", "\r\n", "\r", " \t\n\n"}) {
    for (const size_t chunk : {1, 2, 7, 1000, 1 << 30}) {
      EXPECT_TRUE(Reread(WithLineEnds(text, line_end), chunk) == text) << chunk;
    }
  }
}

TEST(ArpaParser, ErrorsGiveTheLineWhateverTheChunks) {
  const std::string text = RandomArpa(400, 3);
  const size_t last = text.rfind("\n-") + 1;
  const size_t middle = text.find('\n', last - 20000) + 1;
  const std::string before = text.substr(0, last);
  const auto line = 2 + std::count(before.begin(), before.end(), '\n');
  const std::pair<std::string, std::string> cases[] = {
      {"-1 a b a", "the word 'b'"},
      {"-1 a a b", "the word 'b'"},
      {"-1 a a", "3 words"},
      {text.substr(middle, text.find('\n', middle) - middle), "listed twice"}};
  for (const auto& [wrong, cause] : cases) {
    for (const char* line_end : {"\n", "\r\n"}) {
      const std::string file =
          WithLineEnds(before + "\n" + wrong + "\n\\end\\", line_end);
      for (const size_t chunk : {1, 1 << 30}) {
        EXPECT_THROW_WITH(Reread(file, chunk), FormatError,
                          Concat("line ", line, ":"));
      }
      EXPECT_THROW_WITH(Reread(file), FormatError, cause);
    }
  }
}

TEST(ArpaParser, RefusesEveryTruncation) {
  const std::string text = RandomArpa(3, 2);
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_THROW_WITH(Reread(text.substr(0, size)), FormatError,
                      size < 6 ? "file: " : "cut short")
        << size;
  }
}

TEST(ArpaParser, DamagedTextIsRefusedOrAModel) {
  const std::string sound = RandomArpa(4, 3);
  const std::string bytes("\n\r\t \\-.019ae\0\xFF", 14);
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = sound;
    text.replace(random() % text.size(), random() % 3, random() % 3,
                 bytes[random() % bytes.size()]);
    try {
      text = Reread(text, 1 + random() % 500);
    } catch (const FormatError&) {
      continue;
    }
    ++accepted;
    ASSERT_EQ(Reread(text), text);
  }
  EXPECT_GT(accepted, 300);
}

TEST(ArpaParser, TakesALineUpToTheLimit) {
  const std::string text = RandomArpa(3, 2);
  const std::string title(kMaxLineBytes, 'x');
  EXPECT_EQ(Reread(title + "\r\n" + text, 999), text);
  EXPECT_THROW_WITH(Reread(title + "x\n" + text), FormatError,
                    "limit of 1 MiB");
}

TEST(ArpaParser, IsClosedAfterAnError) {
  ArpaParser parser("file");
  EXPECT_THROW(parser.Feed("\\data\\\nnonsense\n"), FormatError);
  EXPECT_THROW(parser.Feed("\n"), InvalidArgument);
  EXPECT_THROW(parser.Finish(), InvalidArgument);
}

TEST(ParseShortDecimal, AgreesWithTheLibrary) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text = Concat(trial % 2 ? "-" : "", random() % 10, ".");
    for (int i = random() % 15; i > 0; --i) text += '0' + random() % 10;
    const std::string padded = text + " " + std::string(kScanPadding, '7');
    float value = 0;
    ASSERT_TRUE(ParseShortDecimal(padded.data(), value) ==
                &padded[text.size()]);
    ASSERT_EQ(value, static_cast<float>(std::strtod(text.c_str(), nullptr)))
        << text;
  }
}

}  // namespace
}  // namespace tfal::lm
