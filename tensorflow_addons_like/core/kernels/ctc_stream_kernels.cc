// The kernels of CTCStreamsHandle and CTCDecoderFeed.

#include <cstdint>
#include <string>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_base.h"
#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/kernels/decoder_resource.h"
#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/kernels/tensors.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/stream_table.h"

namespace tfal {

using ::tfal::ctc::StreamTable;

class StreamsResource : public tensorflow::ResourceBase {
 public:
  static constexpr char kKind[] = "a table of CTC streams";

  explicit StreamsResource(StreamTable::Options options) : table_(options) {}

  StreamTable& table() { return table_; }
  std::string DebugString() const override { return kKind; }

 private:
  StreamTable table_;
};

namespace {

using ::tensorflow::OpKernelContext;
using ::tensorflow::Tensor;
using ::tensorflow::tstring;

class StreamsHandleOp : public HandleOp<StreamsResource> {
 public:
  explicit StreamsHandleOp(tensorflow::OpKernelConstruction* context)
      : HandleOp(context) {
    OP_REQUIRES_OK(context,
                   context->GetAttr("max_streams", &options_.max_streams));
    float timeout;
    OP_REQUIRES_OK(context, context->GetAttr("stream_timeout", &timeout));
    options_.timeout = StreamTable::Seconds(timeout);
    int64_t flush_after;
    OP_REQUIRES_OK(context, context->GetAttr("flush_after", &flush_after));
    if (flush_after != 0) options_.flush_after = flush_after;
  }

 private:
  StreamsResource* Make() const override {
    return new StreamsResource(options_);
  }

  StreamTable::Options options_;
};

template <typename T>
const T& ScalarOf(OpKernelContext* context, int index, const char* name) {
  const Tensor& tensor = context->input(index);
  if (tensor.dims() != 0) {
    throw InvalidArgument(Concat(name, " must be a scalar, but has shape ",
                                 tensor.shape().DebugString()));
  }
  return tensor.scalar<T>()();
}

StreamTable::Chunk ChunkOf(OpKernelContext* context) {
  const Tensor& values = context->input(3);
  const ctc::Shape shape = ShapeOf(values);
  ctc::CheckChunkShape(shape);
  StreamTable::Chunk chunk = {ScalarOf<tstring>(context, 2, "stream_id"),
                              {values.data(), ElementTypeOf(values.dtype()),
                               shape[0], shape[1], shape[1]},
                              ScalarOf<bool>(context, 4, "last")};
  const int64_t offset = ScalarOf<int64_t>(context, 5, "offset");
  if (offset != -1) chunk.offset = offset;
  if (const Tensor* classes = OptionalInput(context, "classes")) {
    chunk.emissions.top_classes = TopClassesOf(values, *classes);
  }
  return chunk;
}

absl::Status WriteResult(OpKernelContext* context,
                         const StreamTable::Result& result) {
  // A server may have the same cause in every request.
  if (*result.warning) LOG_EVERY_N_SEC(WARNING, 60) << result.warning;
  Tensor* outputs[4];
  for (int i = 0; i < 4; ++i) {
    TF_RETURN_IF_ERROR(context->allocate_output(i, {}, &outputs[i]));
  }
  Assign(result.text, outputs[0]->scalar<tstring>()());
  Assign(result.stable, outputs[1]->scalar<tstring>()());
  outputs[2]->scalar<int32_t>()() = result.silent_frames;
  Assign(result.warning, outputs[3]->scalar<tstring>()());
  return absl::OkStatus();
}

class FeedOp : public CoreKernel {
 public:
  using CoreKernel::CoreKernel;

 private:
  absl::Status Run(OpKernelContext* context) override {
    TF_ASSIGN_OR_RETURN(const SharedDecoder hosted, DecoderOf(context));
    TF_ASSIGN_OR_RETURN(StreamsResource* const streams,
                        ResourceOf<StreamsResource>(context, 1));
    try {
      return WriteResult(
          context, streams->table().Feed(hosted->decoder(), ChunkOf(context)));
    } catch (const ctc::TooManyStreams& error) {
      return absl::ResourceExhaustedError(error.what());
    } catch (const ctc::StreamLost& error) {
      return absl::FailedPreconditionError(error.what());
    }
  }
};

using ::tensorflow::DEVICE_CPU;
REGISTER_KERNEL_BUILDER(Name("CTCStreamsHandle").Device(DEVICE_CPU),
                        StreamsHandleOp);
REGISTER_KERNEL_BUILDER(Name("CTCDecoderFeed").Device(DEVICE_CPU), FeedOp);

}  // namespace
}  // namespace tfal
