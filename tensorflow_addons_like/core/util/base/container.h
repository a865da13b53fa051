// The one format of every saved file: a header, tagged sections and a checksum.
// container.cc gives the layout.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CONTAINER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CONTAINER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/section.h"

namespace tfal {

// The high bit and the line ends expose a transfer in text mode.
inline constexpr std::string_view kContainerMagic = "\x89TFAL\r\n\x1a";
// What this release writes. It reads every earlier one too.
inline constexpr uint32_t kContainerVersion = 3;

// A file that begins with `start` and has more bytes than this will be refused,
// so the rest of a stream, which may be endless, need not be read.
uint64_t ContainerSizeBound(std::string_view start);

struct TaggedSection {
  std::string tag;
  Bytes contents;
};

class ContainerWriter {
 public:
  // `tag` is 1 to 8 characters, and new to this file. Copies no contents.
  void Add(std::string_view tag, Bytes contents);
  // For contents that are not in memory. `read` copies a range of them.
  using Read = std::function<void(uint64_t offset, size_t size, char* target)>;
  void Add(std::string_view tag, size_t size, Read read);

  // Of the whole file, in bytes.
  size_t size() const;
  // Hands the file to `sink` in order, a few megabytes at most at a time.
  void WriteTo(const std::function<void(std::string_view)>& sink) const;
  std::string ToString() const;
  // Replaces `path` as AtomicFile does.
  void Save(const std::string& path, const Heartbeat& heartbeat = {}) const;

 private:
  struct Section {
    std::string tag;
    size_t size;
    Bytes contents;
    Read read;  // Empty if `contents` has them.
  };

  void Add(Section section);

  std::vector<Section> sections_;
};

// A file whose every byte has been checked. Sections share the file's bytes and
// may outlive the reader.
class ContainerReader {
 public:
  // `name` stands for the file in messages. Throws FormatError.
  ContainerReader(const Bytes& file, std::string name,
                  const Heartbeat& heartbeat = {});
  // Also throws FileError.
  static ContainerReader Open(const std::string& path,
                              Bytes::Access access = Bytes::Access::kCopy,
                              const Heartbeat& heartbeat = {});

  const std::string& name() const { return name_; }
  uint32_t version() const { return version_; }
  bool Has(std::string_view tag) const { return Find(tag) != nullptr; }
  // Both throw FormatError if there is no such section.
  const Bytes& Contents(std::string_view tag) const;
  SectionReader Section(std::string_view tag) const {
    return SectionReader(Contents(tag), name_, tag);
  }

 private:
  void CheckHeaderAndChecksum(std::string_view file,
                              const Heartbeat& heartbeat) const;
  const Bytes* Find(std::string_view tag) const;
  [[noreturn]] void Fail(std::string_view cause) const;

  std::string name_;
  uint32_t version_;
  std::vector<TaggedSection> sections_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_CONTAINER_H_
