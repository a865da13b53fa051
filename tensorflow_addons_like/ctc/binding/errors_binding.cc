// Exceptions, limits and signals, between the core and Python.
#include <cerrno>
#include <chrono>
#include <cstring>
#include <exception>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

// A message may quote a path that is not UTF-8.
void SetError(PyObject* type, const char* message) {
  const nb::object text = nb::steal(
      PyUnicode_DecodeUTF8(message, std::strlen(message), "backslashreplace"));
  if (text.is_valid()) PyErr_SetObject(type, text.ptr());
}

void Translate(const std::exception_ptr& exception, void* format_error) {
  try {
    std::rethrow_exception(exception);
  } catch (const InvalidArgument& error) {
    SetError(PyExc_ValueError, error.what());
  } catch (const FormatError& error) {
    SetError(static_cast<PyObject*>(format_error), error.what());
  } catch (const FileError& error) {
    errno = error.error_number();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path().c_str());
  }
}

}  // namespace

void BindErrors(nb::module_& module) {
  const nb::tuple bases =
      nb::make_tuple(nb::handle(PyExc_OSError), nb::handle(PyExc_ValueError));
  // Never released, since the translator lasts as long as the process.
  PyObject* format_error = PyErr_NewExceptionWithDoc(
      "tensorflow_addons_like.ctc.FormatError",
      "A file's contents are damaged or of another kind.", bases.ptr(),
      nullptr);
  if (format_error == nullptr) throw nb::python_error();
  module.attr("FormatError") = nb::handle(format_error);
  module.attr("MAX_BEAM_WIDTH") = kMaxBeamWidth;
  module.attr("MAX_CLASSES") = kMaxClasses;
  module.attr("MAX_HOTWORDS") = kMaxHotwords;
  module.attr("MAX_LINE_BYTES") = kMaxLineBytes;
  nb::register_exception_translator(Translate, format_error);
}

Heartbeat InterruptHeartbeat() {
  using Clock = std::chrono::steady_clock;
  // Rarely, because taking the GIL from a busy thread costs 5 ms.
  static constexpr std::chrono::milliseconds kInterval(100);
  return [due = Clock::time_point()]() mutable {
    const Clock::time_point now = Clock::now();
    if (now < due) return;
    const bool is_first = due == Clock::time_point();
    due = now + kInterval;
    if (is_first) return;
    WithGil([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  };
}

}  // namespace tfal::python
