#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

REGISTER_OP("MyAdd")
    .Input("x: int32")
    .Input("y: int32")
    .Output("z: int32")
    .SetShapeFn(tensorflow::shape_inference::MergeBothInputsShapeFn)
    .Doc(R"doc(
Adds two tensors of one shape, and sets the first element of the sum to 0.

z: The sum, which wraps on overflow.
)doc");
