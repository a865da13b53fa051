// libFuzzer's entry points.
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tools/fuzz/target.h"

// Writes the target's seeds into the folder that TFAL_FUZZ_SEEDS names.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* const folder = std::getenv("TFAL_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  int number = 0;
  for (const std::string& seed : tfal::fuzz::Seeds()) {
    std::ofstream(tfal::Concat(folder, "/seed-", number++)) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfal::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
