#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_CONTEXT_TREE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_CONTEXT_TREE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/lm/hashing.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

using ContextId = uint32_t;
// The sequence of no words. Being nobody's child, it also means "none".
inline constexpr ContextId kRootContext = 0;

// Numbers sequences of words in the order of their arrival. Each is its parent
// with one more word at the end.
class ContextTree {
 public:
  explicit ContextTree(WordId vocabulary_size);

  size_t size() const { return nodes_.size(); }
  ContextId parent(ContextId context) const { return nodes_[context].parent; }
  WordId last_word(ContextId context) const { return nodes_[context].word; }

  // kRootContext if there is no such child.
  ContextId Find(ContextId parent, WordId word) const {
    if (parent == kRootContext) return root_children_[word];
    return entries_[Position(parent, word)].child;
  }
  ContextId FindOrAdd(ContextId parent, WordId word) {
    const ContextId child = Find(parent, word);
    return child != kRootContext ? child : Add(parent, word);
  }
  // Hides the cache miss of a later Find. Unless it is inlined early, GCC drops
  // the call as having no effect.
  [[gnu::always_inline]] void Prefetch(ContextId parent, WordId word) const {
    __builtin_prefetch(
        &entries_[parent == kRootContext ? 0 : Home(parent, word)]);
  }

 private:
  struct Node {
    ContextId parent;
    WordId word;
  };
  struct Entry {
    Node node;
    ContextId child;
  };

  size_t Home(ContextId parent, WordId word) const {
    return BucketOf(MixHash(parent, word), entries_.size());
  }
  // Of the child's entry, or of the free one that it would take.
  size_t Position(ContextId parent, WordId word) const {
    for (size_t i = Home(parent, word);; i = (i + 1) & (entries_.size() - 1)) {
      const Entry& entry = entries_[i];
      if (entry.child == kRootContext ||
          (entry.node.parent == parent && entry.node.word == word)) {
        return i;
      }
    }
  }
  ContextId Add(ContextId parent, WordId word);

  LargeVector<Node> nodes_;
  std::vector<ContextId> root_children_;
  LargeVector<Entry> entries_;  // A power of two, at most half full.
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_CONTEXT_TREE_H_
