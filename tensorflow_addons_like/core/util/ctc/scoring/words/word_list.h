#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_LIST_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_LIST_H_

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// The words of a model or a vocabulary, as a trie of their keys.
class WordList {
 public:
  static constexpr lm::WordId kNoWord = ~lm::WordId{0};
  static constexpr float kNoScore = -std::numeric_limits<float>::infinity();

  struct Prefix {
    // The best unigram score among the model's words that begin so.
    float look_ahead = kNoScore;
    // The word that ends here. kUnknownWord if only the vocabulary has it.
    lm::WordId word = kNoWord;
  };
  using Trie = ByteTrie<Prefix>;
  using Node = Trie::Node;
  static constexpr Node kWordStart = Trie::kRoot;
  static constexpr Node kUnlisted = Trie::kNowhere;

  // The keys are sorted and distinct.
  explicit WordList(const std::vector<ModelIndex::Entry>& words);
  // Uses what `memory` gave in place. Nothing if that is damaged, or has a word
  // that is not under `word_count`.
  static std::optional<WordList> Open(const Bytes& memory, size_t word_count);
  const Bytes& memory() const { return trie_.memory(); }

  Node Follow(Node node, char byte) const { return trie_.Follow(node, byte); }
  Node Follow(Node node, std::string_view key) const {
    for (const char byte : key) node = trie_.Follow(node, byte);
    return node;
  }
  [[gnu::always_inline]] void PrefetchChild(Node node, char byte) const {
    trie_.PrefetchChild(node, byte);
  }
  const Prefix& operator[](Node node) const { return trie_[node]; }

 private:
  WordList() = default;

  Trie trie_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_LIST_H_
