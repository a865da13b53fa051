#include "tensorflow_addons_like/core/util/base/large_allocator.h"

#include <sys/mman.h>

#include <cstdint>

namespace tfal {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

size_t RoundUpToHugePage(size_t size) {
  return (size + kHugePage - 1) & ~(kHugePage - 1);
}

}  // namespace

void* AllocateLarge(size_t size) {
  if (size < kHugePage) return ::operator new(size, kCacheLine);
  if (size > SIZE_MAX / 2) throw std::bad_alloc();
  size = RoundUpToHugePage(size);
  // Map a page too many, and trim both ends to get the alignment.
  void* mapping = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapping);
  const size_t lead = RoundUpToHugePage(address) - address;
  char* block = static_cast<char*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(block + size, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

void FreeLarge(void* block, size_t size) noexcept {
  if (size < kHugePage) {
    ::operator delete(block, kCacheLine);
  } else {
    munmap(block, RoundUpToHugePage(size));
  }
}

}  // namespace tfal
