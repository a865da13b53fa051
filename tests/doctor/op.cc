// A correct op, which BUILD compiles and links in wrong ways.

#include "tensorflow/core/framework/op.h"

REGISTER_OP("Patient").Input("x: int32").SetShapeFn([](auto*) {
  return absl::InvalidArgumentError("no shape");
});
