#include "tensorflow_addons_like/core/util/base/container.h"

#include <unistd.h>

#include <string>

#include "tensorflow_addons_like/core/util/base/crc32c.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tools/testing/test.h"

namespace tfal {
namespace {

ContainerWriter Sample() {
  SectionWriter fields;
  fields.Write<int32_t>(-2);
  fields.Write<double>(0.25);
  fields.WriteString("港");
  ContainerWriter file;
  file.Add("fields", fields.Finish());
  file.Add("empty", Bytes());
  file.Add("8letters", Bytes::Copy("last"));
  return file;
}

ContainerReader Read(std::string_view file) {
  return ContainerReader(Bytes::Copy(file), "sample");
}

std::string WithRightChecksum(std::string file) {
  const size_t end = file.size() - 4;
  StoreLittleEndian(Crc32c({file.data(), end}), &file[end]);
  return file;
}

TEST(Container, GivesBackItsSectionsAligned) {
  const std::string path = testing::TempDir() + "sample";
  Sample().Save(path);
  for (const auto& file :
       {ContainerReader::Open(path), Read(Sample().ToString())}) {
    SectionReader fields = file.Section("fields");
    EXPECT_EQ(fields.Read<int32_t>(), -2);
    EXPECT_EQ(fields.Read<double>(), 0.25);
    EXPECT_EQ(fields.ReadString(), "港");
    fields.ExpectEnd();
    EXPECT_EQ(file.Contents("empty").size(), 0u);
    const Bytes last = file.Contents("8letters");
    EXPECT_EQ(last.view(), "last");
    EXPECT_EQ(reinterpret_cast<uintptr_t>(last.data()) % 64, 0u);
    EXPECT_THROW_WITH(file.Section("other"), FormatError, "no section 'other'");
  }
}

TEST(Container, ReadsFromAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  Sample().Save(Concat("/proc/self/fd/", ends[1]));
  close(ends[1]);
  const auto file = ContainerReader::Open(Concat("/proc/self/fd/", ends[0]));
  EXPECT_EQ(file.Contents("8letters").view(), "last");
  close(ends[0]);
}

TEST(Container, RefusesEveryTruncationAndChangedByte) {
  const std::string file = Sample().ToString();
  EXPECT_THROW_WITH(Read(""), FormatError, "empty");
  EXPECT_THROW_WITH(Read(file + '\0'), FormatError, "too long");
  for (size_t i = 0; i < file.size(); ++i) {
    if (i > 0)
      EXPECT_THROW_WITH(Read(file.substr(0, i)), FormatError, "cut short");
    for (int change = 1; change < 256; change += 14) {
      std::string changed = file;
      changed[i] ^= change;
      EXPECT_THROW_WITH(Read(changed), FormatError, "sample: ") << i;
    }
  }
}

TEST(Container, RefusesANewerVersionWithTheCure) {
  std::string file = Sample().ToString();
  StoreLittleEndian(kContainerVersion + 1, &file[8]);
  EXPECT_THROW_WITH(Read(WithRightChecksum(file)), FormatError, "upgrade");
}

TEST(Container, RefusesAWrongTableBehindARightChecksum) {
  // The section count, then each section's offset and size.
  for (const size_t field : {12, 32, 40, 56, 64, 80, 88}) {
    for (const size_t byte : {0, 1, 3}) {
      std::string file = Sample().ToString();
      file[field + byte] ^= 0x80;
      EXPECT_THROW_WITH(Read(WithRightChecksum(file)), FormatError, "table")
          << field + byte;
    }
  }
}

TEST(Container, ACancelledSaveLeavesTheOldFile) {
  struct Cancelled : std::exception {};
  const std::string path = testing::TempDir() + "cancelled";
  Sample().Save(path);
  EXPECT_THROW(ContainerWriter().Save(path, [] { throw Cancelled(); }),
               Cancelled);
  EXPECT_EQ(Bytes::FromFile(path).view(), Sample().ToString());
}

TEST(Section, NeverReadsPastItsEnd) {
  const auto section = [] {
    return SectionReader(Bytes::Copy({"\3\0\0\0ab", 6}), "file", "tag");
  };
  EXPECT_THROW_WITH(section().ReadString(), FormatError, "file: section 'tag'");
  EXPECT_THROW(section().Read<uint64_t>(), FormatError);
  EXPECT_THROW(section().ReadBytes(UINT64_MAX), FormatError);
  EXPECT_THROW_WITH(section().ReadCount(1), FormatError, "3 items");
  EXPECT_THROW_WITH(section().ExpectEnd(), FormatError, "6 bytes too many");
}

}  // namespace
}  // namespace tfal
