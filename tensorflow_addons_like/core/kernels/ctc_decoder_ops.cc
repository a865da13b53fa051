#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"

namespace tfal {
namespace {

using ::tensorflow::OpKernelContext;
using ::tensorflow::Tensor;

// Per item, its paths. An item may have fewer than were asked for.
using BatchPaths = std::vector<std::vector<ctc::Path>>;

void CheckRank(const Tensor& tensor, int rank, const char* expectation) {
  if (tensor.dims() != rank) {
    throw InvalidArgument(Concat(expectation, " (rank ", rank,
                                 "), but has shape ",
                                 tensor.shape().DebugString()));
  }
}

// Writes every item's path number `path` as one sparse tensor.
absl::Status WriteSparse(OpKernelContext* context, const BatchPaths& batch,
                         int path, int top_paths) {
  const auto labels_of = [&](size_t item) -> absl::Span<const int32_t> {
    if (path >= static_cast<int>(batch[item].size())) return {};
    return batch[item][path].labels;
  };
  int64_t count = 0, longest = 0;
  for (size_t item = 0; item < batch.size(); ++item) {
    count += labels_of(item).size();
    longest = std::max<int64_t>(longest, labels_of(item).size());
  }
  Tensor *indices, *values, *shape;
  TF_RETURN_IF_ERROR(context->allocate_output(path, {count, 2}, &indices));
  TF_RETURN_IF_ERROR(
      context->allocate_output(top_paths + path, {count}, &values));
  TF_RETURN_IF_ERROR(
      context->allocate_output(2 * top_paths + path, {2}, &shape));
  int64_t* index = indices->flat<int64_t>().data();
  int64_t* value = values->flat<int64_t>().data();
  for (size_t item = 0; item < batch.size(); ++item) {
    int64_t position = 0;
    for (const int32_t label : labels_of(item)) {
      *index++ = item;
      *index++ = position++;
      *value++ = label;
    }
  }
  shape->vec<int64_t>()(0) = batch.size();
  shape->vec<int64_t>()(1) = longest;
  return absl::OkStatus();
}

class CTCBeamSearchDecoderWithParamOp : public CoreKernel {
 public:
  explicit CTCBeamSearchDecoderWithParamOp(
      tensorflow::OpKernelConstruction* context)
      : CoreKernel(context) {
    const auto read = [context](const char* name, auto* value) {
      OP_REQUIRES_OK(context, context->GetAttr(name, value));
    };
    read("beam_width", &options_.beam_width);
    read("top_paths", &options_.top_paths);
    read("merge_repeated", &options_.merge_repeated);
    read("label_selection_size", &options_.selection.size);
    read("label_selection_margin", &options_.selection.margin);
    read("blank_index", &options_.blank);
  }

 private:
  absl::Status Run(OpKernelContext* context) override {
    return WriteOutputs(context, Decode(context));
  }

  BatchPaths Decode(OpKernelContext* context) const {
    const Tensor& inputs = context->input(0);
    const Tensor& lengths = context->input(1);
    CheckRank(inputs, 3, "inputs must be [time, batch, classes]");
    CheckRank(lengths, 1, "sequence_length must be [batch]");
    const int64_t items = inputs.dim_size(1);
    const int64_t classes = inputs.dim_size(2);
    options_.Check(classes);
    ctc::EmissionsBatch batch{inputs.data(), ElementTypeOf(inputs.dtype()),
                              items,         inputs.dim_size(0),
                              classes,       /*item_stride=*/classes};
    ctc::CheckLengthCount(lengths.NumElements(), batch.items);
    batch.frame_stride = items * classes;

    BatchPaths paths(items);
    const Heartbeat heartbeat = StopWhenCancelled(context);
    WorkQueue queue(items);
    OnThreads(context, items, [&] {
      std::optional<ctc::BeamSearch> search;
      queue.Drain([&](int64_t item) {
        if (!search) search.emplace(options_, classes);
        paths[item] = search->Decode(
            batch.Item(item, lengths.vec<int32_t>()(item)), heartbeat);
      });
    });
    queue.RethrowFailure();
    return paths;
  }

  absl::Status WriteOutputs(OpKernelContext* context,
                            const BatchPaths& batch) const {
    const int top_paths = static_cast<int>(options_.top_paths);
    for (int path = 0; path < top_paths; ++path) {
      TF_RETURN_IF_ERROR(WriteSparse(context, batch, path, top_paths));
    }
    Tensor* output;
    TF_RETURN_IF_ERROR(context->allocate_output(
        3 * top_paths, {static_cast<int64_t>(batch.size()), top_paths},
        &output));
    auto scores = output->matrix<float>();
    scores.setConstant(-std::numeric_limits<float>::infinity());
    for (size_t item = 0; item < batch.size(); ++item) {
      for (size_t path = 0; path < batch[item].size(); ++path) {
        scores(item, path) = batch[item][path].log_probability;
      }
    }
    return absl::OkStatus();
  }

  ctc::BeamSearchOptions options_;
};

REGISTER_KERNEL_BUILDER(
    Name("CTCBeamSearchDecoderWithParam").Device(tensorflow::DEVICE_CPU),
    CTCBeamSearchDecoderWithParamOp);

}  // namespace
}  // namespace tfal
