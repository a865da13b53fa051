// Loads a scripted module and prints forward(TEXT). No Python is involved: the
// module's custom class is linked into this program.

#include <iostream>
#include <string>

#include "examples/torchscript/program.h"
#include "torch/csrc/jit/serialization/import.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: run_module FILE TEXT\n";
    return 2;
  }
  return RunAndReport("run_module", argv[1], [&] {
    torch::jit::Module module = torch::jit::load(FromUserFolder(argv[1]));
    std::cout << module.forward({std::string(argv[2])}).toStringRef() << "\n";
  });
}
