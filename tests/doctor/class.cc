// A correct class, which BUILD compiles and links in wrong ways.

#include "torch/custom_class.h"
#include "torch/library.h"

struct Patient : torch::CustomClassHolder {};

TORCH_LIBRARY(clinic, library) {
  library.class_<Patient>("Patient").def(torch::init<>());
}
