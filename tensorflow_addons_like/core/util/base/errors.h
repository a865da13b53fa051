// The core reports failures by exception, as it must for std::bad_alloc anyway.
// Each host catches them at its boundary and raises its own kind.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ERRORS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ERRORS_H_

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace tfal {

// The caller's data or options are wrong.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// A file's contents are damaged or of another kind.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The operating system refused an operation on `path`.
class FileError : public std::runtime_error {
 public:
  FileError(int error_number, const std::string& path);

  int error_number() const { return error_number_; }
  const std::string& path() const { return path_; }

 private:
  int error_number_;
  std::string path_;
};

// The shortest text that reads back as `value`, in any locale.
std::string FormatNumber(float value);
std::string FormatNumber(double value);

// Joins strings and numbers into a message.
template <typename... Parts>
std::string Concat(const Parts&... parts) {
  std::string message;
  const auto append = [&message](const auto& part) {
    using Part = std::decay_t<decltype(part)>;
    if constexpr (std::is_floating_point_v<Part>) {
      message += FormatNumber(part);
    } else if constexpr (std::is_integral_v<Part>) {
      message += std::to_string(part);
    } else {
      message += std::string_view(part);
    }
  };
  (append(parts), ...);
  return message;
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_ERRORS_H_
