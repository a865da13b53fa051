#include <cstdlib>
#include <string>

#include "gtest/gtest.h"

int main(int argc, char** argv) {
  // As for pytest, a plain --test_filter picks the names that contain it.
  const std::string filter = GTEST_FLAG_GET(filter);
  if (filter.find_first_of("*?:-") == filter.npos) {
    GTEST_FLAG_SET(filter, "*" + filter + "*");
  }
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  const bool ran = testing::UnitTest::GetInstance()->test_to_run_count() > 0;
  return ran ? status : EXIT_FAILURE;
}
