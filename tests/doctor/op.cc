// A correct op, which BUILD compiles and links in wrong ways.

#include "tensorflow/core/framework/op.h"

#ifndef OP_NAME
#define OP_NAME "Patient"
#endif

REGISTER_OP(OP_NAME).Input("x: int32").SetShapeFn([](auto*) {
  return absl::InvalidArgumentError("no shape");
});
