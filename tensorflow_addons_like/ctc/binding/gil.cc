// Before 3.14, a Python that is shutting down ends any other thread that takes
// the GIL, by unwinding its stack. That cannot pass a destructor, so the thread
// waits for the end of the process instead, as it does in later versions.

#include "tensorflow_addons_like/ctc/binding/gil.h"

#include <unistd.h>

#include <exception>

#include "tensorflow_addons_like/core/util/base/work_queue.h"

namespace tfal::python {
namespace {

[[noreturn]] void AwaitExit() {
  while (true) pause();
}

// `state` is null once Python is gone.
void TakeGil(PyThreadState* state) {
  if (state == nullptr) AwaitExit();
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    AwaitExit();
  }
}

}  // namespace

WithoutGil::WithoutGil() : state_(PyEval_SaveThread()) { PrepareToThrow(); }

WithoutGil::~WithoutGil() { TakeGil(state_); }

void WithGil(const std::function<void()>& body) {
  TakeGil(PyGILState_GetThisThreadState());
  try {
    body();
  } catch (...) {
    // The unwinding that ends a thread is no C++ exception.
    if (!std::current_exception()) AwaitExit();
    PyEval_SaveThread();
    throw;
  }
  PyEval_SaveThread();
}

}  // namespace tfal::python
