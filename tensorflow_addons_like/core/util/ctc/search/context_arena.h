#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CONTEXT_ARENA_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CONTEXT_ARENA_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {

// A context's offset in its arena, in bytes.
using ContextId = uint32_t;

// The contexts of a beam and its candidates. A context never changes, so an
// entry keeps the same one from frame to frame. Adding invalidates references.
class ContextArena {
 public:
  // Leaves only the empty text's context, and returns it.
  ContextId Reset(const Scorer& scorer) {
    stride_ = scorer.traits().context_size;
    end_ = 0;
    const ContextId start = Append(1);
    scorer.Start(bytes_.data());
    return start;
  }

  const Context& operator[](ContextId id) const {
    return *reinterpret_cast<const Context*>(bytes_.data() + id);
  }
  uint32_t stride() const { return stride_; }
  bool HoldsMoreThan(size_t count) const { return end_ > count * stride_; }
  bool Holds(ContextId id) const { return id < end_ && id % stride_ == 0; }

  // Returns the first child. The others follow, each stride() further on.
  ContextId Extend(const Scorer& scorer, Move move, const ContextId* parents,
                   uint32_t count) {
    const ContextId first = Append(count);
    scorer.Extend(move, bytes_.data(), parents, count, bytes_.data() + first);
    return first;
  }

  // Returns a copy in which the word is over.
  ContextId EndWord(const Scorer& scorer, ContextId parent) {
    const ContextId copy = Append(1);
    std::memcpy(&bytes_[copy], &bytes_[parent], stride_);
    scorer.EndWord(*reinterpret_cast<Context*>(&bytes_[copy]));
    return copy;
  }

  void DropLast() { end_ -= stride_; }

  // Frees all contexts but those that `for_each_live(keep)` passes to `keep`,
  // at most `most` of them, which are renamed in place.
  template <typename ForEachLive>
  void Compact(size_t most, ForEachLive for_each_live) {
    spare_.resize(std::max(bytes_.size(), most * stride_));
    end_ = 0;
    for_each_live([this](ContextId& id) {
      std::memcpy(&spare_[end_], &bytes_[id], stride_);
      id = end_;
      end_ += stride_;
    });
    bytes_.swap(spare_);
  }

  // Lets `scorer` drop what only other contexts than this arena's need.
  void ForgetOthers(const Scorer& scorer) const {
    scorer.ForgetAllBut(bytes_.data(), end_);
  }

 private:
  ContextId Append(uint32_t count) {
    const size_t end = end_ + size_t{count} * stride_;
    if (end > bytes_.size()) {
      if (end >= size_t{1} << 31) throw std::bad_alloc();
      bytes_.resize(2 * end);
    }
    const ContextId first = end_;
    end_ = end;
    return first;
  }

  std::vector<std::byte> bytes_;
  std::vector<std::byte> spare_;
  uint32_t stride_ = 0;
  uint32_t end_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_CONTEXT_ARENA_H_
