// Normalise: labels and words as bytes that can be compared.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_KEYS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_KEYS_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/alphabet.h"

namespace tfal::ctc {

// The bytes by which labels and words are compared: labels write a word if
// their keys add up to its key. Case and Unicode forms are folded as far as
// the labels need, and no further. With `fold_case`, "Maße" has the key "maße"
// if the labels have ß, and "masse" if they are A to Z. Immutable.
class Keys {
 public:
  static constexpr int32_t kNoLabel = -1;

  struct Word {
    std::string key;  // Empty if the labels cannot spell the word.
    // False if something was lost, as an accent or, without `fold_case`, a
    // capital. Of two words with one key, an exact one should win.
    bool exact = false;
    // Nearly always empty, and never exact. It is a second key, as "ibm"
    // beside "ıbm" for "IBM" on Turkish labels.
    std::string other_key;
  };

  struct Entry {
    int32_t label = kNoLabel;  // The first whose key ends here.
  };
  using Trie = ByteTrie<Entry>;

  // `labels` must outlive the keys.
  Keys(const Labels& labels, bool fold_case);

  const Labels& labels() const { return labels_; }
  const Alphabet& alphabet() const { return alphabet_; }
  bool folds_case() const { return fold_case_; }

  // As Labels::spelling: a space is a word break, if there is a boundary.
  const std::string& OfLabel(int label) const { return label_keys_[label]; }

  // Punctuation is neither dropped nor a break. With a boundary, the labels
  // need only have the word's characters. Without, some must add up to it.
  Word OfWord(std::string_view word) const;

  // The key of a text that is already in the labels' characters.
  std::string OfWritten(std::string_view text) const;
  // The key of the special label, such as [noise], that `word` names in any
  // case. Empty if there is none.
  std::string OfSpecial(std::string_view word) const;

  // A word of a reference or a corpus, without the case, accents and marks that
  // the labels cannot write. On A to Z, "Café-bar" gives "cafe bar". Letters,
  // digits and symbols that they lack stay.
  std::string FoldWord(std::string_view word) const;

  // The labels whose keys add up to `key`, each the longest that lets the rest
  // be spelled, or none. If `spaces_are_free`, a space needs no label.
  std::vector<int32_t> Split(std::string_view key, bool spaces_are_free) const;
  bool CanSpell(std::string_view key) const;

  // The labels by their keys.
  const Trie& trie() const { return trie_; }
  // A later label with the same key, or kNoLabel.
  int32_t NextAlike(int32_t label) const { return next_alike_[label]; }

 private:
  char32_t Fold(char32_t code) const;
  void FindComposites();
  void BuildTrie();
  Word Convert(std::string_view word, bool turkic) const;

  const Labels& labels_;
  Alphabet alphabet_;
  bool fold_case_;
  // Characters that the labels can also write in parts, and those parts.
  std::map<char32_t, std::string> composites_;
  std::map<std::string, int> specials_;  // By their spelling in lower case.
  std::vector<std::string> label_keys_;
  Trie trie_;
  std::vector<int32_t> next_alike_;
  // The key of each ASCII character whose key is one exact byte, or else 0.
  std::array<char, 256> ascii_keys_ = {};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_NORMALISE_KEYS_H_
