// A search's comparisons are close to coin tosses, and a mispredicted branch
// costs more than doing both sides. GCC turns `?:` and `if` into branches at
// will, but not these.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BRANCH_FREE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BRANCH_FREE_H_

#include <cstdint>

namespace tfal {

// `condition ? if_true : if_false`, as a load from a table of both.
template <typename T>
[[gnu::always_inline]] inline T Choose(bool condition, T if_true, T if_false) {
  const T both[] = {if_false, if_true};
  return both[condition];
}

// Appends `value` if `keep`. It is always written, and only `size` waits on the
// test, so `list` needs room for one more either way.
template <typename T>
[[gnu::always_inline]] inline void AppendIf(bool keep, const T& value, T* list,
                                            uint32_t& size) {
  list[size] = value;
  size += keep;
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BRANCH_FREE_H_
