#include "tensorflow_addons_like/core/util/base/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "tensorflow_addons_like/core/util/base/descriptor.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"

namespace tfal {
namespace {

Bytes Read(const Descriptor& file, const std::string& path,
           size_t expected_size, const Bytes::IsEnough& is_enough) {
  constexpr size_t kChunk = 1 << 16;
  const auto contents = std::make_shared<LargeVector<char>>();
  size_t size = 0;
  while (true) {
    // Not at first, as the start may show that the rest is not wanted.
    if (size > 0) contents->reserve(expected_size + kChunk);
    contents->resize(size + kChunk);
    const ssize_t count = read(file.get(), contents->data() + size, kChunk);
    if (count < 0 && errno != EINTR) throw FileError(errno, path);
    if (count > 0) size += count;
    if (count == 0 || (is_enough && is_enough({contents->data(), size}))) {
      return Bytes({contents, contents->data()}, size);
    }
  }
}

}  // namespace

Bytes Bytes::FromFile(const std::string& path, Access access,
                      const IsEnough& is_enough) {
  CheckPath(path);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status;
  if (!file.is_open() || fstat(file.get(), &status) != 0) {
    throw FileError(errno, path);
  }
  const size_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (access == Access::kCopy || size == 0) {
    return Read(file, path, size, is_enough);
  }

  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (mapping == MAP_FAILED) {
    if (errno == ENOMEM) throw std::bad_alloc();
    return Read(file, path, size, is_enough);  // Some file systems cannot map.
  }
  return OfMapping(mapping, size);
}

Bytes Bytes::OfMapping(void* mapping, size_t size) {
  return Bytes({static_cast<const char*>(mapping),
                [mapping, size](const char*) { munmap(mapping, size); }},
               size);
}

Bytes Bytes::Copy(std::string_view bytes) {
  std::shared_ptr<char> copy = AllocateBytes(bytes.size());
  std::copy(bytes.begin(), bytes.end(), copy.get());
  return Bytes(std::move(copy), bytes.size());
}

std::shared_ptr<char> AllocateBytes(size_t size) {
  return {static_cast<char*>(AllocateLarge(size)),
          [size](char* block) { FreeLarge(block, size); }};
}

}  // namespace tfal
