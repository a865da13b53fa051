// Counting a text's n-grams in bounded memory.
//
// Contexts form a tree, in which a child has one more word at its *start*:
//
//   ()  --  (sails)  --  (boat sails)
//                    \-  (ship sails)
//
// So a context backs off to its parent, and its Kneser-Ney count of a word is
// the number of its children that the word follows. One sort of the text, by
// each word's context read backwards, lists the tree depth first. Every later
// step goes through it in that order, and holds only one path of it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COUNTS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COUNTS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/estimate/spool.h"
#include "tensorflow_addons_like/core/util/lm/estimate/workers.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

struct Corpus {
  Spool words;  // Each sentence without <s>, and with </s>.
  // Of each word. <s> occurs as often as </s>.
  std::vector<uint32_t> frequencies;
};

// What stays in the model. An n-gram's start and end stay if it does.
struct Pruning {
  // For each length from 1: an n-gram stays if it occurs more often. They never
  // fall. The first has been applied to `ids` already.
  std::vector<uint32_t> thresholds;
  // Each word's id in the counts. Those from `vocabulary_size` on are counted,
  // but no n-gram with one of them stays.
  std::vector<WordId> ids;
  WordId vocabulary_size;
};

// The contexts of one length that stay as n-grams, in the order of the tree.
struct Level {
  struct Context {
    WordId first_word;
    uint32_t children;
    uint32_t arc_count;
    uint32_t pruned;  // The sum of the counts of the arcs that were dropped.
  };
  static Context ReadContext(Spool::Reader& reader) {
    return {reader.Get(), reader.Get(), reader.Get(), reader.Get()};
  }

  Spool contexts;
  // The words that follow each context in turn, rising, each with its count.
  Spool arcs;
};

// The subtrees of a range of last words, which one thread can work on. Its
// contexts of n words are at n - 1.
using Shard = std::vector<Level>;

// How many n-grams have a count of 0 to 4, or more, before pruning.
using CountsOfCounts = std::array<uint64_t, 6>;

struct Counts {
  std::vector<uint32_t> unigrams;  // Of all words, also those that do not stay.
  std::vector<Shard> shards;       // In the order of their words.
  // For each length from 1.
  std::vector<uint64_t> sizes;  // How many n-grams stay.
  std::vector<CountsOfCounts> counts_of_counts;
};

// The order is the number of thresholds. The number of shards changes only
// where the levels are cut.
Counts CountNgrams(Corpus corpus, const Pruning& pruning, size_t shard_count,
                   const std::shared_ptr<Workspace>& workspace,
                   const Workers& workers);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COUNTS_H_
