// googletest, and EXPECT_THROW_WITH.
#ifndef TOOLS_TESTING_TEST_H_
#define TOOLS_TESTING_TEST_H_

#include <cmath>
#include <functional>
#include <string_view>

#include "gtest/gtest.h"  // IWYU pragma: export

// A condition may hold commas, as in EXPECT_TRUE(v == std::vector{1, 2}).
#undef EXPECT_TRUE
#undef EXPECT_FALSE
#undef ASSERT_TRUE
#undef ASSERT_FALSE
#define EXPECT_TRUE(...) GTEST_EXPECT_TRUE((__VA_ARGS__))
#define EXPECT_FALSE(...) GTEST_EXPECT_FALSE((__VA_ARGS__))
#define ASSERT_TRUE(...) GTEST_ASSERT_TRUE((__VA_ARGS__))
#define ASSERT_FALSE(...) GTEST_ASSERT_FALSE((__VA_ARGS__))

namespace tfal_testing {

template <typename Error>
testing::AssertionResult ThrowsWith(const std::function<void()>& statement,
                                    std::string_view part) {
  try {
    statement();
  } catch (const Error& error) {
    return testing::AssertionResult(std::string_view(error.what()).find(part) !=
                                    part.npos)
           << "expected \"" << part << "\" in: " << error.what();
  } catch (...) {
    return testing::AssertionFailure() << "it threw another type";
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tfal_testing

// As EXPECT_THROW, and the error's message must contain `part`.
#define EXPECT_THROW_WITH(statement, Error, part) \
  EXPECT_TRUE(::tfal_testing::ThrowsWith<Error>([&] { statement; }, part))

#endif  // TOOLS_TESTING_TEST_H_
