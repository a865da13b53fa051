// Loads a scripted module and prints forward(TEXT). No Python is involved: the
// module's custom class is linked into this program.

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

#include "torch/csrc/jit/serialization/import.h"

namespace {

// `bazel run` starts a program in Bazel's tree, not in the user's folder.
std::filesystem::path FromUserFolder(const char* path) {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return std::filesystem::path(folder ? folder : "") / path;
}

int Fail(const char* file, const char* cause) {
  std::cerr << "run_module: cannot run " << file << ": " << cause << "\n";
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: run_module FILE TEXT\n";
    return 2;
  }
  try {
    torch::jit::Module module = torch::jit::load(FromUserFolder(argv[1]));
    std::cout << module.forward({std::string(argv[2])}).toStringRef() << "\n";
    return EXIT_SUCCESS;
  } catch (const c10::Error& error) {
    return Fail(argv[1], error.what_without_backtrace());
  } catch (const std::exception& error) {
    return Fail(argv[1], error.what());
  }
}
