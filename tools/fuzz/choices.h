#ifndef TOOLS_FUZZ_CHOICES_H_
#define TOOLS_FUZZ_CHOICES_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace tfal::fuzz {

// Reads a fuzzer's input as a series of choices, a byte each. Past its end
// every choice is the first. The input must outlive it.
class Choices {
 public:
  explicit Choices(std::string_view input) : rest_(input) {}

  bool empty() const { return rest_.empty(); }

  // In [0, count), for a count up to 256.
  int Below(int count) {
    if (rest_.empty()) return 0;
    const uint8_t byte = rest_.front();
    rest_.remove_prefix(1);
    return byte % count;
  }
  // True for one byte value in `count`.
  bool OneIn(int count) { return Below(count) == count - 1; }

  template <typename T>
  T Pick(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

 private:
  std::string_view rest_;
};

// Seeds for a target that reads choices, for which any bytes will do.
inline std::vector<std::string> RandomSeeds(int count, int max_size) {
  std::mt19937 random(2);
  std::vector<std::string> seeds(count);
  for (std::string& seed : seeds) {
    seed.resize(max_size / 2 + random() % (max_size / 2));
    for (char& byte : seed) byte = static_cast<char>(random());
  }
  return seeds;
}

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_CHOICES_H_
