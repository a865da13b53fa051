#include <cstdint>
#include <mutex>

#include "torch/custom_class.h"
#include "torch/library.h"

namespace {

// A running total. TorchScript may call it from several threads at once.
class %{Name}Class : public torch::CustomClassHolder {
 public:
  explicit %{Name}Class(int64_t total) : total_(total) {}

  int64_t Add(int64_t amount) {
    const std::lock_guard lock(mutex_);
    return total_ += amount;
  }

  int64_t Total() const {
    const std::lock_guard lock(mutex_);
    return total_;
  }

 private:
  mutable std::mutex mutex_;
  int64_t total_;
};

using Pointer = c10::intrusive_ptr<%{Name}Class>;

// Python sees torch.classes.%{name}.%{Name}. Saved models refer to that name.
TORCH_LIBRARY_FRAGMENT(%{name}, m) {
  m.class_<%{Name}Class>("%{Name}")
      .def(torch::init<int64_t>())
      .def("add", &%{Name}Class::Add)
      .def("total", &%{Name}Class::Total)
      // The state that torch.jit.save writes, and how to restore it.
      .def_pickle([](const Pointer& self) { return self->Total(); },
                  [](int64_t total) { return Pointer::make(total); });
}

}  // namespace
