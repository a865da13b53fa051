// All that the search knows of models, hotwords and constraints. compose.cc
// builds a scorer from parts.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::lm {
class Model;
class Walker;
}  // namespace tfal::lm

namespace tfal::ctc {

inline constexpr double kImpossible = -std::numeric_limits<double>::infinity();

// A label, read in one of its ways. Way 0's move is the label itself.
using Move = int32_t;
inline constexpr int kLabelBits = 20;
inline constexpr int kMaxWays = 1 << (31 - kLabelBits);
inline Move MoveOf(int32_t label, int way) { return label | way << kLabelBits; }
inline int32_t LabelOf(Move move) { return move & ((1 << kLabelBits) - 1); }
inline int WayOf(Move move) { return move >> kLabelBits; }

inline uint64_t MixHash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

// Any start that no byte cancels.
inline constexpr uint64_t kEmptyTextHash = 0x243f6a8885a308d3;

// Appends some bytes to a text's hash. The hash is a polynomial, so that any
// number of them take one multiplication. The last is multiplied too, or it
// could cancel a small number that MixHash adds to the hash.
class TextHashStep {
 public:
  explicit constexpr TextHashStep(char byte)
      : factor_(kBase), term_(static_cast<uint8_t>(byte) * kBase) {}
  explicit constexpr TextHashStep(std::string_view bytes) {
    for (const char byte : bytes) {
      factor_ *= kBase;
      term_ = TextHashStep(byte).After(term_);
    }
  }

  constexpr uint64_t After(uint64_t hash) const {
    return hash * factor_ + term_;
  }

 private:
  static constexpr uint64_t kBase = 0xd1342543de82ef95;

  uint64_t factor_ = 1;
  uint64_t term_ = 0;
};

// What the word that is being spelled ends with, if there is one.
enum class OpenWord : uint8_t { kNone, kSpaced, kUnspaced };

// What is known about a prefix's text. The states of the scorer's parts follow
// it in memory, as plain data.
struct Context {
  // All that the parts add to the acoustic score, with their look-ahead for an
  // unfinished word or phrase. kImpossible if one forbids the prefix.
  double bias;
  // A hash of all that can affect later scores.
  uint64_t recombination_key;
  uint64_t text_hash;
  // Tells apart the segmentations of one text, by where they end its words.
  uint32_t cuts_hash;
  bool after_text;  // And not after a space.
  OpenWord open_word;
};

// A finished text's share of its score, in natural logs.
struct TextScores {
  double bias = 0;  // The weighted sum; kImpossible if the text cannot end.
  double lm_score = 0;
  double hotword_score = 0;
  // The share of `lm_score` that is the price of unknown units.
  double unknown_score = 0;
  // Of a lexicon. It is no part of `bias`, but of the acoustic score.
  double pronunciation_score = 0;
  // The share of `lm_score` that is for ending the sentence.
  double sentence_end_score = 0;
  uint64_t text_hash = 0;
  uint32_t cuts_hash = 0;
};

// A view of a decoder's tables, which must outlive it.
class Scorer {
 public:
  struct Traits {
    // Of a Context and the states behind it, in bytes.
    size_t context_size;
    // Whether a flush may end a word, as a space would.
    bool pause_ends_word;
    // Whether texts are words of its own, and not what the labels spell.
    bool writes_words;
    bool has_hotwords;
    // The most that one of them takes off a bias.
    double penalty;
    // Whether a text may have several segmentations, of which the best counts.
    bool has_segmentations;
    // Whether it gives all texts one score.
    bool is_flat;
    // Whether one text's spellings may have one bias, but other `lm_score`s.
    bool bias_hides_lm_score;
    // Whether it numbers the model's histories as it meets them, so that
    // searches cannot share it.
    bool is_for_one_search;
  };

  virtual ~Scorer();

  const Labels& labels() const { return labels_; }
  const Traits& traits() const { return traits_; }

  virtual void Start(std::byte* context) const = 0;
  // In how many ways the label can be read.
  virtual int Ways(int32_t label) const = 0;
  // The same, for a scorer whose ways depend on the prefix.
  virtual int WaysAfter(const Context&, int32_t label) const {
    return Ways(label);
  }
  // False if the label never raises a bias.
  virtual bool MayLift(int32_t /*label*/) const { return true; }
  // Writes the child of each context at `contexts + parents[i]`, one after the
  // other. One call serves a whole beam, so no child pays for a dispatch.
  virtual void Extend(Move move, const std::byte* contexts,
                      const uint32_t* parents, uint32_t count,
                      std::byte* children) const = 0;
  // A hint that Extend will soon get these labels.
  virtual void PrefetchLabels(const int32_t* /*labels*/, int /*count*/) const {}
  // Ends the word but not the sentence. Only if a pause ends words.
  virtual void EndWord(Context&) const {}
  // Only under a constraint: the states of its graph that the prefix may go on
  // from. The second may be kDead.
  using StatePair = std::array<uint32_t, 2>;
  virtual StatePair GraphStates(const Context& context) const = 0;
  // Compares what the recombination keys were made of, but for the last label.
  // The sanitizer builds check the hashes with it.
  virtual bool HaveOneKey(const Context& a, const Context& b) const = 0;
  // Ends the word and the sentence, which takes back every look-ahead.
  virtual TextScores End(const Context& context) const = 0;

  // Says that these `size` bytes of contexts are all that will be used again,
  // which keeps a long search's memory flat.
  void ForgetAllBut(const std::byte* contexts, size_t size) const;

 protected:
  // `model` may be null.
  Scorer(const Labels& labels, const lm::Model* model);

  const Labels& labels_;
  Traits traits_ = {};
  std::unique_ptr<lm::Walker> walker_;  // Null without a model.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_
