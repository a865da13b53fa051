// The numbers and strings within one section of a saved file. Numbers are
// little-endian and unpadded. A string is its uint32 size, then its bytes.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SECTION_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SECTION_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"

namespace tfal {

class SectionWriter {
 public:
  // The type must be spelled out, as in Write<uint32_t>(size), so that changing
  // a variable's type cannot change the format.
  template <typename Number>
  void Write(std::common_type_t<Number> value) {
    char bytes[sizeof value];
    StoreLittleEndian(value, bytes);
    contents_.append(bytes, sizeof bytes);
  }
  void WriteString(std::string_view text);

  Bytes Finish() const { return Bytes::Copy(contents_); }

 private:
  std::string contents_;
};

// Reads from front to back. Throws FormatError on reading past the end.
class SectionReader {
 public:
  // `file_name` and `tag` are for messages.
  SectionReader(Bytes section, std::string file_name, std::string_view tag)
      : section_(std::move(section)),
        file_name_(std::move(file_name)),
        tag_(tag) {}

  template <typename Number>
  Number Read() {
    return LoadLittleEndian<Number>(Take(sizeof(Number)));
  }
  // The view lasts as long as this reader or the file's bytes.
  std::string_view ReadString();
  Bytes ReadBytes(uint64_t size);
  // A uint32 count of the items that follow, each of `min_item_size` bytes or
  // more. The section has room for them, so it is safe to reserve that many.
  uint32_t ReadCount(size_t min_item_size);

  size_t remaining() const { return section_.size() - position_; }
  // Throws FormatError if any bytes are left.
  void ExpectEnd() const;
  // Throws a FormatError that names the file, the section and `cause`.
  [[noreturn]] void Fail(std::string_view cause) const;

 private:
  const char* Take(uint64_t size);

  Bytes section_;
  std::string file_name_;
  std::string tag_;
  size_t position_ = 0;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_SECTION_H_
