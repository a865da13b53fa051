#include <cmath>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace {

// A process has one registry of ops. The prefix keeps this one apart from
// TensorFlow's own. Saved models refer to it by this name.
REGISTER_OP("Custom>%{Name}")
    .Input("x: float")
    .Attr("factor: float = 2.0")
    .Output("y: float")
    .SetShapeFn(tensorflow::shape_inference::UnchangedShape);

// Multiplies each element by `factor`. Compute may run in several threads at
// once.
class %{Name}Kernel : public tensorflow::OpKernel {
 public:
  // An attribute is fixed when the op is made, so it is read and checked once.
  explicit %{Name}Kernel(tensorflow::OpKernelConstruction* context)
      : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("factor", &factor_));
    OP_REQUIRES(context, std::isfinite(factor_),
                absl::InvalidArgumentError(absl::StrCat(
                    "factor is ", factor_, ", but must be finite")));
  }

  void Compute(tensorflow::OpKernelContext* context) override {
    const tensorflow::Tensor& x = context->input(0);
    tensorflow::Tensor* y = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &y));
    const auto input = x.flat<float>();
    auto output = y->flat<float>();
    for (int64_t i = 0; i < input.size(); ++i) {
      // This returns, and Python raises tf.errors.InvalidArgumentError.
      OP_REQUIRES(context, !std::isnan(input(i)),
                  absl::InvalidArgumentError(
                      absl::StrCat("element ", i, " of x is NaN")));
      output(i) = factor_ * input(i);
    }
  }

 private:
  float factor_;
};

REGISTER_KERNEL_BUILDER(Name("Custom>%{Name}").Device(tensorflow::DEVICE_CPU),
                        %{Name}Kernel);

}  // namespace
