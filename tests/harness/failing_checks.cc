// Each test of suite Fails must fail, and each of suite Passes must pass.

#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "tools/testing/test.h"

using Error = std::runtime_error;

TEST(Fails, True) { EXPECT_TRUE(false); }
TEST(Fails, False) { EXPECT_FALSE(true); }
TEST(Fails, Eq) {
  EXPECT_EQ(std::vector<int>{1}, std::vector<int>{2}) << "why";
}
TEST(Fails, Ne) { EXPECT_NE(1, 1); }
TEST(Fails, Lt) { EXPECT_LT(1, 1); }
TEST(Fails, Le) { EXPECT_LE(2, 1); }
TEST(Fails, Gt) { EXPECT_GT(1, 1); }
TEST(Fails, Ge) { EXPECT_GE(1, 2); }
TEST(Fails, Near) { EXPECT_NEAR(1, 1.2, 0.1); }
TEST(Fails, NearNan) { EXPECT_NEAR(NAN, 1, 0.1); }
TEST(Fails, NoThrow) { EXPECT_THROW((void)0, Error); }
TEST(Fails, OtherThrow) { EXPECT_THROW(throw 1, Error); }
TEST(Fails, OtherMessage) { EXPECT_THROW_WITH(throw Error("a"), Error, "b"); }
TEST(Fails, Uncaught) { throw Error("a"); }
TEST(Fails, AssertLeaves) {
  ASSERT_EQ(1, 2);
  std::abort();
}

TEST(Passes, All) {
  ASSERT_LE(1, 1);
  EXPECT_NEAR(-INFINITY, -INFINITY, 0);
  EXPECT_THROW_WITH(throw Error("abc"), Error, "b");
}
