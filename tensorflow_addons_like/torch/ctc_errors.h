// From the core's errors and warnings to PyTorch's.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_

#include <new>
#include <string_view>

#include "c10/util/Exception.h"
#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

// Runs `body`, and turns the core's exceptions into PyTorch's.
template <typename Body>
auto CatchErrors(Body&& body) {
  try {
    return body();
  } catch (const InvalidArgument& error) {
    C10_THROW_ERROR(Error, error.what());
  } catch (const FormatError& error) {
    C10_THROW_ERROR(Error, error.what());
  } catch (const std::bad_alloc&) {
    C10_THROW_ERROR(OutOfMemoryError, "out of memory");
  }
}

inline void WarnOf(std::string_view warning) {
  if (!warning.empty()) TORCH_WARN(warning);
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_
