// What the source files of the native module share.
#ifndef TENSORFLOW_ADDONS_LIKE_CTC_BINDING_BINDING_H_
#define TENSORFLOW_ADDONS_LIKE_CTC_BINDING_BINDING_H_

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/ctc/binding/gil.h"

namespace tfal::python {

namespace nb = nanobind;

// One for each source file, in the order that the module calls them.
void BindErrors(nb::module_& module);
void BindFiles(nb::module_& module);
void BindLanguageModel(nb::module_& module);
void BindConstraints(nb::module_& module);
void BindDecoder(nb::module_& module);
void BindResults(nb::module_& module);
void BindText(nb::module_& module);
void BindAlignment(nb::module_& module);
void BindLattice(nb::module_& module);
void BindDirection(nb::module_& module);

// Lets Ctrl-C cancel a call that has released the GIL: now and then it runs
// Python's signal handlers, and throws what they raise. It is cheap to make and
// to call. Use it only on the thread that Python called.
Heartbeat InterruptHeartbeat();

// Python passes paths and files' names through os.fsencode.
inline std::string_view ViewOf(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

// The view lasts as long as the string.
inline std::string_view Utf8Of(nb::handle token) {
  if (!PyUnicode_Check(token.ptr())) {
    nb::raise_type_error("a token must be a string, not %s",
                         nb::inst_name(token).c_str());
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(token.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<size_t>(size)};
}

// For a list of the user's size. nanobind's own conversion to a vector aborts
// if memory runs out.
template <typename T, typename Convert>
std::vector<T> VectorOf(const nb::list& list, Convert convert) {
  PrepareToThrow();
  std::vector<T> values;
  values.reserve(list.size());
  for (const nb::handle item : list) values.emplace_back(convert(item));
  return values;
}

// The whole file, for pickle. Call with the GIL held.
nb::bytes ToPythonBytes(const ContainerWriter& file);

}  // namespace tfal::python

#endif  // TENSORFLOW_ADDONS_LIKE_CTC_BINDING_BINDING_H_
