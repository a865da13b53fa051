// What the source files of the native module share.
#ifndef TENSORFLOW_ADDONS_LIKE_CTC_BINDING_H_
#define TENSORFLOW_ADDONS_LIKE_CTC_BINDING_H_

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"

namespace tfal::python {

namespace nb = nanobind;

// One for each source file, in the order that the module calls them.
void BindErrors(nb::module_& module);
void BindFiles(nb::module_& module);
void BindLanguageModel(nb::module_& module);
void BindDecoder(nb::module_& module);
void BindResults(nb::module_& module);
void BindAlignment(nb::module_& module);

// Lets Ctrl-C cancel a call that has released the GIL: now and then it runs
// Python's signal handlers, and throws what they raise. It is cheap to make and
// to call. Use it only on the thread that Python called.
Heartbeat InterruptHeartbeat();

// Python passes paths and files' names through os.fsencode.
inline std::string_view ViewOf(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

// The whole file, for pickle. Call with the GIL held.
nb::bytes ToPythonBytes(const ContainerWriter& file);

}  // namespace tfal::python

#endif  // TENSORFLOW_ADDONS_LIKE_CTC_BINDING_H_
