// The kernel of the drop-in op.

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/kernels/runtime.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"
#include "tfal/tf_op.h"

namespace tfal {
namespace {

// Per item, its paths. An item may have fewer than were asked for.
using BatchPaths = std::vector<std::vector<ctc::Path>>;

void CheckRank(const tf::Tensor& tensor, int rank, const char* expectation) {
  if (tensor.rank() != rank) {
    throw InvalidArgument(Concat(expectation, " (rank ", rank,
                                 "), but has shape ",
                                 tf::ToString(tensor.shape())));
  }
}

// Writes every item's path number `path` as one sparse tensor.
void WriteSparse(tf::Context& context, const BatchPaths& batch, int path,
                 int top_paths) {
  const auto labels_of = [&](size_t item) -> tf::Span<const int32_t> {
    if (path >= static_cast<int>(batch[item].size())) return {nullptr, 0};
    const std::vector<int32_t>& labels = batch[item][path].labels;
    return {labels.data(), static_cast<int64_t>(labels.size())};
  };
  int64_t count = 0, longest = 0;
  for (size_t item = 0; item < batch.size(); ++item) {
    count += labels_of(item).size();
    longest = std::max(longest, labels_of(item).size());
  }
  const auto allocate = [&](int list, const tf::Shape& shape) {
    const int output = list * top_paths + path;
    return context.allocate_output(output, shape).flat<int64_t>().data();
  };
  int64_t* index = allocate(0, {count, 2});
  int64_t* value = allocate(1, {count});
  int64_t* const shape = allocate(2, {2});
  for (size_t item = 0; item < batch.size(); ++item) {
    int64_t position = 0;
    for (const int32_t label : labels_of(item)) {
      *index++ = item;
      *index++ = position++;
      *value++ = label;
    }
  }
  shape[0] = batch.size();
  shape[1] = longest;
}

class CTCBeamSearchDecoderWithParamOp {
 public:
  explicit CTCBeamSearchDecoderWithParamOp(tf::Construction& node) {
    options_.beam_width = node.attr<int64_t>("beam_width");
    options_.top_paths = node.attr<int64_t>("top_paths");
    options_.merge_repeated = node.attr<bool>("merge_repeated");
    options_.selection.size = node.attr<int64_t>("label_selection_size");
    options_.selection.margin = node.attr<float>("label_selection_margin");
    options_.blank = node.attr<int64_t>("blank_index");
  }

  void Compute(tf::Context& context) const {
    WriteOutputs(context, Decode(context));
  }

 private:
  BatchPaths Decode(tf::Context& context) const {
    const tf::Tensor inputs = context.input(0);
    const tf::Tensor sequence_length = context.input(1);
    CheckRank(inputs, 3, "inputs must be [time, batch, classes]");
    CheckRank(sequence_length, 1, "sequence_length must be [batch]");
    const auto lengths = sequence_length.flat<int32_t>();
    const int64_t items = inputs.dim(1);
    const int64_t classes = inputs.dim(2);
    options_.Check(classes);
    ctc::EmissionsBatch batch{inputs.data(), ElementTypeOf(inputs),
                              items,         inputs.dim(0),
                              classes,       /*item_stride=*/classes};
    ctc::CheckLengthCount(lengths.size(), batch.items);
    batch.frame_stride = items * classes;

    BatchPaths paths(items);
    const Heartbeat heartbeat = runtime::StopWhenCancelled(context);
    WorkQueue queue(items);
    runtime::OnThreads(context, items, [&] {
      std::optional<ctc::BeamSearch> search;
      queue.Drain([&](int64_t item) {
        if (!search) search.emplace(options_, classes);
        paths[item] =
            search->Decode(batch.Item(item, lengths[item]), heartbeat);
      });
    });
    queue.RethrowFailure();
    return paths;
  }

  void WriteOutputs(tf::Context& context, const BatchPaths& batch) const {
    const int top_paths = static_cast<int>(options_.top_paths);
    for (int path = 0; path < top_paths; ++path) {
      WriteSparse(context, batch, path, top_paths);
    }
    const int64_t items = batch.size();
    const auto scores =
        context.allocate_output(3 * top_paths, {items, top_paths})
            .flat<float>();
    std::fill(scores.begin(), scores.end(),
              -std::numeric_limits<float>::infinity());
    for (int64_t item = 0; item < items; ++item) {
      for (size_t path = 0; path < batch[item].size(); ++path) {
        scores[item * top_paths + path] = batch[item][path].log_probability;
      }
    }
  }

  ctc::BeamSearchOptions options_;
};

TFAL_REGISTER_KERNEL("CTCBeamSearchDecoderWithParam",
                     CTCBeamSearchDecoderWithParamOp);

}  // namespace
}  // namespace tfal
