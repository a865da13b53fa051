#include "tensorflow_addons_like/core/util/lm/ngram/context_tree.h"

#include "tensorflow_addons_like/core/util/lm/ngram/slot_writer.h"

namespace tfal::lm {

ContextTree::ContextTree(WordId vocabulary_size)
    : nodes_(1, Node{}),
      root_children_(vocabulary_size, kRootContext),
      entries_(16, Entry{}) {}

ContextId ContextTree::Add(ContextId parent, WordId word) {
  CheckSlotCount(nodes_.size() + 1);
  if (nodes_.size() >= entries_.size() / 2) {
    LargeVector<Entry> old(2 * entries_.size(), Entry{});
    old.swap(entries_);
    // Homes keep their order as the table grows, so this writes sequentially.
    for (const Entry& entry : old) {
      if (entry.child == kRootContext) continue;
      entries_[Position(entry.node.parent, entry.node.word)] = entry;
    }
  }
  const ContextId child = nodes_.size();
  nodes_.push_back(Node{parent, word});
  if (parent == kRootContext) {
    root_children_[word] = child;
  } else {
    entries_[Position(parent, word)] = {{parent, word}, child};
  }
  return child;
}

}  // namespace tfal::lm
