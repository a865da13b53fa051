// What each function of tfal.h does first and last: check its pointers, and
// turn the core's exceptions into a status.
#ifndef TENSORFLOW_ADDONS_LIKE_C_BOUNDARY_H_
#define TENSORFLOW_ADDONS_LIKE_C_BOUNDARY_H_

#include <cstdint>
#include <exception>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tfal/tfal.h"

namespace tfal::c {

// It allocates nothing. `error` may be null.
tfal_status Report(const std::exception& failure, tfal_error* error);

// Runs `body`, after clearing those of the outputs that are not null.
template <typename Body, typename... Outputs>
tfal_status Guard(tfal_error* error, Body body, Outputs*... outputs) {
  PrepareToThrow();
  ((outputs ? void(*outputs = {}) : void()), ...);
  try {
    body();
  } catch (const std::exception& failure) {  // A thread's cancellation passes.
    return Report(failure, error);
  }
  if (error) error->message[0] = '\0';
  return TFAL_OK;
}

// Throws InvalidArgument if the argument of that name is null.
template <typename T>
T* Require(T* pointer, const char* name) {
  if (pointer == nullptr) throw InvalidArgument(Concat(name, " is null"));
  return pointer;
}

// Throws InvalidArgument.
ctc::Emissions ViewOf(const void* values, tfal_type type, int64_t frames,
                      int64_t classes);

}  // namespace tfal::c

#endif  // TENSORFLOW_ADDONS_LIKE_C_BOUNDARY_H_
