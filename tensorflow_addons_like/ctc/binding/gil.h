// Use these in place of nanobind's guards, which abort the process if a daemon
// thread asks for the GIL while Python is shutting down.
#ifndef TENSORFLOW_ADDONS_LIKE_CTC_BINDING_GIL_H_
#define TENSORFLOW_ADDONS_LIKE_CTC_BINDING_GIL_H_

#include <nanobind/nanobind.h>

#include <functional>

namespace tfal::python {

// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* const state_;
};

// Runs `body` with the GIL, on a thread that has released it.
void WithGil(const std::function<void()>& body);

}  // namespace tfal::python

#endif  // TENSORFLOW_ADDONS_LIKE_CTC_BINDING_GIL_H_
