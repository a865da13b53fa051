// What the C++ programs here share: finding a file, and reporting a failure.
#ifndef EXAMPLES_TORCHSCRIPT_PROGRAM_H_
#define EXAMPLES_TORCHSCRIPT_PROGRAM_H_

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>

#include "c10/util/Exception.h"

// `bazel run` starts a program in Bazel's tree, not in the user's folder.
inline std::filesystem::path FromUserFolder(const char* path) {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return std::filesystem::path(folder ? folder : "") / path;
}

// Calls `body`, which runs the module in `file`, and returns the exit status.
template <typename Body>
int RunAndReport(const char* program, const char* file, Body body) {
  const auto fail = [&](const char* cause) {
    std::cerr << program << ": cannot run " << file << ": " << cause << "\n";
    return EXIT_FAILURE;
  };
  try {
    body();
    return EXIT_SUCCESS;
  } catch (const c10::Error& error) {
    return fail(error.what_without_backtrace());
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

#endif  // EXAMPLES_TORCHSCRIPT_PROGRAM_H_
