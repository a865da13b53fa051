#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal {

// A fixed set of byte strings as a double array: a step to a child reads one
// cell, which also holds the child's `Payload`.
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
    cells_.assign(2, Cell{0, kNoParent});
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
      const Node base = cells_[node].base = FindRoom(bytes);
      for (auto child = pending.end() - bytes.size(); child < pending.end();
           ++child) {
        cells_[child->node += base].parent = node;
      }
    }
    last_ = static_cast<Node>(cells_.size());
    cells_.emplace_back();
    cells_.shrink_to_fit();
    return ends;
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

  size_t bytes() const { return cells_.size() * sizeof(Cell); }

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

  Node ChildCell(Node node, char byte) const {
    return std::min<Node>(cells_[node].base + static_cast<uint8_t>(byte),
                          last_);
  }
  bool IsFree(size_t cell) const {
    return cell >= cells_.size() || cells_[cell].parent == kFree;
  }

  // Returns a base at which every one of `bytes`, ascending, has a free cell.
  Node FindRoom(const std::vector<uint8_t>& bytes) {
    while (!IsFree(first_free_) ||
           first_free_ + kSearchWindow < cells_.size()) {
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
    if (end > cells_.size()) cells_.resize(end);
    return static_cast<Node>(first) - bytes[0];
  }

  std::vector<Cell> cells_;
  Node last_ = 0;  // A free cell, which stands for all that lie past it.
  size_t first_free_ = 0;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_BYTE_TRIE_H_
