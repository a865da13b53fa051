// Memory for tables of many megabytes. Huge pages spare them most page faults
// while they are filled, and most TLB misses while they are searched.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LARGE_ALLOCATOR_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LARGE_ALLOCATOR_H_

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace tfal {

// Uninitialised, on a 64-byte boundary. Throws std::bad_alloc.
void* AllocateLarge(size_t size);
// `size` is the one given to AllocateLarge.
void FreeLarge(void* block, size_t size) noexcept;

template <typename T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <typename U>
  LargeAllocator(const LargeAllocator<U>&) {}

  T* allocate(size_t count) {
    return static_cast<T*>(AllocateLarge(count * sizeof(T)));
  }
  void deallocate(T* block, size_t count) {
    FreeLarge(block, count * sizeof(T));
  }
  template <typename U>
  void construct(U* place) {
    ::new (place) U;
  }
  template <typename U, typename Value>
  void construct(U* place, Value&& value) {
    ::new (place) U(std::forward<Value>(value));
  }

  bool operator==(const LargeAllocator&) const { return true; }
  bool operator!=(const LargeAllocator&) const { return false; }
};

// Unlike a plain vector, it leaves new elements of a trivial type uninitialised
// unless they are given a value.
template <typename T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LARGE_ALLOCATOR_H_
