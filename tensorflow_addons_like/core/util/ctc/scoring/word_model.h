#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORD_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORD_MODEL_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/spelling_model.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/token_scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/word_list.h"

namespace tfal::ctc {

// Scores each word when it ends. Until then the word is charged the better of
// the likeliest known word that begins so, and an unknown one.
class WordModel : public ScorerPart {
 public:
  // Of an unfinished word.
  struct Spelled {
    WordList::Node prefix;
    float spelling_score;  // Its price as an unknown word.
    SpellingModel::History spelling_history;
  };
  // A reading, and the word that it begins if it is a piece that does.
  struct Prepared {
    const Reading& reading;
    std::optional<Spelled> opening;
  };
  struct State {
    double lm_score;
    float unknown_score;
    int32_t units;  // Words, or characters where there are no spaces.
    TokenScorer::State history;
    // Of the unfinished word: its place in the list, and its price as an
    // unknown one.
    WordList::Node prefix;
    float spelling_score;
    SpellingModel::History spelling_history;
    bool space_due;  // After a word and a mark such as a comma.
    // Many pieces try to end one word, and the model is asked only once.
    mutable bool knows_end;
    mutable lm::Transition end;
  };

  static bool IsNeeded(const Ingredients& in) { return in.model != nullptr; }
  explicit WordModel(const Ingredients& in)
      : list_(&in.words.list()),
        spelling_(&in.words.spelling_model()),
        tokens_(*in.walker, kLowestUnknownScore, in.weights.unknown_penalty),
        weights_(in.weights),
        unknown_look_ahead_(tokens_.unknown_score()),
        unspaced_score_(-std::log(in.labels.size())) {}

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat &= weights_.lm_weight == 0 && weights_.word_bonus == 0;
  }
  void Start(State& state) const { state.history = tokens_.start(); }

  [[gnu::always_inline]] void Prefetch(const State& state,
                                       const Letter& next) const {
    list_->PrefetchChild(state.prefix, next.key);
  }
  [[gnu::always_inline]] void Prefetch(const State& state,
                                       const Reading& next) const {
    if (next.strokes.empty()) return;
    if (!next.strokes[0].ends_word()) {
      return list_->PrefetchChild(state.prefix, next.strokes[0].key[0]);
    }
    if (state.knows_end) return;
    const lm::WordId word = (*list_)[state.prefix].word;
    if (word != WordList::kNoWord) tokens_.Anticipate(word, state.history);
  }

  const Letter& Prepare(const Letter& next) const { return next; }
  Prepared Prepare(const Reading& next) const {
    if (!next.piece || !next.piece->opens_word) return {next, std::nullopt};
    State state = {};
    for (const char byte : next.strokes[1].key) Spell(byte, state);
    return {next,
            {{state.prefix, state.spelling_score, state.spelling_history}}};
  }
  void Foresee(const State&, const Letter&) const {}
  [[gnu::always_inline]] void Foresee(const State& state,
                                      const Reading& next) const {
    if (next.piece && next.piece->opens_word &&
        state.prefix != WordList::kWordStart) {
      ScoreEnd(state);
    }
  }

  [[gnu::always_inline]] double Extend(State& state, const Letter& next) const {
    BeginOrGoOn(state);
    Spell(next.key, state);
    return Share(state, LookAhead(state));
  }
  [[gnu::always_inline]] double Extend(State& state,
                                       const Prepared& next) const {
    if (next.opening) {
      EndWord(state);
      ++state.units;
      state.space_due = false;
      state.prefix = next.opening->prefix;
      state.spelling_score = next.opening->spelling_score;
      state.spelling_history = next.opening->spelling_history;
      return Share(state, LookAhead(state));
    }
    for (const Stroke& stroke : next.reading.strokes) {
      if (stroke.kind == Stroke::kLetters) {
        BeginOrGoOn(state);
        for (const char byte : stroke.key) Spell(byte, state);
      } else if (stroke.kind == Stroke::kSpace) {
        EndWord(state);
        state.space_due = false;
      } else if (!ReadRare(stroke, state)) {
        return kImpossible;
      }
    }
    return Share(state,
                 state.prefix == WordList::kWordStart ? 0 : LookAhead(state));
  }

  uint64_t Future(const State& state, uint64_t hash) const {
    // A model without weight must not change what is merged.
    if (weights_.lm_weight == 0) return hash;
    return MixHash(MixHash(hash, uint64_t{state.spelling_history} << 32 |
                                     uint64_t{state.space_due} << 48),
                   TokenScorer::Hash(state.history) << 32 | state.prefix);
  }

  double End(State& state, TextScores& scores) const {
    EndWord(state);
    scores.sentence_end_score = tokens_.Score(lm::kSentenceEnd, state.history);
    state.lm_score += scores.sentence_end_score;
    scores.lm_score += state.lm_score;
    scores.unknown_score += state.unknown_score;
    return Share(state, 0);
  }

 private:
  // An unknown word pays for its spelling on top.
  static constexpr float kLowestUnknownScore = -9.5f;
  // "ball,and" must lose to "ball, and": by 6, at the default weight.
  static constexpr double kMissingSpaceScore = -13;
  // Each digit of an unknown number, on the spelling model's scale.
  static constexpr float kDigitScore = -1.4f;

  // Returns false for a reading that the listed words rule out.
  bool ReadRare(const Stroke& stroke, State& state) const;

  void BeginOrGoOn(State& state) const {
    state.units += state.prefix == WordList::kWordStart;
    state.lm_score += state.space_due * kMissingSpaceScore;
    state.space_due = state.knows_end = false;
  }
  void Spell(char byte, State& state) const {
    state.spelling_score += spelling_->Score(byte, state.spelling_history);
    state.prefix = list_->Follow(state.prefix, byte);
  }
  // Whether the word has letters that the spelling model has priced.
  static bool HasLetters(const State& state) {
    return state.spelling_history != SpellingModel::kWordStart;
  }

  lm::WordId WordOf(const State& state) const {
    const lm::WordId word = (*list_)[state.prefix].word;
    return word == WordList::kNoWord ? lm::kUnknownWord : word;
  }
  [[gnu::always_inline]] void ScoreEnd(const State& state) const {
    if (state.knows_end) return;
    state.end = tokens_.Follow(WordOf(state), state.history);
    state.knows_end = true;
  }
  [[gnu::always_inline]] void EndWord(State& state) const {
    if (state.prefix == WordList::kWordStart) return;
    ScoreEnd(state);
    state.knows_end = false;
    const lm::WordId word = WordOf(state);
    double score = tokens_.Take(state.end, word, state.history);
    if (word == lm::kUnknownWord) {
      score += state.spelling_score;
      if (HasLetters(state)) {
        score += spelling_->Score(' ', state.spelling_history);
      }
      state.unknown_score += score;
    }
    state.lm_score += score;
    state.prefix = WordList::kWordStart;
    state.spelling_score = 0;
    state.spelling_history = SpellingModel::kWordStart;
  }

  float LookAhead(const State& state) const {
    return std::max(unknown_look_ahead_ + state.spelling_score,
                    (*list_)[state.prefix].look_ahead);
  }
  double Share(const State& state, double look_ahead) const {
    return weights_.lm_weight * (state.lm_score + look_ahead) +
           weights_.word_bonus * state.units;
  }

  const WordList* list_;
  const SpellingModel* spelling_;
  TokenScorer tokens_;
  Weights weights_;
  float unknown_look_ahead_;
  // Of each character of an unknown word that no space will end: a blind guess
  // among the labels. Any cheaper, and one unknown word would swallow a line.
  float unspaced_score_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORD_MODEL_H_
