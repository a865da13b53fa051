// Frees the dead among records that each name an earlier one as `previous`.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_SWEEP_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_SWEEP_H_

#include <cstdint>
#include <utility>
#include <vector>

namespace tfal::ctc {

// Keeps the records from `first` on whose entry in `names` is 1, and puts each
// one's new name there. `names[0]` is that of `first`, and the dead have 0.
// Returns a function that renames a reference from elsewhere.
template <typename Records>
auto Sweep(Records& records, int32_t first, std::vector<int32_t>& names) {
  const auto rename = [first, &names](int32_t& id) {
    if (id >= first) id = names[id - first];
  };
  int32_t kept = first;
  for (int32_t id = first, end = records.size(); id < end; ++id) {
    rename(records[id].previous);
    records[kept] = records[id];
    kept += std::exchange(names[id - first], kept);
  }
  records.resize(kept);
  return rename;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_SWEEP_H_
