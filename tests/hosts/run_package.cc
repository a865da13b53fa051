// Runs an AOTInductor package that holds the decoder, with no Python, and
// prints the texts of its first output:
//
//   run_package LIBRARY PACKAGE EMISSIONS [LOADS]
//
// EMISSIONS is a tensor from torch.save. The package is loaded, run twice and
// dropped LOADS times.

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "ATen/core/Tensor.h"
#include "torch/csrc/inductor/aoti_package/model_package_loader.h"
#include "torch/csrc/jit/serialization/pickle.h"

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  if (dlopen(argv[1], RTLD_NOW) == nullptr) {
    std::cerr << dlerror() << "\n";
    return 1;
  }
  std::ifstream file(argv[3], std::ios::binary);
  const std::vector<char> saved(std::istreambuf_iterator<char>(file), {});
  const at::Tensor emissions = torch::jit::pickle_load(saved).toTensor();
  for (int loads = argc > 4 ? std::stoi(argv[4]) : 1; loads > 0; --loads) {
    torch::inductor::AOTIModelPackageLoader package(argv[2]);
    package.run({emissions});
    const at::Tensor text = package.run({emissions})[0];
    for (int64_t item = 0; item < text.size(0); ++item) {
      const auto* row = static_cast<const char*>(text[item].const_data_ptr());
      std::cout << std::string(row, std::find(row, row + text.size(1), '\xff'))
                << "\n";
    }
  }
}
