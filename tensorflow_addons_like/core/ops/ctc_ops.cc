#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace tfal {
namespace {

using ::tensorflow::shape_inference::DimensionHandle;
using ::tensorflow::shape_inference::InferenceContext;
using ::tensorflow::shape_inference::ShapeHandle;

absl::Status BeamSearchShapes(InferenceContext* c) {
  ShapeHandle inputs, lengths;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 3, &inputs));
  TF_RETURN_IF_ERROR(c->WithRank(c->input(1), 1, &lengths));
  DimensionHandle batch;
  TF_RETURN_IF_ERROR(c->Merge(c->Dim(inputs, 1), c->Dim(lengths, 0), &batch));
  int32_t top_paths;
  TF_RETURN_IF_ERROR(c->GetAttr("top_paths", &top_paths));
  for (int path = 0; path < top_paths; ++path) {
    const DimensionHandle labels = c->UnknownDim();
    c->set_output(path, c->Matrix(labels, 2));
    c->set_output(top_paths + path, c->Vector(labels));
    c->set_output(2 * top_paths + path, c->Vector(2));
  }
  c->set_output(3 * top_paths, c->Matrix(batch, top_paths));
  return absl::OkStatus();
}

REGISTER_OP("CTCBeamSearchDecoderWithParam")
    .Input("inputs: T")
    .Input("sequence_length: int32")
    .Attr("beam_width: int >= 1")
    .Attr("top_paths: int >= 1")
    .Attr("merge_repeated: bool = true")
    .Attr("label_selection_size: int >= 0 = 0")
    .Attr("label_selection_margin: float = -1")
    .Attr("blank_index: int = -1")
    .Attr("T: {float, half, bfloat16, double} = DT_FLOAT")
    .Output("decoded_indices: top_paths * int64")
    .Output("decoded_values: top_paths * int64")
    .Output("decoded_shape: top_paths * int64")
    .Output("log_probability: float")
    .SetShapeFn(BeamSearchShapes);

}  // namespace
}  // namespace tfal
