#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ATOMIC_FILE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ATOMIC_FILE_H_

#include <string>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/descriptor.h"

namespace tfal {

// Writes a file that replaces `path` all at once, on Commit. Until then, and
// after any failure, the old file is whole. A process that has it open or
// mapped goes on seeing the old contents.
//
// A symbolic link is followed, not replaced, and the old file's permissions
// carry over. A pipe or a device is simply written to. Throws FileError.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  ~AtomicFile() { Discard(); }

  // Unbuffered.
  void Write(std::string_view bytes);
  // Flushes the new contents to the disk and puts them in place.
  void Commit();
  // Drops whatever has not been committed, and closes the file.
  void Discard() noexcept;

 private:
  void OpenTemporary();
  [[noreturn]] void Fail(int error_number);

  std::string path_;       // As the caller gave it, for messages.
  std::string target_;     // The name to replace; empty for a pipe or device.
  std::string temporary_;  // Empty while the new file has no name.
  Descriptor file_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ATOMIC_FILE_H_
