#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_TEMPORARY_FILE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_TEMPORARY_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/descriptor.h"

namespace tfal {

// A file without a name, so nothing is left however the process ends. Threads
// may share it. Throws FileError, which names the folder.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string folder);

  void Write(uint64_t offset, std::string_view bytes);
  // The bytes must have been written.
  void Read(uint64_t offset, size_t size, char* target) const;
  // The first `size` bytes, which keep the file's contents alive.
  Bytes Map(size_t size) const;

 private:
  std::string folder_;
  Descriptor file_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_TEMPORARY_FILE_H_
