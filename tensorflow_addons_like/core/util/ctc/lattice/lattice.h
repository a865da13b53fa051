// The texts that a search found plausible, as a graph of words.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_forms.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/text/discards.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// Paths lead from node 0 to the last, through rising nodes, and every arc is on
// one. Along a path the arcs' scores add up to a Hypothesis's.
struct Lattice {
  // Nearly always one word, with the break after it.
  struct Arc {
    int32_t source;
    int32_t target;
    int32_t last_token;  // In `tokens`, or -1.
    bool after_space;
    double score;
    double acoustic_score;
    double lm_score;
    double hotword_score;
    // Of taking it, for a path that is at its source.
    double probability;
  };
  struct LinkedToken {
    Token token;
    int32_t previous;  // In the same arc, or -1.
  };

  // `labels` are those that texts are written with.
  struct Said {
    std::vector<Token> tokens;
    std::string text;
    std::vector<Word> words;
    bool after_space;
    std::vector<Discard> discards;  // Those that the words have paid for.
  };
  Said Read(const Arc& arc, const Labels& labels, Respeller respeller) const;

  // Makes Read count an arc's discards, as between its likeliest neighbours.
  void CountDiscards(const BestClasses& classes);

  const LexiconTables* lexicon = nullptr;  // Not owned.
  int32_t nodes = 1;
  std::vector<Arc> arcs;  // By rising target.
  std::vector<LinkedToken> tokens;

 private:
  std::vector<Token> TokensOf(const Arc& arc) const;
  std::vector<Token> TokensAround(const Arc& arc) const;

  std::optional<BestClasses> best_classes_;
  // By node, the likeliest arcs that lead to it and from it, or -1.
  std::vector<int32_t> arriving_, leaving_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_LATTICE_H_
