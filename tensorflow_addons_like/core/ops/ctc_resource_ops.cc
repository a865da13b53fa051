// The ops of a decoder that lives in a resource. SavedModels hold them by name,
// so a changed contract needs a new op.

#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tfal/tf_op.h"

namespace tfal {
namespace {

// No attribute can be read here. So the shapes that depend on `nbest`, and the
// ranks of the inputs in lists, are left to Python and to the kernel.
void DecodeShapes(tf::ShapeContext& c) {
  if (const auto emissions = c.input(1)) ctc::CheckBatchShape(*emissions);
  for (int list = 2; list < 9; ++list) c.set_output(list, {tf::kUnknown});
  c.set_output(9, {});
}

void FeedShapes(tf::ShapeContext& c) {
  if (const auto chunk = c.input(3)) ctc::CheckChunkShape(*chunk);
  for (int output = 0; output < 4; ++output) c.set_output(output, {});
}

// A handle owns its resource, which is empty until it is loaded. Nodes with one
// `shared_name` give one resource, and keep it alive, as a session needs.
// Without a name each run makes a new one.
TFAL_REGISTER_OP("CTCDecoderHandle")
    .Attr("shared_name: string = ''")
    .Output("handle: resource")
    .SetIsStateful()
    .SetShapeFn(tf::ScalarShape);

// Reads a file from Decoder.save into memory, unless the resource is loaded.
TFAL_REGISTER_OP("CTCDecoderLoad")
    .Input("handle: resource")
    .Input("filename: string");

// The bytes of the file that was loaded.
TFAL_REGISTER_OP("CTCDecoderSerialize")
    .Input("handle: resource")
    .Output("contents: string")
    .SetShapeFn(tf::ScalarShape);

// `lengths` is a list of at most one tensor. `hotwords` is one of at most two:
// [phrases] for all items, and then [batch, phrases] padded with empty strings.
// An `nbest` of 0 gives the best result, with no axis for it. The splits have a
// row for each element of `text`. `warning` is empty unless something is amiss.
#define REGISTER_DECODE_OP(name)                     \
  TFAL_REGISTER_OP(name)                             \
      .Input("handle: resource")                     \
      .Input("emissions: T")                         \
      .Input("lengths: Tlengths")                    \
      .Input("hotwords: num_hotword_lists * string") \
      .Attr("nbest: int >= 0 = 0")                   \
      .Attr("T: {float, half, bfloat16, double}")    \
      .Attr("Tlengths: list({int32, int64}) >= 0")   \
      .Attr("num_hotword_lists: int >= 0")           \
      .Output("text: string")                        \
      .Output("score: float")                        \
      .Output("labels: int32")                       \
      .Output("label_splits: int64")                 \
      .Output("words: string")                       \
      .Output("word_start: int32")                   \
      .Output("word_end: int32")                     \
      .Output("word_confidence: float")              \
      .Output("word_splits: int64")                  \
      .Output("warning: string")                     \
      .SetShapeFn(DecodeShapes)

REGISTER_DECODE_OP("CTCDecoderDecode");

// The same for a TopK, whose log-probabilities are the `emissions`.
REGISTER_DECODE_OP("CTCDecoderDecodeTopK").Input("classes: int32");

// A table of open streams, which is owned and named as a decoder's resource is.
// The timeout is in seconds. A `flush_after` of 0 never flushes.
TFAL_REGISTER_OP("CTCStreamsHandle")
    .Attr("max_streams: int")
    .Attr("stream_timeout: float")
    .Attr("flush_after: int >= 0 = 0")
    .Attr("shared_name: string = ''")
    .Output("handle: resource")
    .SetIsStateful()
    .SetShapeFn(tf::ScalarShape);

// Adds `chunk`, [time, classes], to a stream. `offset` is how many frames the
// stream has had, or -1 to leave that unchecked. `classes` is a list of at most
// one tensor, with which the chunk is a TopK. The rest are scalars.
TFAL_REGISTER_OP("CTCDecoderFeed")
    .Input("handle: resource")
    .Input("streams: resource")
    .Input("stream_id: string")
    .Input("chunk: T")
    .Input("last: bool")
    .Input("offset: int64")
    .Input("classes: num_classes_tensors * int32")
    .Attr("num_classes_tensors: int >= 0")
    .Attr("T: {float, half, bfloat16, double}")
    .Output("text: string")
    .Output("stable: string")
    .Output("silent_frames: int32")
    .Output("warning: string")
    .SetShapeFn(FeedShapes);

}  // namespace
}  // namespace tfal
