// runtime.h for any release of TensorFlow, on its C interface alone.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "tensorflow/c/c_api.h"
#include "tensorflow_addons_like/core/kernels/runtime.h"
#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::runtime {
namespace {

// These write one field of a protocol buffer.
std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value > 0x7F; value >>= 7) bytes += char(value | 0x80);
  return bytes + char(value);
}
std::string Field(int number, int64_t value) {
  return Varint(number << 3) + Varint(value);
}
std::string Field(int number, std::string_view bytes) {
  return Concat(Varint(number << 3 | 2), Varint(bytes.size()), bytes);
}

// The C interface reads no file, but it can run TensorFlow's op that does.
Bytes ReadInSession(const std::string& path) {
  const tf::Status status;
  const tf::Owned<TF_Graph> graph(TF_NewGraph(), TF_DeleteGraph);
  auto* node = TF_NewOperation(graph.get(), "Placeholder", "path");
  TF_SetAttrType(node, "dtype", TF_STRING);
  const TF_Output input{TF_FinishOperation(node, status), 0};
  status.ThrowIfFailed();
  node = TF_NewOperation(graph.get(), "ReadFile", "contents");
  TF_AddInput(node, input);
  const TF_Output output{TF_FinishOperation(node, status), 0};
  status.ThrowIfFailed();

  // It must take no GPU's memory, nor wait for the pool that this thread is in.
  constexpr int kDeviceCount = 1, kInterOpThreads = 5;  // Of ConfigProto.
  const std::string config =
      Field(kDeviceCount, Field(1, "GPU") + Field(2, int64_t{0})) +
      Field(kInterOpThreads, -1);
  const tf::Owned<TF_SessionOptions> options(TF_NewSessionOptions(),
                                             TF_DeleteSessionOptions);
  TF_SetConfig(options.get(), config.data(), config.size(), status);
  status.ThrowIfFailed();
  const tf::Owned<TF_Session> session(
      TF_NewSession(graph.get(), options.get(), status),
      [](TF_Session* session) { TF_DeleteSession(session, tf::Status()); });
  status.ThrowIfFailed();

  TF_Tensor* const fed =
      TF_AllocateTensor(TF_STRING, nullptr, 0, sizeof(TF_TString));
  if (fed == nullptr) throw std::bad_alloc();
  const tf::Tensor owner(fed);
  auto* const text = static_cast<TF_TString*>(TF_TensorData(fed));
  TF_TString_Init(text);
  TF_TString_AssignView(text, path.data(), path.size());
  TF_Tensor* contents = nullptr;
  TF_SessionRun(session.get(), nullptr, &input, &fed, 1, &output, &contents, 1,
                nullptr, 0, nullptr, status);
  status.ThrowIfFailed();
  return Bytes::Copy(tf::Tensor(contents).scalar<tf::String>());
}

}  // namespace

void OnThreads(tf::Context& context, int64_t items,
               const std::function<void()>& worker) {
  if (items < 2) return worker();
  context.ParallelFor(std::min<int64_t>(items, context.num_threads()),
                      [&](int64_t) { worker(); });
}

Heartbeat StopWhenCancelled(tf::Context&) { return {}; }

Bytes ReadFile(tf::Context&, const std::string& path) {
  // A session holds the file twice, so a local one is read directly.
  const bool has_scheme = path.find("://") != path.npos;
  return has_scheme ? ReadInSession(path) : Bytes::FromFile(path);
}

// Only a proto can give a handle its name, and that handle owns nothing. So the
// output is a second tensor over the same memory, whose deallocator is ours.
void OutputHandle(tf::Context& context, const std::string& name,
                  std::shared_ptr<void> owned) {
  constexpr int kDtype = 1, kShape = 2, kHandle = 14;  // Of TensorProto.
  constexpr int kDevice = 1, kName = 3;  // Of ResourceHandleProto.
  const TF_StringView device = TF_GetDeviceName(context.get());
  const std::string proto =
      Field(kDtype, TF_RESOURCE) + Field(kShape, "") +
      Field(kHandle,
            Field(kDevice, {device.data, device.len}) + Field(kName, name));
  const TF_Buffer buffer{proto.data(), proto.size(), nullptr};
  const tf::Tensor handle(TF_AllocateTensor(TF_UINT8, nullptr, 0, 1));
  if (handle.get() == nullptr) throw std::bad_alloc();
  const tf::Status status;
  TF_TensorFromProto(&buffer, handle.get(), status);
  status.ThrowIfFailed();

  using Kept = std::pair<tf::Tensor, std::shared_ptr<void>>;
  const tf::Tensor output(TF_NewTensor(
      TF_RESOURCE, nullptr, 0, TF_TensorData(handle.get()),
      TF_TensorByteSize(handle.get()),
      [](void*, size_t, void* kept) { delete static_cast<Kept*>(kept); },
      new Kept(handle, std::move(owned))));
  context.set_output(0, output);
}

void LogWarning(const std::string& text) {
  const char* const level = std::getenv("TF_CPP_MIN_LOG_LEVEL");
  if (level != nullptr && std::atoi(level) > 1) return;
  std::fprintf(stderr, "W tensorflow_addons_like] %s\n", text.c_str());
}

}  // namespace tfal::runtime
