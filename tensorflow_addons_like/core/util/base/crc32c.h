#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CRC32C_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CRC32C_H_

#include <cstdint>
#include <string_view>

namespace tfal {

// The Castagnoli CRC of `bytes`. Pass the CRC of what came before to extend it.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

// The same value without special instructions. Crc32c falls back on it.
uint32_t PortableCrc32c(std::string_view bytes, uint32_t before = 0);

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CRC32C_H_
