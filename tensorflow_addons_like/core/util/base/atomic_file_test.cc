#include "tensorflow_addons_like/core/util/base/atomic_file.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <functional>
#include <string>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tools/testing/test.h"

namespace tfal {
namespace {

namespace fs = std::filesystem;

void Save(const fs::path& path, std::string_view contents) {
  AtomicFile file(path);
  file.Write(contents);
  file.Commit();
}

std::string Load(const fs::path& path) {
  return std::string(Bytes::FromFile(path).view());
}

// A file that holds "old", alone in a new folder.
fs::path OldFile(const std::string& folder) {
  const fs::path path = fs::path(testing::TempDir()) / folder / "file";
  fs::remove_all(path.parent_path());
  fs::create_directory(path.parent_path());
  Save(path, "old");
  return path;
}

int FilesBeside(const fs::path& path) {
  return std::distance(fs::directory_iterator(path.parent_path()), {}) - 1;
}

// The wait status of a process that runs `body`, and exits with the errno of
// its FileError.
int StatusOf(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      body();
    } catch (const FileError& error) {
      _exit(error.error_number());
    }
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST(AtomicFile, ChangesNothingUntilCommitted) {
  const fs::path path = OldFile("dropped");
  AtomicFile(path).Write("new");
  EXPECT_EQ(Load(path), "old");
  EXPECT_EQ(FilesBeside(path), 0);
}

TEST(AtomicFile, AKilledSaveLeavesTheOldFile) {
  const fs::path path = OldFile("killed");
  const int status = StatusOf([&] {
    AtomicFile file(path);
    file.Write("new");
    raise(SIGKILL);
  });
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(Load(path), "old");
}

TEST(AtomicFile, RunningOutOfRoomLeavesTheOldFile) {
  const fs::path path = OldFile("full");
  const int status = StatusOf([&] {
    // Fails a write halfway, as a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    const rlimit limit = {1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    Save(path, std::string(2000, 'x'));
  });
  EXPECT_EQ(WEXITSTATUS(status), EFBIG);
  EXPECT_EQ(Load(path), "old");
  EXPECT_EQ(FilesBeside(path), 0);
}

TEST(AtomicFile, AMappedFileKeepsItsContents) {
  const fs::path path = OldFile("mapped");
  const Bytes mapped = Bytes::FromFile(path, Bytes::Access::kMap);
  Save(path, "");
  EXPECT_EQ(mapped.view(), "old");
  EXPECT_EQ(Load(path), "");
}

TEST(AtomicFile, WritesThroughLinksAndKeepsPermissions) {
  const fs::path path = OldFile("links");
  const fs::path link = path.parent_path() / "link";
  fs::permissions(path, fs::perms(0640));
  fs::create_symlink("file", link);
  Save(link, "new");
  EXPECT_EQ(Load(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  fs::remove(path);
  Save(link, "again");
  EXPECT_EQ(Load(path), "again");
  EXPECT_TRUE(fs::is_symlink(link));
}

TEST(AtomicFile, NamesThePathThatItCannotWrite) {
  const fs::path folder = OldFile("wrong").parent_path();
  EXPECT_THROW_WITH(Save(folder, ""), FileError, "wrong: Is a directory");
  EXPECT_THROW_WITH(Save(folder / "no/file", ""), FileError,
                    "no/file: No such");
  EXPECT_THROW(Save("", ""), FileError);
  EXPECT_THROW(Save(folder.string() + '\0', ""), InvalidArgument);
}

}  // namespace
}  // namespace tfal
