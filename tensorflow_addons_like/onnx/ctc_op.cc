// The op tfal.CTCDecoder, which docs/onnx.md describes.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "onnxruntime_cxx_api.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/onnx/tensors.h"

namespace tfal::onnx {
namespace {

// Release 1.17 is the first that lends an op its threads. The headers are
// newer, and nothing that they add may be called.
constexpr uint32_t kApiVersion = 17;

enum Input { kEmissions, kDecoder, kLengths, kHotwords, kItemHotwords };
constexpr ONNXTensorElementDataType kInputTypes[] = {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED,  // Any, which BatchOf narrows.
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING,
};

// Runs `body`, and turns what it throws into a status.
template <typename Body>
OrtStatus* CatchErrors(Body&& body) noexcept {
  const auto status = Ort::GetApi().CreateStatus;
  PrepareToThrow();
  try {
    body();
    return nullptr;
  } catch (const InvalidArgument& error) {
    return status(ORT_INVALID_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return status(ORT_FAIL, "out of memory");
  } catch (const std::exception& error) {
    return status(ORT_FAIL, error.what());
  }
}

// The session keeps the initializer for as long as the kernel, so the decoder
// is searched where it lies, unless that is off a file's alignment.
std::shared_ptr<const ctc::Decoder> OpenDecoder(Ort::ConstKernelInfo info) {
  int is_constant = 0;
  const Ort::ConstValue tensor =
      info.GetTensorConstantInput(kDecoder, &is_constant);
  if (!is_constant) {
    throw InvalidArgument(
        "the decoder must be an initializer that is not an input of the graph");
  }
  const char* const data = static_cast<const char*>(tensor.GetTensorRawData());
  const Bytes lent(std::shared_ptr<const char>(data, [](const char*) {}),
                   tensor.GetTensorTypeAndShapeInfo().GetElementCount());
  const bool is_aligned = reinterpret_cast<uintptr_t>(data) % 64 == 0;
  return ctc::Decoder::Read(
      ContainerReader(is_aligned ? lent : Bytes::Copy(lent.view()),
                      Concat("the initializer ", info.GetInputName(kDecoder))));
}

std::optional<int64_t> NbestOf(const OrtKernelInfo* info) {
  int64_t nbest;
  const Ort::Status status(
      Ort::GetApi().KernelInfoGetAttribute_int64(info, "nbest", &nbest));
  return status.IsOK() ? std::optional(nbest) : std::nullopt;
}

// Null if the node leaves it out.
Ort::ConstValue OptionalInput(Ort::KernelContext context, size_t index) {
  return index < context.GetInputCount() ? context.GetInput(index)
                                         : Ort::ConstValue(nullptr);
}

// Calls `worker`, which must not throw, on the session's intra-op threads.
void OnThreads(Ort::KernelContext context, int64_t items,
               std::function<void()> worker) {
  context.ParallelFor(
      [](void* call, size_t) { (*static_cast<decltype(worker)*>(call))(); },
      items, /*num_batch=*/0, &worker);
}

void Warn(const Ort::Logger& logger, const std::string& message) {
  ORT_CXX_LOG_NOEXCEPT(logger, ORT_LOGGING_LEVEL_WARNING, message.c_str());
}

// Warns at most once a minute: a server may have one cause in every request.
class RareWarning {
 public:
  void Give(Ort::KernelContext context, const std::string& message) {
    if (message.empty()) return;
    const Clock::time_point now = Clock::now();
    if (now < silent_until_.load()) return;
    silent_until_ = now + std::chrono::minutes(1);
    Warn(context.GetLogger(), message);
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::atomic<Clock::time_point> silent_until_{Clock::time_point::min()};
};

// Runs may call it from several threads at once.
class Kernel {
 public:
  explicit Kernel(Ort::ConstKernelInfo info)
      : decoder_(OpenDecoder(info)), nbest_(NbestOf(info)) {
    if (info.GetOutputCount() != std::size(kOutputTypes)) {
      throw InvalidArgument(Concat("the node must have all of its ",
                                   std::size(kOutputTypes), " outputs"));
    }
    for (const std::string& warning : decoder_->Warnings()) {
      Warn(info.GetLogger(), warning);
    }
  }

  OrtStatus* ComputeV2(OrtKernelContext* context) {
    return CatchErrors([&] { Run(Ort::KernelContext(context)); });
  }

 private:
  void Run(Ort::KernelContext context) {
    const ctc::BatchHotwords hotwords =
        HotwordsOf(*decoder_, OptionalInput(context, kHotwords),
                   OptionalInput(context, kItemHotwords));
    const ctc::EmissionsBatch batch = BatchOf(context.GetInput(kEmissions));
    const ctc::BatchCall call(*decoder_, batch,
                              LengthsOf(OptionalInput(context, kLengths)),
                              hotwords, nbest_);
    ctc::Shape shape = {call.items()};
    if (nbest_) shape.push_back(*nbest_);
    const std::vector<ctc::Hypothesis> results = call.DecodeAll(
        [&](const auto& worker) { OnThreads(context, call.items(), worker); });
    about_hotwords_.Give(context, hotwords.warning());
    about_input_.Give(context, call.warning());
    WriteResults(context, shape, results);
  }

  const std::shared_ptr<const ctc::Decoder> decoder_;
  const std::optional<int64_t> nbest_;
  RareWarning about_hotwords_;
  RareWarning about_input_;
};

struct Op : Ort::CustomOpBase<Op, Kernel, /*WithStatus=*/true> {
  Op() { version = kApiVersion; }

  const char* GetName() const { return "CTCDecoder"; }
  size_t GetInputTypeCount() const { return std::size(kInputTypes); }
  auto GetInputType(size_t index) const { return kInputTypes[index]; }
  auto GetInputCharacteristic(size_t index) const {
    return index < kLengths ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
  }
  size_t GetOutputTypeCount() const { return std::size(kOutputTypes); }
  auto GetOutputType(size_t index) const { return kOutputTypes[index]; }

  OrtStatus* CreateKernelV2(const OrtApi&, const OrtKernelInfo* info,
                            void** kernel) const {
    return CatchErrors(
        [&] { *kernel = new Kernel(Ort::ConstKernelInfo(info)); });
  }
};

// Never freed, since it must outlive every session.
OrtCustomOpDomain* NewDomain() {
  Ort::CustomOpDomain domain("tfal");
  domain.Add(new Op);
  return domain.release();
}

OrtStatus* Register(OrtSessionOptions* options, const OrtApiBase& runtime) {
  const OrtApi* const api = runtime.GetApi(kApiVersion);
  if (api == nullptr) {
    return runtime.GetApi(1)->CreateStatus(
        ORT_FAIL, "the CTC decoder needs ONNX Runtime 1.17 or later");
  }
  // Once, since other threads may be running sessions.
  [[maybe_unused]] static const bool has_api = (Ort::InitApi(api), true);
  return CatchErrors([&] {
    static OrtCustomOpDomain* const domain = NewDomain();
    Ort::ThrowOnError(api->AddCustomOpDomain(options, domain));
  });
}

}  // namespace
}  // namespace tfal::onnx

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                        const OrtApiBase* runtime) {
  return tfal::onnx::Register(options, *runtime);
}
