// torch.classes.tfal.Stack, the op toolkit's sample class.

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "torch/custom_class.h"
#include "torch/library.h"

namespace tfal {
namespace {

// A stack of strings. It locks, since TorchScript runs without Python's lock
// and a module may serve many threads.
class Stack : public torch::CustomClassHolder {
 public:
  // `items` run from the bottom to the top.
  explicit Stack(std::vector<std::string> items) : items_(std::move(items)) {}

  void Push(std::string item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
  }

  std::string Pop() {
    const std::lock_guard lock(mutex_);
    TORCH_CHECK_INDEX(!items_.empty(), "pop from an empty stack");
    std::string item = std::move(items_.back());
    items_.pop_back();
    return item;
  }

  std::string Top() const {
    const std::lock_guard lock(mutex_);
    TORCH_CHECK_INDEX(!items_.empty(), "top of an empty stack");
    return items_.back();
  }

  std::vector<std::string> Items() const {
    const std::lock_guard lock(mutex_);
    return items_;
  }

  c10::intrusive_ptr<Stack> Clone() const {
    return c10::make_intrusive<Stack>(Items());
  }

  void Merge(const c10::intrusive_ptr<Stack>& other) {
    // Copy before locking: `other` may be this stack.
    const std::vector<std::string> added = other->Items();
    const std::lock_guard lock(mutex_);
    items_.insert(items_.end(), added.begin(), added.end());
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> items_;
};

// A fragment, so that other libraries can add to the same namespace.
TORCH_LIBRARY_FRAGMENT(tfal, library) {
  library.class_<Stack>("Stack")
      .def(torch::init<std::vector<std::string>>(), "", {torch::arg("items")})
      .def("push", &Stack::Push, "", {torch::arg("item")})
      .def("pop", &Stack::Pop)
      .def("top", &Stack::Top)
      .def("clone", &Stack::Clone)
      .def("merge", &Stack::Merge, "", {torch::arg("other")})
      .def_pickle(
          [](const c10::intrusive_ptr<Stack>& self) { return self->Items(); },
          [](std::vector<std::string> items) {
            return c10::make_intrusive<Stack>(std::move(items));
          });
}

}  // namespace
}  // namespace tfal
