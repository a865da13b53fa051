// The ops of a decoder that lives in a resource. SavedModels hold them by name,
// so a changed contract needs a new op.

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal {
namespace {

using ::tensorflow::shape_inference::InferenceContext;
using ::tensorflow::shape_inference::ShapeHandle;

absl::Status OneScalar(InferenceContext* c) {
  c->set_output(0, c->Scalar());
  return absl::OkStatus();
}

// Refuses a wrong rank while tracing, in the words that the kernel would use.
// There is a check for each tensor that the input may have.
absl::Status CheckRanks(
    InferenceContext* c, const char* input,
    const std::vector<void (*)(const ctc::Shape&)>& checks) {
  std::vector<ShapeHandle> shapes;
  TF_RETURN_IF_ERROR(c->input(input, &shapes));
  for (size_t at = 0; at < shapes.size() && at < checks.size(); ++at) {
    const ShapeHandle shape = shapes[at];
    if (!c->RankKnown(shape)) continue;
    ctc::Shape sizes(c->Rank(shape));
    for (int i = 0; i < c->Rank(shape); ++i) {
      sizes[i] = c->Value(c->Dim(shape, i));
    }
    try {
      checks[at](sizes);
    } catch (const InvalidArgument& error) {
      return absl::InvalidArgumentError(error.what());
    }
  }
  return absl::OkStatus();
}

absl::Status DecodeShapes(InferenceContext* c) {
  TF_RETURN_IF_ERROR(CheckRanks(c, "emissions", {ctc::CheckBatchShape}));
  TF_RETURN_IF_ERROR(CheckRanks(c, "lengths", {ctc::CheckLengthsShape}));
  TF_RETURN_IF_ERROR(CheckRanks(
      c, "hotwords", {ctc::CheckHotwordsShape, ctc::CheckItemHotwordsShape}));
  int64_t nbest;
  TF_RETURN_IF_ERROR(c->GetAttr("nbest", &nbest));
  const auto batch = c->Dim(c->input(1), 0);
  const ShapeHandle results =
      nbest == 0 ? c->Vector(batch) : c->Matrix(batch, nbest);
  auto rows = batch;
  if (nbest != 0) TF_RETURN_IF_ERROR(c->Multiply(batch, nbest, &rows));
  TF_RETURN_IF_ERROR(c->Add(rows, 1, &rows));
  const ShapeHandle splits = c->Vector(rows);
  const ShapeHandle labels = c->Vector(c->UnknownDim());
  const ShapeHandle words = c->Vector(c->UnknownDim());
  int output = 0;
  for (const ShapeHandle shape : {results, results, labels, splits, words,
                                  words, words, words, splits, c->Scalar()}) {
    c->set_output(output++, shape);
  }
  return absl::OkStatus();
}

absl::Status FeedShapes(InferenceContext* c) {
  TF_RETURN_IF_ERROR(CheckRanks(c, "chunk", {ctc::CheckChunkShape}));
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->Scalar());
  return absl::OkStatus();
}

// A handle owns its resource, which is empty until it is loaded. Nodes with one
// `shared_name` give one resource, and keep it alive, as a session needs.
// Without a name each run makes a new one.
REGISTER_OP("CTCDecoderHandle")
    .Attr("shared_name: string = ''")
    .Output("handle: resource")
    .SetIsStateful()
    .SetShapeFn(OneScalar);

// Reads a file from Decoder.save into memory, unless the resource is loaded.
REGISTER_OP("CTCDecoderLoad")
    .Input("handle: resource")
    .Input("filename: string")
    .SetShapeFn([](InferenceContext*) { return absl::OkStatus(); });

// The bytes of the file that was loaded.
REGISTER_OP("CTCDecoderSerialize")
    .Input("handle: resource")
    .Output("contents: string")
    .SetShapeFn(OneScalar);

// `lengths` is a list of at most one tensor. `hotwords` is one of at most two:
// [phrases] for all items, and then [batch, phrases] padded with empty strings.
// An `nbest` of 0 gives the best result, with no axis for it. The splits have a
// row for each element of `text`. `warning` is empty unless something is amiss.
#define REGISTER_DECODE_OP(name)                     \
  REGISTER_OP(name)                                  \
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
REGISTER_OP("CTCStreamsHandle")
    .Attr("max_streams: int")
    .Attr("stream_timeout: float")
    .Attr("flush_after: int >= 0 = 0")
    .Attr("shared_name: string = ''")
    .Output("handle: resource")
    .SetIsStateful()
    .SetShapeFn(OneScalar);

// Adds `chunk`, [time, classes], to a stream. `offset` is how many frames the
// stream has had, or -1 to leave that unchecked. `classes` is a list of at most
// one tensor, with which the chunk is a TopK. The rest are scalars.
REGISTER_OP("CTCDecoderFeed")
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
