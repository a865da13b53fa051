#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_TABLES_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "tensorflow_addons_like/core/util/base/sparse_automaton.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/lexicon.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/phones.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// Ties a lexicon to the labels and to a model's words, as a trie of phones.
//
// A phone is read in way 0 if the word goes on, and in way k if it ends the
// k-th word that sounds so. After R EH, the phone D may go on towards "ready",
// or end "red" or "read".
class LexiconTables {
 public:
  using Node = SparseAutomaton::State;
  static constexpr Node kBetweenWords = 0;
  static constexpr Node kNowhere = SparseAutomaton::kDead;

  struct Word {
    int32_t label;  // Among word_labels().
    lm::WordId token;
    float log_probability;  // Of this pronunciation.
    float unigram;          // -inf if the model lacks the word.
  };

  // `model` may be null. Throws InvalidArgument.
  LexiconTables(const Lexicon& lexicon, const Labels& labels,
                const lm::Model* model);

  // One label for each word, so that texts are written, and hotwords found, as
  // from any other labels.
  const std::shared_ptr<const Labels>& word_labels() const {
    return word_labels_;
  }
  lm::WordId TokenOf(int32_t word_label) const { return tokens_[word_label]; }

  Node Follow(Node node, int32_t label) const {
    return trie_.Next(node, phones_.FirstAlike(label));
  }
  // Has the Bit of every label that may follow, which rules most others out
  // without a look at the trie.
  uint64_t Followers(Node node) const { return prefixes_[node].followers; }
  uint64_t Bit(int32_t label) const {
    return uint64_t{1} << phones_.FirstAlike(label) % 64;
  }
  // Where the end of a word leads. A separator has to come next, if there is
  // one.
  Node after_word() const { return after_word_; }
  bool IsInWord(Node node) const { return node > after_word_; }
  // Of the label that led to the node.
  int Ways(Node node) const {
    return 1 + prefixes_[node + 1].first_word - prefixes_[node].first_word;
  }
  // In the order of their unigram scores.
  const Word& WordAt(Node node, int way) const {
    return words_[prefixes_[node].first_word + way - 1];
  }
  // The best unigram score among the model's words that go on from the node.
  float LookAhead(Node node) const { return prefixes_[node].look_ahead; }
  // Calls `visit(node, share)` for each node from which the word goes on, with
  // the share of its phones that the next one completes.
  template <typename Visit>
  void ForEachPrefixOf(int32_t word_label, Visit visit) const {
    auto end =
        std::lower_bound(ends_.begin(), ends_.end(), End{word_label, 0, 0});
    for (; end != ends_.end() && std::get<0>(*end) == word_label; ++end) {
      auto [word, node, size] = *end;
      for (uint32_t read = size; read > 1; --read) {
        visit(node = parents_[node], static_cast<float>(read) / size);
      }
    }
  }
  // How many words the model lacks.
  int64_t unknown_count() const { return unknown_count_; }

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Prefix {
    uint32_t first_word;
    float look_ahead;
    uint64_t followers = 0;
  };
  struct Entry;
  // A word, a node where it ends, and the number of phones.
  using End = std::tuple<int32_t, Node, uint32_t>;

  std::vector<Entry> ListEntries(const Lexicon& lexicon,
                                 const lm::Model* model);
  void BuildTrie(std::vector<Entry> entries);

  const Phones phones_;
  const std::shared_ptr<const Labels> word_labels_;
  const Node after_word_;
  SparseAutomaton trie_;
  std::vector<Prefix> prefixes_;  // By node, and then the end.
  std::vector<Word> words_;
  std::vector<Node> parents_;
  std::vector<End> ends_;  // Sorted.
  std::vector<lm::WordId> tokens_;
  int64_t unknown_count_ = 0;
  std::vector<std::string> warnings_;
};

// Turns the tokens that a search found under a lexicon into one for each word,
// with a label of word_labels(). It is cheap to copy.
class WordReader {
 public:
  // `tables` must outlive the reader.
  explicit WordReader(const LexiconTables& tables) : tables_(&tables) {}

  // Returns the word that the phone ends, if it does.
  std::optional<Token> Add(const Token& phone);
  std::vector<Token> ReadAll(const std::vector<Token>& phones) &&;

 private:
  const LexiconTables* tables_;
  LexiconTables::Node node_ = LexiconTables::kBetweenWords;
  Token word_ = {};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_TABLES_H_
