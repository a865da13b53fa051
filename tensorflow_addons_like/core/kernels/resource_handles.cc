#include "tensorflow_addons_like/core/kernels/resource_handles.h"

#include <atomic>
#include <functional>
#include <iterator>
#include <map>
#include <random>
#include <tuple>

#include "tensorflow_addons_like/core/kernels/runtime.h"

namespace tfal {
namespace {

// Keeps no resource alive.
template <typename Key>
struct Table {
  // Never destroyed, since TensorFlow may drop a handle at exit.
  static Table& Get() {
    static Table& table = *new Table;
    return table;
  }

  std::mutex mutex;
  std::map<Key, std::weak_ptr<Resource>, std::less<>> entries;
};

using ByKey = Table<std::string>;
// The session, the kind and the `shared_name`. TensorFlow's resource manager
// cannot hold the names: it would own a resource until an op destroyed it, and
// TensorFlow runs such an op too early when a loaded model is saved again, and
// not at all in a cycle.
using ByName = Table<std::tuple<const void*, std::string, std::string>>;

std::string NewKey() {
  static const std::string& prefix = *[] {
    std::random_device random;
    return new std::string(Concat("tfal_", random(), "_", random(), "_"));
  }();
  static std::atomic<int64_t> count{0};
  return Concat(prefix, ++count);
}

// Each session has its own resource manager. The C interface does not show it,
// but it gives the address of a string in it.
const void* SessionOf(tf::Context& context) {
  return TF_GetResourceMgrDefaultContainerName(context.get()).data;
}

}  // namespace

Resource::Resource() : key_(NewKey()) {}

Resource::~Resource() {
  ByKey& table = ByKey::Get();
  const std::lock_guard<std::mutex> lock(table.mutex);
  table.entries.erase(key_);
}

void HandleOp::Compute(tf::Context& context) {
  const auto resource = name_.empty() ? MakeAndEnter() : Named(context);
  runtime::OutputHandle(context, resource->key(), resource);
}

std::shared_ptr<Resource> HandleOp::MakeAndEnter() const {
  const std::shared_ptr<Resource> resource = Make();
  ByKey& table = ByKey::Get();
  const std::lock_guard<std::mutex> lock(table.mutex);
  table.entries[resource->key()] = resource;
  return resource;
}

std::shared_ptr<Resource> HandleOp::Named(tf::Context& context) {
  const std::lock_guard<std::mutex> own_lock(mutex_);
  if (named_) return named_;
  auto& [mutex, entries] = ByName::Get();
  const std::lock_guard<std::mutex> lock(mutex);
  for (auto entry = entries.begin(); entry != entries.end();) {
    entry = entry->second.expired() ? entries.erase(entry) : std::next(entry);
  }
  auto& entry = entries[{SessionOf(context), kind_, name_}];
  named_ = entry.lock();
  if (!named_) entry = named_ = MakeAndEnter();
  return named_;
}

std::shared_ptr<Resource> FindResource(tf::Context& context, int index) {
  if (context.input(index).size() != 1) return nullptr;
  const tf::Owned<TF_Buffer> handle(TF_NewBuffer(), TF_DeleteBuffer);
  const tf::Status status;
  TF_GetSerializedResourceHandleProto(context.get(), index, handle.get(),
                                      status);
  status.ThrowIfFailed();
  constexpr int kName = 3;  // Of ResourceHandleProto.
  const std::string_view key = tf::internal::ProtoField(*handle, kName).bytes;
  ByKey& table = ByKey::Get();
  const std::lock_guard<std::mutex> lock(table.mutex);
  const auto entry = table.entries.find(key);
  return entry == table.entries.end() ? nullptr : entry->second.lock();
}

}  // namespace tfal
