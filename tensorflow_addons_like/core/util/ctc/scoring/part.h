// What a part of a scorer is given, and what it must provide.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PART_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PART_H_

#include <cstdint>
#include <tuple>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

struct ConstraintGraph;
class Hotwords;
class LexiconTables;
class WordTables;
enum class LmUnit : uint8_t;
struct Segmentation;

struct Weights {
  double lm_weight = 0;
  double word_bonus = 0;
  double unknown_penalty = 0;

  bool operator==(const Weights& other) const {
    return lm_weight == other.lm_weight && word_bonus == other.word_bonus &&
           unknown_penalty == other.unknown_penalty;
  }
};

// A decoder's tables and a call's. The parts keep pointers into them.
struct Ingredients {
  const Labels& labels;
  const WordTables& words;
  const lm::Model* model;  // May be null.
  LmUnit unit;
  Weights weights;
  const Hotwords* hotwords = nullptr;      // The topmost set; may be null.
  const ConstraintGraph* graph = nullptr;  // A pattern's or a vocabulary's.
  const LexiconTables* lexicon = nullptr;
  // The way into the model for a TokenScorer. The scorer adds its own.
  lm::Walker* walker = nullptr;
  // Whether recombination keys include the model's history. A model without
  // weight must not change what a search merges.
  bool keys_have_history = weights.lm_weight != 0;

  auto Fields() const {
    return std::tuple(&labels, &words, model, unit, weights, hotwords, graph,
                      lexicon, keys_have_history);
  }
  bool operator==(const Ingredients& other) const {
    return Fields() == other.Fields();
  }
};

// The defaults for a part, which hides those that it needs to change. It adds:
//
//   struct State;  // Plain data, which is all zeros before Start.
//   static bool IsNeeded(const Ingredients&);
//   explicit Part(const Ingredients&);
//   // `next` is a Segmentation, or one that is Shaped. Returns the part's
//   // whole share of the bias, not the change in it.
//   template <typename Next> double Extend(State&, const Next& next) const;
//   // Mixes in all of the state that can affect later scores.
//   uint64_t RecombinationKey(const State&, uint64_t hash) const;
//   // Compares the same.
//   bool HaveOneKey(const State&, const State&) const;
//   // Returns the final share, and adds its unweighted score to `scores`.
//   double End(State&, TextScores& scores) const;
struct ScorerPart {
  void Describe(Scorer::Traits& traits) const { traits.is_flat = false; }
  template <typename State>
  void Start(State&) const {}
  // False if the segmentation never raises the part's share.
  bool MayLift(const Segmentation&) const { return true; }
  // Turns a label into what Extend takes, once for a whole beam.
  template <typename Next>
  const Next& Prepare(const Next& next) const {
    return next;
  }
  // Called on a parent before it is copied, to remember what its children
  // share.
  template <typename State, typename Next>
  void Foresee(const State&, const Next&) const {}
  // A hint for what Extend will read. GCC drops a function that only
  // prefetches, unless it is inlined.
  template <typename State, typename Next>
  [[gnu::always_inline]] void Prefetch(const State&, const Next&) const {}
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PART_H_
