#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_LEXICON_TABLES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_graph.h"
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
    // Whether a shorter pronunciation begins this one, and a word may follow
    // that. With x as A, A B and B A, the phones A B A are then "x x" twice.
    bool overlaps = false;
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

  // Its states are the nodes. Where words end, the exit is after_word().
  const ConstraintGraph& graph() const { return trie_; }
  Node Follow(Node node, int32_t label) const {
    return trie_.Next(node, phones_.FirstAlike(label));
  }
  bool GoesOn(Node node) const { return !trie_.ArcsOf(node).empty(); }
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
  // How many words the model lacks. They share its probability for <unk>.
  int64_t unknown_count() const { return unknown_count_; }
  // Of each of them, without a history; -inf if there are none.
  float UnknownScore(const lm::Model* model, double unknown_penalty) const;

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Prefix {
    uint32_t first_word;
    float look_ahead;
  };
  struct Entry;

  std::vector<Entry> ListEntries(const Lexicon& lexicon,
                                 const lm::Model* model);
  void BuildTrie(std::vector<Entry> entries);

  const Phones phones_;
  const std::shared_ptr<const Labels> word_labels_;
  const Node after_word_;
  ConstraintGraph trie_;
  std::vector<Prefix> prefixes_;  // By node, and then the end.
  std::vector<Word> words_;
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
