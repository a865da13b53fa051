#include "tensorflow_addons_like/core/util/base/crc32c.h"

#include <random>
#include <string>

#include "tools/testing/test.h"

namespace tfal {
namespace {

uint32_t BitByBit(std::string_view bytes) {
  uint32_t remainder = ~0u;
  for (const uint8_t byte : bytes) {
    remainder ^= byte;
    for (int bit = 0; bit < 8; ++bit) {
      remainder = (remainder >> 1) ^ (remainder & 1 ? 0x82F63B78 : 0);
    }
  }
  return ~remainder;
}

TEST(Crc32c, HasTheStandardCheckValue) {
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283u);
}

TEST(Crc32c, BothVersionsFollowTheDefinitionAtAnySizeAndSplit) {
  std::mt19937 random(1);
  std::string data(1'000'000, '\0');
  for (char& byte : data) byte = random();
  for (size_t trial = 0; trial < 40; ++trial) {
    const size_t size = trial < 20 ? trial : random() % data.size();
    const auto bytes = std::string_view(data).substr(trial % 8, size);
    const size_t cut = random() % (bytes.size() + 1);
    const uint32_t expected = BitByBit(bytes);
    for (const auto crc : {Crc32c, PortableCrc32c}) {
      EXPECT_EQ(crc(bytes, 0), expected) << size;
      EXPECT_EQ(crc(bytes.substr(cut), crc(bytes.substr(0, cut), 0)), expected);
    }
  }
}

}  // namespace
}  // namespace tfal
