#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_PREFIX_TREE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_PREFIX_TREE_H_

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

namespace tfal {

using NodeId = int32_t;
inline constexpr NodeId kNoNode = -1;

// An arena of label sequences, each named by its index, so that equal prefixes
// have equal names. `Payload` is what a search keeps per prefix. Adding a node
// invalidates references to the others.
template <typename Payload>
class PrefixTree {
 public:
  static constexpr NodeId kRoot = 0;

  struct Node {
    NodeId parent;
    int32_t label;
    // A node's children form a binary tree that branches on the bits of their
    // labels. The root is nobody's child, so 0 stands for none.
    NodeId first_child;
    NodeId siblings[2];
    Payload payload;
  };

  // Leaves only the root, and keeps the memory.
  void Reset(int32_t label, const Payload& payload) {
    if (nodes_.empty()) nodes_.resize(kInitialNodes);
    nodes_[kRoot] = {kNoNode, label, 0, {0, 0}, payload};
    size_ = 1;
  }

  Node& operator[](NodeId node) { return nodes_[node]; }
  const Node& operator[](NodeId node) const { return nodes_[node]; }
  NodeId size() const { return size_; }
  NodeId capacity() const { return capacity_; }

  // Finds or adds a child. A new one's payload is left to the caller to set.
  NodeId Child(NodeId parent, int32_t label, bool* added) {
    if (size_ == capacity_) Grow();
    NodeId* link = Link(parent, label);
    *added = *link == 0;
    if (*added) {
      Node& node = nodes_[size_];
      node.parent = parent;
      node.label = label;
      node.first_child = node.siblings[0] = node.siblings[1] = 0;
      *link = size_++;
    }
    return *link;
  }

  std::vector<int32_t> Labels(NodeId node) const {
    std::vector<int32_t> labels;
    for (; node != kRoot; node = nodes_[node].parent) {
      labels.push_back(nodes_[node].label);
    }
    std::reverse(labels.begin(), labels.end());
    return labels;
  }

  // Frees every node that is not in `live` or above one, and renames `live` in
  // place. Without `keep_trunk`, their deepest common ancestor becomes the
  // root.
  void Compact(NodeId* live, int count, bool keep_trunk) {
    constexpr NodeId kKept = 0;
    renamed_.assign(size_, kNoNode);
    int pending = 0;
    const auto keep = [&](NodeId node) {
      pending += renamed_[node] == kNoNode;
      renamed_[node] = kKept;
    };
    std::for_each(live, live + count, keep);
    // Children come after their parents, so one pass backwards finds them all.
    NodeId root = size_ - 1;
    for (; root > kRoot; --root) {
      if (renamed_[root] == kNoNode) continue;
      if (--pending == 0 && !keep_trunk) break;
      keep(nodes_[root].parent);
    }
    const NodeId old_size = size_;
    Reset(nodes_[root].label, nodes_[root].payload);
    for (NodeId node = root + 1; node < old_size; ++node) {
      if (renamed_[node] == kNoNode) continue;
      bool added;
      renamed_[node] =
          Child(renamed_[nodes_[node].parent], nodes_[node].label, &added);
      nodes_[renamed_[node]].payload = nodes_[node].payload;
    }
    for (int i = 0; i < count; ++i) live[i] = renamed_[live[i]];
  }

 private:
  static constexpr NodeId kInitialNodes = 256;

  NodeId* Link(NodeId parent, int32_t label) {
    NodeId* link = &nodes_[parent].first_child;
    for (int32_t bits = label; *link != 0 && nodes_[*link].label != label;
         bits >>= 1) {
      link = &nodes_[*link].siblings[bits & 1];
    }
    return link;
  }

  __attribute__((noinline)) void Grow() {
    if (capacity_ >= 1 << 30) throw std::bad_alloc();
    nodes_.resize(2 * capacity_);
    capacity_ *= 2;
  }

  std::vector<Node> nodes_;
  NodeId size_ = 0;
  NodeId capacity_ = kInitialNodes;
  std::vector<NodeId> renamed_;
};

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_BASE_PREFIX_TREE_H_
