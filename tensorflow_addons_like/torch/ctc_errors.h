// From the core's errors and warnings to PyTorch's.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_

#include <new>
#include <stdexcept>
#include <string>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "torch/csrc/inductor/aoti_torch/c/shim.h"

namespace tfal::pytorch {

// Runs `body`. Whatever it throws reaches Python as a RuntimeError.
template <typename Body>
auto CatchErrors(Body&& body) {
  PrepareToThrow();
  try {
    return body();
  } catch (const InvalidArgument& error) {
    throw std::runtime_error(error.what());
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("out of memory");
  }
}

inline void WarnThroughPyTorch(const std::string& warning) {
  aoti_torch_warn(__func__, __FILE__, __LINE__, warning.c_str());
}

// The op's library replaces it, as PyTorch only logs what an op warns of.
inline void (*show_warning)(const std::string&) = WarnThroughPyTorch;

inline void WarnOf(const std::string& warning) {
  if (!warning.empty()) show_warning(warning);
}

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_ERRORS_H_
