#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace {

// A process has one registry of ops. The prefix keeps this one apart from
// TensorFlow's own. Saved models refer to it by this name.
REGISTER_OP("Custom>%{Name}")
    .Input("x: float")
    .Output("y: float")
    .SetShapeFn(tensorflow::shape_inference::UnchangedShape);

// Doubles each element. Compute may run in several threads at once.
class %{Name}Kernel : public tensorflow::OpKernel {
 public:
  using tensorflow::OpKernel::OpKernel;

  void Compute(tensorflow::OpKernelContext* context) override {
    const tensorflow::Tensor& x = context->input(0);
    tensorflow::Tensor* y = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &y));
    const auto input = x.flat<float>();
    auto output = y->flat<float>();
    for (int64_t i = 0; i < input.size(); ++i) output(i) = 2 * input(i);
  }
};

REGISTER_KERNEL_BUILDER(Name("Custom>%{Name}").Device(tensorflow::DEVICE_CPU),
                        %{Name}Kernel);

}  // namespace
