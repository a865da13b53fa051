// What a fuzz target defines. libfuzzer_main.cc and seeded_test.cc both run it.
#ifndef TOOLS_FUZZ_TARGET_H_
#define TOOLS_FUZZ_TARGET_H_

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::fuzz {

// Returns whether the code under test accepted the input. Any exception is a
// finding.
bool Run(std::string_view input);

// Inputs to start from.
std::vector<std::string> Seeds();

}  // namespace tfal::fuzz

// Throws unless `condition` holds. The message ends with the other arguments.
#define FUZZ_CHECK(condition, ...)                                      \
  do {                                                                  \
    if (!(condition)) {                                                 \
      throw std::runtime_error(                                         \
          ::tfal::Concat(__FILE__, ":", __LINE__,                       \
                         ": expected " #condition " ", ##__VA_ARGS__)); \
    }                                                                   \
  } while (false)

#endif  // TOOLS_FUZZ_TARGET_H_
