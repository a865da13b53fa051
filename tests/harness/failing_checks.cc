// Each test of suite Fails must fail, and each of suite Passes must pass.

#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "tools/testing/test.h"

using Error = std::runtime_error;

TEST(Fails, True) { EXPECT_TRUE(std::vector{1, 2}.empty()) << "why"; }
TEST(Fails, False) { EXPECT_FALSE(true); }
TEST(Fails, NoThrow) { EXPECT_THROW_WITH((void)0, Error, ""); }
TEST(Fails, OtherThrow) { EXPECT_THROW_WITH(throw 1, Error, ""); }
TEST(Fails, OtherMessage) { EXPECT_THROW_WITH(throw Error("a"), Error, "b"); }
TEST(Fails, AssertLeaves) {
  ASSERT_TRUE(false);
  std::abort();
}

TEST(Passes, All) {
  ASSERT_FALSE(std::vector{1, 2}.empty());
  EXPECT_NEAR(-INFINITY, -INFINITY, 0);
  EXPECT_THROW_WITH(throw Error("abc"), Error, "b");
}
