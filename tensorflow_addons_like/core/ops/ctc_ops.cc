#include "tfal/tf_op.h"

namespace tfal {
namespace {

void BeamSearchShapes(tf::ShapeContext& c) {
  const int64_t batch = tf::Merge(c.input(0, 3)[1], c.input(1, 1)[0]);
  // No attribute can be read here, so `top_paths` comes from the outputs'
  // count.
  int outputs = 0;
  while (c.set_output(outputs, {tf::kUnknown})) ++outputs;
  const int top_paths = outputs / 3;
  for (int path = 0; path < top_paths; ++path) {
    c.set_output(path, {tf::kUnknown, 2});
    c.set_output(2 * top_paths + path, {2});
  }
  c.set_output(3 * top_paths, {batch, top_paths});
}

TFAL_REGISTER_OP("CTCBeamSearchDecoderWithParam")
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
