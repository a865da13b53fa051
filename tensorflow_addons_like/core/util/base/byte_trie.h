#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

// A fixed set of byte strings as a double array: a step to a child reads one
// cell, which also holds the child's `Payload`. Copies share the cells.
template <typename Payload>
class ByteTrie {
 public:
  using Node = uint32_t;
  static constexpr Node kRoot = 0;
  // Stands for every string that begins no key. It has the default payload.
  static constexpr Node kNowhere = 1;

  // `keys` are sorted and distinct. Returns the node at which each one ends.
  std::vector<Node> Build(const std::vector<std::string_view>& keys) {
    struct Range {
      Node node;
      size_t begin, end, depth;
    };
    draft_.assign(2, Cell{0, kNoParent});
    first_free_ = 2;
    std::vector<Node> ends(keys.size());
    std::vector<Range> pending = {{kRoot, 0, keys.size(), 0}};
    std::vector<uint8_t> bytes;
    // Depth first, so that the cells of one word lie close together.
    while (!pending.empty()) {
      auto [node, begin, end, depth] = pending.back();
      pending.pop_back();
      if (begin < end && keys[begin].size() == depth) ends[begin++] = node;
      bytes.clear();
      for (size_t next = begin; begin < end; begin = next) {
        const char byte = keys[begin][depth];
        while (next < end && keys[next][depth] == byte) ++next;
        bytes.push_back(byte);
        pending.push_back({bytes.back(), begin, next, depth + 1});
      }
      if (bytes.empty()) continue;
      const Node base = draft_[node].base = FindRoom(bytes);
      for (auto child = pending.end() - bytes.size(); child < pending.end();
           ++child) {
        draft_[child->node += base].parent = node;
      }
    }
    draft_.emplace_back();
    // A copy, which has no room to spare and lies in large pages.
    const std::vector<Cell> done = std::move(draft_);
    Use(Bytes::Copy({reinterpret_cast<const char*>(done.data()),
                     done.size() * sizeof(Cell)}));
    return ends;
  }

  // The cells as they lie in memory.
  const Bytes& memory() const { return memory_; }
  // Searches `memory` in place, which may be read-only. Whatever it holds, no
  // step to a child leaves it. Returns false if it has no trie's size or roots,
  // or a payload is not valid.
  template <typename IsValid>
  bool Open(const Bytes& memory, IsValid is_valid) {
    const size_t count = memory.size() / sizeof(Cell);
    if (memory.size() % sizeof(Cell) != 0 || count < 3 || count > kNoParent) {
      return false;
    }
    const bool is_aligned =
        reinterpret_cast<uintptr_t>(memory.data()) % alignof(Cell) == 0;
    Use(is_aligned ? memory : Bytes::Copy(memory.view()));
    bool valid = Parent(kRoot) == kNoParent && Parent(kNowhere) == kNoParent;
    for (size_t i = 0; i < count; ++i) valid &= is_valid(cells_[i].payload);
    return valid;
  }

  // kRoot if there is no such child.
  Node Child(Node node, char byte) const {
    const Node child = ChildCell(node, byte);
    return cells_[child].parent == node ? child : kRoot;
  }
  // kNowhere if there is no such child. It takes no branch.
  Node Follow(Node node, char byte) const {
    const Node child = ChildCell(node, byte);
    const Node mask = -Node{cells_[child].parent == node};
    return (child & mask) | (kNowhere & ~mask);
  }
  [[gnu::always_inline]] void PrefetchChild(Node node, char byte) const {
    __builtin_prefetch(&cells_[ChildCell(node, byte)]);
  }
  Node Parent(Node node) const { return cells_[node].parent; }

  size_t bytes() const { return memory_.size(); }

  Payload& operator[](Node node) { return cells_[node].payload; }
  const Payload& operator[](Node node) const { return cells_[node].payload; }

 private:
  static constexpr Node kFree = ~Node{0};
  static constexpr Node kNoParent = kFree - 1;
  // Holes further than this from the end are given up.
  static constexpr size_t kSearchWindow = 256;

  struct Cell {
    Node base = 0;  // A child is at base + byte, modulo 2^32.
    Node parent = kFree;
    Payload payload = {};
  };

  void Use(Bytes memory) {
    memory_ = std::move(memory);
    cells_ = reinterpret_cast<Cell*>(const_cast<char*>(memory_.data()));
    last_ = static_cast<Node>(memory_.size() / sizeof(Cell) - 1);
  }
  Node ChildCell(Node node, char byte) const {
    return std::min<Node>(cells_[node].base + static_cast<uint8_t>(byte),
                          last_);
  }
  bool IsFree(size_t cell) const {
    return cell >= draft_.size() || draft_[cell].parent == kFree;
  }

  // Returns a base at which every one of `bytes`, ascending, has a free cell.
  Node FindRoom(const std::vector<uint8_t>& bytes) {
    while (!IsFree(first_free_) ||
           first_free_ + kSearchWindow < draft_.size()) {
      ++first_free_;
    }
    size_t first = first_free_;
    while (!std::all_of(bytes.begin(), bytes.end(), [&](uint8_t byte) {
      return IsFree(first + byte - bytes[0]);
    })) {
      ++first;
    }
    const size_t end = first + bytes.back() - bytes[0] + 1;
    if (end > size_t{1} << 31) {
      throw InvalidArgument("the words hold more than 2^31 distinct prefixes");
    }
    if (end > draft_.size()) draft_.resize(end);
    return static_cast<Node>(first) - bytes[0];
  }

  Cell* cells_ = nullptr;
  Node last_ = 0;  // A free cell, which stands for all that lie past it.
  Bytes memory_;
  // While it is built.
  std::vector<Cell> draft_;
  size_t first_free_ = 0;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_
