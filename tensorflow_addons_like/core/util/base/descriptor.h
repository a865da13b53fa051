#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_DESCRIPTOR_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_DESCRIPTOR_H_

#include <unistd.h>

#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

// Owns a file descriptor; negative for none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Reset(-1); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  int Release() { return std::exchange(number_, -1); }
  void Reset(int number) {
    if (is_open()) close(number_);
    number_ = number;
  }

 private:
  int number_;
};

// The system would stop at a NUL, and so act on another file.
inline void CheckPath(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    throw InvalidArgument("a path cannot hold a NUL character");
  }
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_DESCRIPTOR_H_
