#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LOG_ADD_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LOG_ADD_H_

#include <algorithm>
#include <array>
#include <cmath>

namespace tfal {

// log(exp(a) + exp(b)) to 1e-7, from a table of cubics. It lets the decoder
// keep logs, which never underflow, at little more than the cost of
// probabilities.
class LogAdder {
 public:
  static const LogAdder& Get() {
    static const LogAdder adder;
    return adder;
  }

  double operator()(double a, double b) const {
    // Two -inf differ by NaN, for which std::min gives its first argument.
    const double steps = std::min(double{kSteps}, std::abs(a - b) * kPerUnit);
    const int step = static_cast<int>(steps);
    const float t = static_cast<float>(steps - step);
    const std::array<float, 4>& c = cubics_[step];
    return std::max(a, b) + ((c[0] + c[1] * t) + (c[2] + c[3] * t) * (t * t));
  }

 private:
  static constexpr int kPerUnit = 16;
  static constexpr int kSteps = 20 * kPerUnit;

  // Each cubic has the value and slope of log(1 + exp(-x)) at both its ends.
  LogAdder() {
    const auto value = [](double step) {
      return std::log1p(std::exp(-step / kPerUnit));
    };
    const auto slope = [](double step) {
      return -1 / (1 + std::exp(step / kPerUnit)) / kPerUnit;
    };
    for (int i = 0; i < kSteps; ++i) {
      const double rise = value(i + 1) - value(i);
      cubics_[i] = {static_cast<float>(value(i)), static_cast<float>(slope(i)),
                    static_cast<float>(3 * rise - 2 * slope(i) - slope(i + 1)),
                    static_cast<float>(slope(i) + slope(i + 1) - 2 * rise)};
    }
  }

  alignas(16) std::array<std::array<float, 4>, kSteps + 1> cubics_ = {};
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_LOG_ADD_H_
