#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_cache.h"

#include <memory>
#include <string>
#include <vector>

#include "tools/testing/test.h"

namespace tfal::ctc {
namespace {

// Returns the phrases that had to be compiled, each by its first letter.
std::string Compiled(HotwordCache::Limits limits,
                     const std::vector<std::string>& phrases) {
  const Labels labels({"", " ", "a", "b", "c"}, 0, " ");
  const auto keys = std::make_shared<HotwordKeys>(labels);
  HotwordCache cache(limits);
  std::string compiled;
  for (const std::string& phrase : phrases) {
    cache.Get({{phrase, 1}}, nullptr, [&](const std::vector<Hotword>& list) {
      compiled += phrase[0];
      return std::make_shared<Hotwords>(list, nullptr, keys);
    });
  }
  return compiled;
}

TEST(HotwordCache, DropsTheLeastRecentlyUsed) {
  EXPECT_EQ(Compiled({2, 1 << 20}, {"a", "b", "a", "c", "a", "b"}), "abcb");
}

TEST(HotwordCache, KeepsToItsBytesButForTheNewestList) {
  const std::string large(10'000, 'c');
  EXPECT_EQ(Compiled({9, 10'000}, {"a", "b", "a", large, large, "a"}), "abca");
}

}  // namespace
}  // namespace tfal::ctc
