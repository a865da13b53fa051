#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTES_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace tfal {

// Read-only bytes with shared ownership: a mapped file or a heap block. Copies
// and slices are cheap, and each keeps the whole block alive.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const char> data, size_t size)
      : data_(std::move(data)), size_(size) {}

  // Given all that has been read, says whether to stop. It may throw.
  using IsEnough = std::function<bool(std::string_view)>;

  // kMap lets processes share a regular file's pages, but whoever then writes
  // to the file changes these bytes, and whoever shortens it causes a SIGBUS.
  enum class Access { kCopy, kMap };

  // What is not mapped is read to its end, or until `is_enough`. Throws
  // FileError.
  static Bytes FromFile(const std::string& path, Access access = Access::kCopy,
                        const IsEnough& is_enough = {});
  // Takes over what mmap gave.
  static Bytes OfMapping(void* mapping, size_t size);
  // The copy starts on a 64-byte boundary.
  static Bytes Copy(std::string_view bytes);

  const char* data() const { return data_.get(); }
  size_t size() const { return size_; }
  std::string_view view() const { return {data(), size_}; }

  // [offset, offset + size), which must lie within these bytes.
  Bytes Slice(size_t offset, size_t size) const {
    return Bytes({data_, data() + offset}, size);
  }

 private:
  std::shared_ptr<const char> data_;
  size_t size_ = 0;
};

// Uninitialised memory on a 64-byte boundary, to fill and then hand to Bytes.
std::shared_ptr<char> AllocateBytes(size_t size);

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTES_H_
