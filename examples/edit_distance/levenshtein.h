// The part of the op that knows no framework.
#ifndef LEVENSHTEIN_LEVENSHTEIN_H_
#define LEVENSHTEIN_LEVENSHTEIN_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace levenshtein {

// Rows of `width` tokens, of which the first `lengths[row]` count.
struct Batch {
  const int64_t* tokens;
  const int64_t* lengths;
  int64_t width;

  int64_t Length(int64_t row) const {
    if (lengths[row] >= 0 && lengths[row] <= width) return lengths[row];
    throw std::invalid_argument("row " + std::to_string(row) + " has length " +
                                std::to_string(lengths[row]) +
                                ", which is not in [0, " +
                                std::to_string(width) + "]");
  }
};

inline int64_t Distance(const Batch& first, const Batch& second, int64_t row) {
  const int64_t* a = first.tokens + row * first.width;
  const int64_t* b = second.tokens + row * second.width;
  const int64_t a_size = first.Length(row), b_size = second.Length(row);
  // costs[j] turns the first i tokens of a into the first j of b.
  std::vector<int64_t> costs(b_size + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (int64_t i = 0; i < a_size; ++i) {
    int64_t diagonal = costs[0]++;
    for (int64_t j = 0; j < b_size; ++j) {
      const int64_t replaced = diagonal + (a[i] != b[j]);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min({replaced, diagonal + 1, costs[j] + 1});
    }
  }
  return costs.back();
}

}  // namespace levenshtein

#endif  // LEVENSHTEIN_LEVENSHTEIN_H_
