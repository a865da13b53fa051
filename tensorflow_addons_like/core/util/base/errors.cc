#include "tensorflow_addons_like/core/util/base/errors.h"

#include <charconv>
#include <system_error>

namespace tfal {
namespace {

template <typename Number>
std::string Shortest(Number value) {
  char text[32];
  return std::string(text, std::to_chars(text, text + sizeof text, value).ptr);
}

}  // namespace

FileError::FileError(int error_number, const std::string& path)
    : std::runtime_error(
          Concat(path, ": ", std::generic_category().message(error_number))),
      error_number_(error_number),
      path_(path) {}

std::string FormatNumber(float value) { return Shortest(value); }
std::string FormatNumber(double value) { return Shortest(value); }

}  // namespace tfal
