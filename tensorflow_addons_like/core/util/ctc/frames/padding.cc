#include "tensorflow_addons_like/core/util/ctc/frames/padding.h"

#include <algorithm>
#include <cmath>

namespace tfal::ctc {
namespace {

// `read` gives a number that equals another's if the values are equal.
template <typename Value, typename Read>
int64_t LengthOf(const Emissions& item, Read read) {
  const auto row = [&](int64_t frame) {
    return static_cast<const Value*>(item.Frame(frame));
  };
  const auto is_filled = [&](const Value* values) {
    return std::all_of(values, values + item.classes, [&](Value value) {
      return read(value) == read(*values);
    });
  };
  int64_t length = item.frames;
  while (length > 0 && is_filled(row(length - 1))) --length;
  return length;
}

// A mask leaves both 0 and -0, whose bits differ.
template <uint16_t kInfinity>
float Ordinal(uint16_t bits) {
  const int size = bits & 0x7fff;
  return size > kInfinity ? NAN : bits == size ? size : -size;
}

}  // namespace

int64_t UnpaddedLength(const Emissions& item) {
  if (item.frames == 0 || item.classes < 2) return item.frames;
  const auto itself = [](auto value) { return value; };
  switch (item.type) {
    case ElementType::kFloat16:
      return LengthOf<uint16_t>(item, Ordinal<0x7c00>);
    case ElementType::kBfloat16:
      return LengthOf<uint16_t>(item, Ordinal<0x7f80>);
    case ElementType::kFloat64:
      return LengthOf<double>(item, itself);
    default:
      return LengthOf<float>(item, itself);
  }
}

}  // namespace tfal::ctc
