#include "tensorflow_addons_like/core/util/base/temporary_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

TemporaryFile::TemporaryFile(std::string folder) : folder_(std::move(folder)) {
  CheckPath(folder_);
#ifdef O_TMPFILE
  file_.Reset(open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file_.is_open()) return;
#endif
  std::string name = folder_ + "/.tfal-XXXXXX";
  file_.Reset(mkstemp(name.data()));
  if (!file_.is_open()) throw FileError(errno, folder_);
  unlink(name.c_str());
  fcntl(file_.get(), F_SETFD, FD_CLOEXEC);
}

void TemporaryFile::Write(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(file_.get(), bytes.data(), bytes.size(), offset);
    if (count >= 0) {
      bytes.remove_prefix(count);
      offset += count;
    } else if (errno != EINTR) {
      throw FileError(errno, folder_);
    }
  }
}

void TemporaryFile::Read(uint64_t offset, size_t size, char* target) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        pread(file_.get(), target + done, size - done, offset + done);
    if (count > 0) {
      done += count;
    } else if (count == 0 || errno != EINTR) {
      throw FileError(count == 0 ? EIO : errno, folder_);
    }
  }
}

Bytes TemporaryFile::Map(size_t size) const {
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file_.get(), 0);
  if (mapping == MAP_FAILED) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw FileError(errno, folder_);
  }
  return Bytes::OfMapping(mapping, size);
}

}  // namespace tfal
