#include "tensorflow_addons_like/core/util/base/crc32c.h"

#include <array>
#include <cstddef>

#include "tensorflow_addons_like/core/util/base/little_endian.h"

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace tfal {
namespace {

// Polynomials over GF(2) are bit-reversed here: the top bit is the constant.
constexpr uint32_t kPolynomial = 0x82F63B78;

constexpr uint32_t TimesX(uint32_t value) {
  return (value >> 1) ^ (value & 1 ? kPolynomial : 0);
}

// kTables[n][byte] is the remainder of `byte` followed by n zero bytes.
constexpr auto kTables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = TimesX(remainder);
      table[byte] = remainder;
    }
  }
  return tables;
}();

#ifdef __x86_64__

constexpr uint32_t Multiply(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a != 0; a <<= 1, b = TimesX(b)) product ^= a >> 31 ? b : 0;
  return product;
}

// Multiplying a remainder by this appends `count` zero bytes to its message.
constexpr uint32_t ZeroBytesFactor(size_t count) {
  uint32_t factor = 1u << 31;
  for (uint32_t square = 1u << 23; count != 0; count >>= 1) {
    if (count & 1) factor = Multiply(factor, square);
    square = Multiply(square, square);
  }
  return factor;
}

// The instruction takes three cycles but can start at least once a cycle, so
// independent streams run side by side and are joined after each round.
__attribute__((target("sse4.2"))) uint32_t
HardwareCrc32c(std::string_view bytes, uint32_t before) {
  constexpr int kStreams = 6;
  // Not a multiple of the page size, or the streams would share cache sets.
  constexpr size_t kStreamBytes = 65536 + 640;
  constexpr uint32_t kStreamFactor = ZeroBytesFactor(kStreamBytes);

  uint32_t remainder = ~before;
  for (; bytes.size() >= kStreams * kStreamBytes;
       bytes.remove_prefix(kStreams * kStreamBytes)) {
    uint64_t streams[kStreams] = {remainder};
    for (size_t offset = 0; offset < kStreamBytes; offset += 8) {
#pragma GCC unroll 8
      for (int i = 0; i < kStreams; ++i) {
        const char* next = bytes.data() + i * kStreamBytes + offset;
        streams[i] =
            _mm_crc32_u64(streams[i], LoadLittleEndian<uint64_t>(next));
      }
    }
    remainder = 0;
    for (const uint64_t stream : streams) {
      remainder = Multiply(kStreamFactor, remainder) ^ stream;
    }
  }
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    remainder =
        _mm_crc32_u64(remainder, LoadLittleEndian<uint64_t>(bytes.data()));
  }
  for (const char byte : bytes) remainder = _mm_crc32_u8(remainder, byte);
  return ~remainder;
}

#endif  // __x86_64__

}  // namespace

uint32_t Crc32c(std::string_view bytes, uint32_t before) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) return HardwareCrc32c(bytes, before);
#endif
  return PortableCrc32c(bytes, before);
}

uint32_t PortableCrc32c(std::string_view bytes, uint32_t before) {
  uint32_t remainder = ~before;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t block = LoadLittleEndian<uint64_t>(bytes.data()) ^ remainder;
    remainder = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      remainder ^= kTables[7 - i][(block >> 8 * i) & 0xFF];
    }
  }
  for (const char byte : bytes) {
    remainder = (remainder >> 8) ^ kTables[0][(remainder ^ byte) & 0xFF];
  }
  return ~remainder;
}

}  // namespace tfal
