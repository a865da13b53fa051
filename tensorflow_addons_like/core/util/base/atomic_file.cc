#include "tensorflow_addons_like/core/util/base/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <tuple>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {
namespace {

// Ends in a slash.
std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Unlike realpath, this also follows a link whose target does not exist yet.
std::string FollowLinks(std::string path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    char target[PATH_MAX];
    const ssize_t size = readlink(path.c_str(), target, sizeof target);
    if (size <= 0) break;
    path = (target[0] == '/' ? "" : FolderOf(path)) + std::string(target, size);
  }
  return path;
}

// Calls `create` with names beside `target` until one is free, and returns that
// name. Returns "" with errno set if `create` fails for another reason.
template <typename Create>
std::string CreateBeside(const std::string& target, Create create) {
  static std::atomic<uint64_t> serial{0};
  while (true) {
    std::string name =
        Concat(FolderOf(target), ".tfal-", getpid(), "-", serial++, ".tmp");
    if (create(name.c_str())) return name;
    if (errno != EEXIST) return "";
  }
}

std::string PathOf(const Descriptor& file) {
  return Concat("/proc/self/fd/", file.get());
}

}  // namespace

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  CheckPath(path_);
  struct stat old;
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) Fail(errno);
  if (exists && !S_ISREG(old.st_mode)) {
    file_.Reset(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_.is_open()) Fail(errno);
    return;
  }
  // A rename would get round the protection of a read-only file.
  if (exists && faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) != 0) {
    Fail(errno);
  }
  target_ = FollowLinks(path_);
  OpenTemporary();
  if (exists) {
    // As far as allowed: only root gives files away, and not every file system
    // has modes.
    if (fchown(file_.get(), old.st_uid, old.st_gid) != 0) {
      std::ignore = fchown(file_.get(), -1, old.st_gid);
    }
    fchmod(file_.get(), old.st_mode & 0777);
  }
}

void AtomicFile::OpenTemporary() {
#ifdef O_TMPFILE
  // A file without a name leaves no litter if the process is killed.
  file_.Reset(
      open(FolderOf(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (file_.is_open() && access(PathOf(file_).c_str(), F_OK) == 0) return;
  file_.Reset(-1);
#endif
  temporary_ = CreateBeside(target_, [this](const char* name) {
    file_.Reset(open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    return file_.is_open();
  });
  if (temporary_.empty()) Fail(errno);
}

void AtomicFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      Fail(errno);
    }
  }
}

void AtomicFile::Commit() {
  if (target_.empty()) {
    if (close(file_.Release()) != 0) Fail(errno);
    return;
  }
  // EINVAL: the file system has nothing to flush with.
  if (fsync(file_.get()) != 0 && errno != EINVAL) Fail(errno);
  if (temporary_.empty()) {
    temporary_ = CreateBeside(target_, [this](const char* name) {
      return linkat(AT_FDCWD, PathOf(file_).c_str(), AT_FDCWD, name,
                    AT_SYMLINK_FOLLOW) == 0;
    });
    if (temporary_.empty()) Fail(errno);
  }
  if (close(file_.Release()) != 0) Fail(errno);
  if (rename(temporary_.c_str(), target_.c_str()) != 0) Fail(errno);
  temporary_.clear();

  // Makes the rename outlast a power cut. If it fails, either file is whole.
  const Descriptor folder(
      open(FolderOf(target_).c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.get());
}

void AtomicFile::Discard() noexcept {
  file_.Reset(-1);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void AtomicFile::Fail(int error_number) {
  Discard();
  throw FileError(error_number, path_);
}

}  // namespace tfal
