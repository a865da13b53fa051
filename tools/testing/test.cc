#include "tools/testing/test.h"

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <utility>
#include <vector>

namespace testing {

std::string TempDir() {
  const char* folder = std::getenv("TEST_TMPDIR");
  return std::string(folder ? folder : "/tmp") + "/";
}

namespace internal {
namespace {

// A check in a loop may fail millions of times.
constexpr int kMaxFailuresShown = 20;

std::atomic<int> failures_in_test;
thread_local std::vector<std::string> traces;

std::vector<std::pair<std::string, void (*)()>>& Tests() {
  static std::vector<std::pair<std::string, void (*)()>> tests;
  return tests;
}

bool Passes(void (*body)()) {
  failures_in_test = 0;
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "uncaught exception: " << error.what();
  }
  return failures_in_test == 0;
}

// Runs the tests whose names contain Bazel's --test_filter.
int RunTests() {
  const char* filter = std::getenv("TESTBRIDGE_TEST_ONLY");
  int ran = 0, failed = 0;
  std::string cases;
  for (const auto& [name, body] : Tests()) {
    if (filter && name.find(filter) == name.npos) continue;
    std::cerr << "[ RUN    ] " << name << "\n";
    const bool passed = Passes(body);
    if (!passed) std::cerr << "[ FAILED ] " << name << "\n";
    ++ran;
    failed += !passed;
    cases += "<testcase name=\"" + name + "\">" + (passed ? "" : "<failure/>") +
             "</testcase>\n";
  }
  if (const char* report = std::getenv("XML_OUTPUT_FILE")) {
    std::ofstream(report) << "<testsuites><testsuite>\n"
                          << cases << "</testsuite></testsuites>\n";
  }
  std::cerr << ran - failed << " passed, " << failed << " failed\n";
  return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

bool Register(const char* name, void (*body)()) {
  Tests().emplace_back(name, body);
  return true;
}

void Failure::operator=(const Message& message) const {
  if (++failures_in_test > kMaxFailuresShown) return;
  Message report;
  report << file << ":" << line << ": " << problem << " " << message.text();
  for (const std::string& trace : traces) report << "\n  in " << trace;
  std::cerr << report.text() + "\n";
}

Trace::Trace(const Message& message) { traces.push_back(message.text()); }
Trace::~Trace() { traces.pop_back(); }

}  // namespace internal
}  // namespace testing

int main() { return testing::internal::RunTests(); }
