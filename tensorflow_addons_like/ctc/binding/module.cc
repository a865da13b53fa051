#include "tensorflow_addons_like/core/util/simd/kernels.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

NB_MODULE(_native, module) {
  // Objects that daemon threads or tracebacks hold at exit are no leaks.
  nanobind::set_leak_warnings(false);
  module.def("instruction_set",
             [] { return tfal::ctc::simd::ActiveKernels().name; });
  tfal::python::BindErrors(module);
  tfal::python::BindFiles(module);
  tfal::python::BindLanguageModel(module);
  tfal::python::BindConstraints(module);
  tfal::python::BindDecoder(module);
  tfal::python::BindResults(module);
  tfal::python::BindText(module);
  tfal::python::BindAlignment(module);
  tfal::python::BindLattice(module);
  tfal::python::BindDirection(module);
}
