// The part of googletest's interface that our C++ tests use. No pinned package
// supplies googletest, and the build downloads nothing.
//
// TEST, EXPECT_* and ASSERT_* (TRUE, FALSE, EQ, NE, LT, LE, GT, GE, NEAR,
// THROW), EXPECT_THROW_WITH, ADD_FAILURE, FAIL, SCOPED_TRACE, testing::TempDir.
#ifndef TOOLS_TESTING_TEST_H_
#define TOOLS_TESTING_TEST_H_

#include <cmath>
#include <exception>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

namespace testing {

// A folder for the test's files, with a slash at the end.
std::string TempDir();

namespace internal {

// What went wrong, if anything did.
using Problem = std::optional<std::string>;

bool Register(const char* name, void (*body)());

// Collects what is streamed after a check that has failed.
class Message {
 public:
  template <typename T>
  Message& operator<<(const T& value) {
    text_ << value;
    return *this;
  }
  std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

// Assigning to it fails the running test. That binds looser than <<, and gives
// the void that ASSERT_* returns.
struct Failure {
  void operator=(const Message& message) const;

  const char* file;
  int line;
  std::string problem;
};

// Adds a line to this thread's failures for as long as it lives.
class Trace {
 public:
  explicit Trace(const Message& message);
  Trace(const Trace&) = delete;
  ~Trace();
};

template <typename T, typename = void>
constexpr bool kStreams = false;
template <typename T>
constexpr bool kStreams<T, std::void_t<decltype(std::declval<std::ostream&>()
                                                << std::declval<T>())>> = true;
template <typename T, typename = void>
constexpr bool kIterates = false;
template <typename T>
constexpr bool kIterates<T, std::void_t<decltype(std::declval<T>().begin())>> =
    true;

template <typename T>
std::string Show(const T& value) {
  std::ostringstream text;
  text.precision(std::is_same_v<T, float> ? 9 : 17);
  if constexpr (std::is_arithmetic_v<T>) {
    text << +value;
  } else if constexpr (kStreams<const T&>) {
    text << value;
  } else if constexpr (std::is_enum_v<T>) {
    text << static_cast<long long>(value);
  } else if constexpr (kIterates<const T&>) {
    text << "{ ";
    for (const auto& element : value) text << Show(element) << ' ';
    text << '}';
  } else {
    text << "(unprintable)";
  }
  return text.str();
}

inline Problem Check(bool holds, const char* claim) {
  return holds ? Problem() : std::string("expected ") + claim;
}

template <typename Relation, typename A, typename B>
Problem Compare(Relation holds, const A& a, const B& b, const char* claim) {
  if (holds(a, b)) return std::nullopt;
  return std::string("expected ") + claim + ", got " + Show(a) + " and " +
         Show(b);
}

inline Problem Near(double a, double b, double tolerance, const char* claim) {
  return Compare(
      [=](double x, double y) {
        return x == y || std::abs(x - y) <= tolerance;
      },
      a, b, claim);
}

template <typename Error>
Problem Throws(const std::function<void()>& statement, std::string_view part) {
  try {
    statement();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(part) != part.npos) return {};
    return "expected \"" + std::string(part) + "\" in: " + error.what();
  } catch (...) {
    return "it threw another type";
  }
  return "nothing was thrown";
}

}  // namespace internal
}  // namespace testing

#define TEST(suite, name)                                                     \
  static void suite##_##name##_Test();                                        \
  static const bool suite##_##name##_registered =                             \
      ::testing::internal::Register(#suite "." #name, suite##_##name##_Test); \
  static void suite##_##name##_Test()

#define TFAL_FAIL_(problem)                                   \
  ::testing::internal::Failure{__FILE__, __LINE__, problem} = \
      ::testing::internal::Message()
// A loop, unlike an `if`, cannot capture the caller's `else`.
#define TFAL_CHECK_(leave, ...)                                            \
  for (auto tfal_problem = ::testing::internal::__VA_ARGS__; tfal_problem; \
       tfal_problem.reset())                                               \
  leave TFAL_FAIL_(*tfal_problem)
#define TFAL_COMPARE_(leave, relation, a, b, claim) \
  TFAL_CHECK_(leave, Compare(std::relation<>(), a, b, claim))
#define TFAL_JOIN_(a, b) a##b
#define TFAL_NAME_(a, b) TFAL_JOIN_(a, b)

#define ADD_FAILURE() TFAL_FAIL_("failed")
#define FAIL() return ADD_FAILURE()
#define SCOPED_TRACE(message)                  \
  const ::testing::internal::Trace TFAL_NAME_( \
      tfal_trace_, __LINE__)(::testing::internal::Message() << (message))

#define EXPECT_TRUE(...) TFAL_CHECK_(, Check(bool(__VA_ARGS__), #__VA_ARGS__))
#define EXPECT_FALSE(...) \
  TFAL_CHECK_(, Check(!(__VA_ARGS__), "not " #__VA_ARGS__))
#define EXPECT_EQ(a, b) TFAL_COMPARE_(, equal_to, a, b, #a " == " #b)
#define EXPECT_NE(a, b) TFAL_COMPARE_(, not_equal_to, a, b, #a " != " #b)
#define EXPECT_LT(a, b) TFAL_COMPARE_(, less, a, b, #a " < " #b)
#define EXPECT_LE(a, b) TFAL_COMPARE_(, less_equal, a, b, #a " <= " #b)
#define EXPECT_GT(a, b) TFAL_COMPARE_(, greater, a, b, #a " > " #b)
#define EXPECT_GE(a, b) TFAL_COMPARE_(, greater_equal, a, b, #a " >= " #b)
#define EXPECT_NEAR(a, b, tolerance) \
  TFAL_CHECK_(, Near(a, b, tolerance, #a " near " #b))
#define EXPECT_THROW(statement, Error) \
  TFAL_CHECK_(, Throws<Error>([&] { statement; }, ""))

#define ASSERT_TRUE(...) \
  TFAL_CHECK_(return, Check(bool(__VA_ARGS__), #__VA_ARGS__))
#define ASSERT_FALSE(...) \
  TFAL_CHECK_(return, Check(!(__VA_ARGS__), "not " #__VA_ARGS__))
#define ASSERT_EQ(a, b) TFAL_COMPARE_(return, equal_to, a, b, #a " == " #b)
#define ASSERT_NE(a, b) TFAL_COMPARE_(return, not_equal_to, a, b, #a " != " #b)
#define ASSERT_LT(a, b) TFAL_COMPARE_(return, less, a, b, #a " < " #b)
#define ASSERT_LE(a, b) TFAL_COMPARE_(return, less_equal, a, b, #a " <= " #b)
#define ASSERT_GT(a, b) TFAL_COMPARE_(return, greater, a, b, #a " > " #b)
#define ASSERT_GE(a, b) TFAL_COMPARE_(return, greater_equal, a, b, #a " >= " #b)
#define ASSERT_NEAR(a, b, tolerance) \
  TFAL_CHECK_(return, Near(a, b, tolerance, #a " near " #b))
#define ASSERT_THROW(statement, Error) \
  TFAL_CHECK_(return, Throws<Error>([&] { statement; }, ""))

// Not in googletest: the error's message must also contain `part`.
#define EXPECT_THROW_WITH(statement, Error, part) \
  TFAL_CHECK_(, Throws<Error>([&] { statement; }, part))

#endif  // TOOLS_TESTING_TEST_H_
