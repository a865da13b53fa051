#include <cmath>
#include <stdexcept>
#include <string>

#include "tfal/tf_op.h"

namespace {

namespace tf = tfal::tf;

// A process has one registry of ops. The prefix keeps this one apart from
// TensorFlow's own. Saved models refer to it by this name.
TFAL_REGISTER_OP("Custom>%{Name}")
    .Input("x: float")
    .Attr("factor: float = 2.0")
    .Output("y: float")
    .SetShapeFn([](tf::ShapeContext& context) {
      if (const auto shape = context.input(0)) context.set_output(0, *shape);
    });

// Multiplies each element by `factor`. Compute may run in several threads at
// once.
class %{Name}Kernel {
 public:
  // An attribute is fixed when the op is made, so it is read and checked once.
  explicit %{Name}Kernel(tf::Construction& node)
      : factor_(node.attr<float>("factor")) {
    if (!std::isfinite(factor_)) {
      throw std::invalid_argument("factor is " + std::to_string(factor_) +
                                  ", but must be finite");
    }
  }

  void Compute(tf::Context& context) const {
    const tf::Tensor x = context.input(0);
    const auto input = x.flat<float>();
    const auto output = context.allocate_output(0, x.shape()).flat<float>();
    for (int64_t i = 0; i < input.size(); ++i) {
      if (std::isnan(input[i])) {
        // Python raises tf.errors.InvalidArgumentError.
        throw std::invalid_argument("element " + std::to_string(i) +
                                    " of x is NaN");
      }
      output[i] = factor_ * input[i];
    }
  }

 private:
  const float factor_;
};

TFAL_REGISTER_KERNEL("Custom>%{Name}", %{Name}Kernel);

}  // namespace
