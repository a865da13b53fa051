// Handles that own their resources.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_

#include <memory>
#include <mutex>
#include <string>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tfal/tf_op.h"

namespace tfal {

// A subclass says what it is in `kKind`.
class Resource {
 public:
  Resource();
  Resource(const Resource&) = delete;
  virtual ~Resource();

  // The name in its handles. No other resource has it, even in another process.
  const std::string& key() const { return key_; }

 private:
  const std::string key_;
};

// Nodes of a session with one `shared_name` give one resource, and keep it
// alive. Without a name each run makes a new one.
class HandleOp {
 public:
  // Ops with another `kind` have their own names.
  HandleOp(tf::Construction& node, const char* kind)
      : kind_(kind), name_(node.attr<std::string>("shared_name")) {}
  virtual ~HandleOp() = default;

  void Compute(tf::Context& context);

 private:
  virtual std::shared_ptr<Resource> Make() const = 0;

  std::shared_ptr<Resource> MakeAndEnter() const;
  std::shared_ptr<Resource> Named(tf::Context& context);

  const std::string kind_;
  const std::string name_;
  std::mutex mutex_;
  std::shared_ptr<Resource> named_;
};

// Null unless the input is one handle, of a live Resource.
std::shared_ptr<Resource> FindResource(tf::Context& context, int index);

template <typename Kind>
std::shared_ptr<Kind> ResourceOf(tf::Context& context, int index) {
  auto resource = std::dynamic_pointer_cast<Kind>(FindResource(context, index));
  if (resource) return resource;
  throw InvalidArgument(
      Concat("the handle is not that of ", Kind::kKind, " in this process"));
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_RESOURCE_HANDLES_H_
