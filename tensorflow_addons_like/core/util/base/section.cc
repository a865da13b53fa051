#include "tensorflow_addons_like/core/util/base/section.h"

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

void SectionWriter::WriteString(std::string_view text) {
  if (text.size() > UINT32_MAX) {
    throw InvalidArgument("a string of 4 GiB or more cannot be saved");
  }
  Write<uint32_t>(text.size());
  contents_ += text;
}

std::string_view SectionReader::ReadString() {
  const uint32_t size = Read<uint32_t>();
  return {Take(size), size};
}

Bytes SectionReader::ReadBytes(uint64_t size) {
  return section_.Slice(Take(size) - section_.data(), size);
}

uint32_t SectionReader::ReadCount(size_t min_item_size) {
  const uint32_t count = Read<uint32_t>();
  if (min_item_size > 0 && count > remaining() / min_item_size) {
    Fail(Concat("it is too short for ", count, " items"));
  }
  return count;
}

void SectionReader::ExpectEnd() const {
  if (remaining() > 0) Fail(Concat("it has ", remaining(), " bytes too many"));
}

void SectionReader::Fail(std::string_view cause) const {
  throw FormatError(
      Concat(file_name_, ": section '", tag_, "' is damaged: ", cause));
}

const char* SectionReader::Take(uint64_t size) {
  if (size > remaining()) Fail("it ends too early");
  position_ += size;
  return section_.data() + position_ - size;
}

}  // namespace tfal
