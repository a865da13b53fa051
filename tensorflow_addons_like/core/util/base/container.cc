// The layout of every saved file. The magic and the version never move.
//
// Numbers are little-endian and unpadded: `u32` and `u64` are unsigned
// integers, and `f32` is an IEEE 754 float. A string is a `u32` size and that
// many bytes.
//
//   offset    size     field
//   0         8        magic: 89 54 46 41 4C 0D 0A 1A
//   8         u32      format version: 1, 2 or 3
//   12        u32      number of sections, at most 1,024
//   16        u64      size of the whole file
//   24        24 each  a section's 8-byte tag, padded with zeros, and its u64
//                      offset and u64 size
//                      the sections in that order, each at the next multiple
//                      of 64, with zeros between
//   size - 4  u32      CRC-32C of all before it, directly after the sections

#include "tensorflow_addons_like/core/util/base/container.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tensorflow_addons_like/core/util/base/atomic_file.h"
#include "tensorflow_addons_like/core/util/base/crc32c.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"

namespace tfal {
namespace {

constexpr size_t kVersionOffset = 8;
constexpr size_t kSectionCountOffset = 12;
constexpr size_t kFileSizeOffset = 16;
constexpr size_t kHeaderBytes = 24;
constexpr size_t kTagBytes = 8;
constexpr size_t kEntryBytes = 24;  // Tag, offset, size.
constexpr size_t kChecksumBytes = 4;
constexpr size_t kAlignment = 64;
constexpr size_t kMaxSections = 1024;

size_t Align(size_t offset) {
  return (offset + kAlignment - 1) / kAlignment * kAlignment;
}

size_t TableEnd(size_t section_count) {
  return kHeaderBytes + section_count * kEntryBytes;
}

// Cuts `bytes` into pieces of a few milliseconds' work.
template <typename Visit>
void ForEachPiece(std::string_view bytes, Visit visit) {
  constexpr size_t kPieceBytes = 8 << 20;
  for (size_t start = 0; start < bytes.size(); start += kPieceBytes) {
    visit(bytes.substr(start, kPieceBytes));
  }
}

}  // namespace

uint64_t ContainerSizeBound(std::string_view start) {
  if (start.size() < kHeaderBytes + kChecksumBytes) return UINT64_MAX;
  if (start.substr(0, kContainerMagic.size()) != kContainerMagic) return 0;
  return LoadLittleEndian<uint64_t>(&start[kFileSizeOffset]);
}

void ContainerWriter::Add(std::string_view tag, Bytes contents) {
  Add({std::string(tag), contents.size(), contents, {}});
}

void ContainerWriter::Add(std::string_view tag, size_t size, Read read) {
  Add({std::string(tag), size, {}, std::move(read)});
}

void ContainerWriter::Add(Section added) {
  const std::string& tag = added.tag;
  bool usable = !tag.empty() && tag.size() <= kTagBytes;
  for (const Section& section : sections_) usable &= section.tag != tag;
  if (!usable) throw std::logic_error(Concat("bad section tag '", tag, "'"));
  sections_.push_back(std::move(added));
}

size_t ContainerWriter::size() const {
  size_t end = TableEnd(sections_.size());
  for (const Section& section : sections_) end = Align(end) + section.size;
  return end + kChecksumBytes;
}

void ContainerWriter::WriteTo(
    const std::function<void(std::string_view)>& sink) const {
  std::string head(TableEnd(sections_.size()), '\0');
  kContainerMagic.copy(head.data(), kContainerMagic.size());
  StoreLittleEndian<uint32_t>(kContainerVersion, &head[kVersionOffset]);
  StoreLittleEndian<uint32_t>(sections_.size(), &head[kSectionCountOffset]);
  StoreLittleEndian<uint64_t>(size(), &head[kFileSizeOffset]);
  size_t end = head.size();
  char* entry = head.data() + kHeaderBytes;
  for (const Section& section : sections_) {
    section.tag.copy(entry, kTagBytes);
    StoreLittleEndian<uint64_t>(Align(end), entry + kTagBytes);
    StoreLittleEndian<uint64_t>(section.size, entry + kTagBytes + 8);
    end = Align(end) + section.size;
    entry += kEntryBytes;
  }

  size_t written = 0;
  uint32_t checksum = 0;
  const auto write = [&](std::string_view piece) {
    checksum = Crc32c(piece, checksum);
    written += piece.size();
    sink(piece);
  };
  write(head);
  for (const Section& section : sections_) {
    write(std::string(Align(written) - written, '\0'));
    ForEachPiece(section.contents.view(), write);
    if (!section.read) continue;
    constexpr size_t kReadBytes = 256 << 10;  // Stays in the cache.
    std::string piece;
    for (size_t start = 0; start < section.size; start += piece.size()) {
      piece.resize(std::min(kReadBytes, section.size - start));
      section.read(start, piece.size(), piece.data());
      write(piece);
    }
  }
  char tail[kChecksumBytes];
  StoreLittleEndian(checksum, tail);
  sink({tail, sizeof tail});
}

std::string ContainerWriter::ToString() const {
  std::string file;
  file.reserve(size());
  WriteTo([&file](std::string_view piece) { file += piece; });
  return file;
}

void ContainerWriter::Save(const std::string& path,
                           const Heartbeat& heartbeat) const {
  AtomicFile file(path);
  WriteTo([&](std::string_view piece) {
    if (heartbeat) heartbeat();
    file.Write(piece);
  });
  file.Commit();
}

ContainerReader::ContainerReader(const Bytes& file, std::string name,
                                 const Heartbeat& heartbeat)
    : name_(std::move(name)) {
  CheckHeaderAndChecksum(file.view(), heartbeat);
  version_ = LoadLittleEndian<uint32_t>(file.data() + kVersionOffset);
  constexpr std::string_view kBadTable = "the table of sections is damaged";
  const size_t count =
      LoadLittleEndian<uint32_t>(file.data() + kSectionCountOffset);
  const size_t limit = file.size() - kChecksumBytes;
  size_t end = TableEnd(count);
  if (count > kMaxSections || end > limit) Fail(kBadTable);
  for (size_t i = 0; i < count; ++i) {
    const char* entry = file.data() + TableEnd(i);
    std::string_view tag(entry, kTagBytes);
    tag = tag.substr(0, tag.find('\0'));
    const auto offset = LoadLittleEndian<uint64_t>(entry + kTagBytes);
    const auto size = LoadLittleEndian<uint64_t>(entry + kTagBytes + 8);
    if (offset != Align(end) || offset > limit || size > limit - offset ||
        Has(tag)) {
      Fail(kBadTable);
    }
    sections_.push_back({std::string(tag), file.Slice(offset, size)});
    end = offset + size;
  }
  if (end != limit) Fail(kBadTable);
}

ContainerReader ContainerReader::Open(const std::string& path,
                                      Bytes::Access access,
                                      const Heartbeat& heartbeat) {
  const auto is_enough = [&](std::string_view start) {
    if (heartbeat) heartbeat();
    return start.size() > ContainerSizeBound(start);
  };
  return ContainerReader(Bytes::FromFile(path, access, is_enough), path,
                         heartbeat);
}

void ContainerReader::CheckHeaderAndChecksum(std::string_view file,
                                             const Heartbeat& heartbeat) const {
  if (file.empty()) Fail("the file is empty");
  const std::string_view magic = file.substr(0, kContainerMagic.size());
  if (magic != kContainerMagic.substr(0, magic.size())) {
    Fail(
        "not a file that tensorflow_addons_like saved, or its start is "
        "damaged");
  }
  if (file.size() < kHeaderBytes + kChecksumBytes) {
    Fail(Concat("the file is cut short: it has only ", file.size(), " bytes"));
  }
  const auto version = LoadLittleEndian<uint32_t>(&file[kVersionOffset]);
  if (version == 0) Fail("the file is damaged: its format version is 0");
  if (version > kContainerVersion) {
    Fail(Concat("the file has format version ", version,
                ", and this release reads up to version ", kContainerVersion,
                "; upgrade tensorflow_addons_like"));
  }
  const auto size = LoadLittleEndian<uint64_t>(&file[kFileSizeOffset]);
  if (file.size() < size) {
    Fail(Concat("the file is cut short: it has ", file.size(),
                " bytes, and its header says ", size));
  }
  if (file.size() > size) {
    Fail(Concat("the file is too long: its header says ", size, " bytes"));
  }
  uint32_t checksum = 0;
  ForEachPiece(file.substr(0, size - kChecksumBytes),
               [&](std::string_view piece) {
                 if (heartbeat) heartbeat();
                 checksum = Crc32c(piece, checksum);
               });
  if (checksum != LoadLittleEndian<uint32_t>(&file[size - kChecksumBytes])) {
    Fail("the file is damaged: its checksum is wrong; copy or save it again");
  }
}

const Bytes& ContainerReader::Contents(std::string_view tag) const {
  const Bytes* contents = Find(tag);
  if (contents == nullptr) Fail(Concat("the file has no section '", tag, "'"));
  return *contents;
}

const Bytes* ContainerReader::Find(std::string_view tag) const {
  for (const TaggedSection& section : sections_) {
    if (section.tag == tag) return &section.contents;
  }
  return nullptr;
}

void ContainerReader::Fail(std::string_view cause) const {
  throw FormatError(Concat(name_, ": ", cause));
}

}  // namespace tfal
