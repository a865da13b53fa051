// A short, repeatable run of a fuzz target that needs no libFuzzer.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "tools/fuzz/target.h"
#include "tools/testing/test.h"

namespace tfal::fuzz {
namespace {

// Each test's BUILD rule sets these.
std::string Setting(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error(Concat(name, " is not set"));
  return value;
}

void Mutate(std::string& input, std::mt19937& random) {
  const size_t at = random() % (input.size() + 1);
  const size_t from = random() % (input.size() + 1);
  const size_t size = 1 + random() % 16;
  switch (random() % 8) {
    case 0:
      input.erase(at, size);
      break;
    case 1:
      input.insert(at, input.substr(from, size));
      break;
    case 2:
      input.replace(at, 1, input.substr(from, 1));
      break;
    case 3:
    case 4:
      input.replace(at, 1, 1, static_cast<char>(random()));
      break;
    default:
      if (at < input.size()) input[at] ^= 1 << random() % 8;
  }
}

TEST(Fuzz, SeedsAndTheirMutants) {
  const std::vector<std::string> seeds = Seeds();
  const size_t runs = std::stoi(Setting("TFAL_FUZZ_RUNS"));
  std::mt19937 random(1);
  size_t accepted = 0;
  for (size_t run = 0; run < runs; ++run) {
    std::string input = seeds[run % seeds.size()];
    if (run >= seeds.size()) {
      for (int i = random() % 3; i >= 0; --i) Mutate(input, random);
    }
    try {
      accepted += fuzz::Run(input);
    } catch (const std::exception& error) {
      const std::string path = testing::TempDir() + "failing-input";
      std::ofstream(path) << input;
      FAIL() << error.what() << "\n  on the input in " << path;
    }
  }
  // A target that refuses everything tests next to nothing.
  EXPECT_GT(accepted, runs / 20);
}

// Inputs on which libFuzzer once found a fault.
TEST(Fuzz, PastFindings) {
  std::error_code no_findings;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(
           Setting("TFAL_FUZZ_FINDINGS"), no_findings)) {
    std::ifstream file(path);
    ASSERT_TRUE(file.is_open()) << path;
    try {
      fuzz::Run(std::string(std::istreambuf_iterator<char>(file), {}));
    } catch (const std::exception& error) {
      ADD_FAILURE() << path << ": " << error.what();
    }
  }
}

}  // namespace
}  // namespace tfal::fuzz
