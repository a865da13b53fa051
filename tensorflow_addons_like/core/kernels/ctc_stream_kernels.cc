// The kernels of CTCStreamsHandle and CTCDecoderFeed.

#include <cstdint>
#include <memory>

#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/kernels/decoder_resource.h"
#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/stream_table.h"
#include "tfal/tf_op.h"

namespace tfal {
namespace {

using ::tfal::ctc::StreamTable;

struct StreamsResource : Resource {
  static constexpr char kKind[] = "a table of CTC streams";

  explicit StreamsResource(StreamTable::Options options) : table(options) {}

  StreamTable table;
};

class StreamsHandleOp : public HandleOp {
 public:
  explicit StreamsHandleOp(tf::Construction& node)
      : HandleOp(node, StreamsResource::kKind),
        options_{node.attr<int64_t>("max_streams"),
                 StreamTable::Seconds(node.attr<float>("stream_timeout"))} {
    const auto flush_after = node.attr<int64_t>("flush_after");
    if (flush_after != 0) options_.flush_after = flush_after;
  }

 private:
  std::shared_ptr<Resource> Make() const override {
    return std::make_shared<StreamsResource>(options_);
  }

  StreamTable::Options options_;
};

StreamTable::Chunk ChunkOf(tf::Context& context) {
  const tf::Tensor values = context.input(3);
  const tf::Shape shape = values.shape();
  ctc::CheckChunkShape(shape);
  StreamTable::Chunk chunk = {
      context.input(2).scalar<tf::String>("stream_id"),
      {values.data(), ElementTypeOf(values), shape[0], shape[1], shape[1]},
      context.input(4).scalar<bool>("last")};
  const int64_t offset = context.input(5).scalar<int64_t>("offset");
  if (offset != -1) chunk.offset = offset;
  if (const auto classes = OptionalInput(context, "classes")) {
    chunk.emissions.top_classes = TopClassesOf(values, *classes);
  }
  return chunk;
}

void WriteResult(tf::Context& context, const StreamTable::Result& result) {
  static OccasionalLog log;
  log.Warn(result.warning);
  context.allocate_output(0, {}).scalar<tf::String>() = result.text;
  context.allocate_output(1, {}).scalar<tf::String>() = result.stable;
  context.allocate_output(2, {}).scalar<int32_t>() = result.silent_frames;
  context.allocate_output(3, {}).scalar<tf::String>() = result.warning;
}

class FeedOp : public CoreKernel {
  void Run(tf::Context& context) const override {
    const SharedDecoder hosted = DecoderOf(context);
    const auto streams = ResourceOf<StreamsResource>(context, 1);
    try {
      WriteResult(context,
                  streams->table.Feed(hosted->decoder(), ChunkOf(context)));
    } catch (const ctc::TooManyStreams& error) {
      throw tf::Error(TF_RESOURCE_EXHAUSTED, error.what());
    } catch (const ctc::StreamLost& error) {
      throw tf::Error(TF_FAILED_PRECONDITION, error.what());
    }
  }
};

TFAL_REGISTER_KERNEL("CTCStreamsHandle", StreamsHandleOp);
TFAL_REGISTER_KERNEL("CTCDecoderFeed", FeedOp);

}  // namespace
}  // namespace tfal
