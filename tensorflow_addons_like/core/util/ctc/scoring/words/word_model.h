#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_MODEL_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/spelling_model.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/token_scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_list.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {

// Scores each word when it ends. Until then the word is charged the better of
// the likeliest known word that begins so, and an unknown one.
class WordModel : public ScorerPart {
 public:
  // An unfinished word.
  struct Word {
    WordList::Node prefix;
    float spelling_score;  // Its price as an unknown word.
    SpellingModel::History spelling_history;
    bool space_due;  // After a word and a mark such as a comma.
    mutable bool knows_end;
  };
  struct State {
    double lm_score;
    float unknown_score;
    int32_t units;  // Words, or characters where there are no spaces.
    TokenScorer::State history;
    Word word;
    // Many labels and frames try to end one word. The model is asked once.
    mutable double end_score;
    mutable TokenScorer::State end_history;
    mutable float end_unknown_score;
  };
  // The word that a piece begins.
  struct Opening {
    Word word;
    float look_ahead;
  };

  static bool IsNeeded(const Ingredients& in) { return in.model != nullptr; }
  explicit WordModel(const Ingredients& in)
      : list_(&in.words.list()),
        spelling_(&in.words.spelling_model()),
        tokens_(*in.walker, in.weights.unknown_penalty),
        weights_(in.weights),
        key_has_history_(in.keys_have_history),
        is_closed_(in.words.is_closed()),
        unknown_look_ahead_(tokens_.unknown_score()),
        unspaced_score_(-std::log(in.labels.size())) {}

  void Describe(Scorer::Traits& traits) const {
    traits.is_flat &= weights_.lm_weight == 0 && weights_.word_bonus == 0;
  }
  void Start(State& state) const { state.history = tokens_.start(); }
  // Letters only lower the look-ahead, but the first earns the word's bonus.
  bool MayLift(const Segmentation& next) const {
    if (next.shape != Segmentation::kLetter &&
        next.shape != Segmentation::kPiece)
      return true;
    Word begun = {};
    Spell(next.key, begun);
    return weights_.word_bonus + weights_.lm_weight * LookAhead(begun) > 0;
  }

  template <typename Next>
  [[gnu::always_inline]] void Prefetch(const State& state,
                                       const Next& next) const {
    if constexpr (kEndsWord<Next>) {
      if (state.word.knows_end) return;
      const lm::WordId word = (*list_)[state.word.prefix].word;
      if (word != WordList::kNoWord) tokens_.Anticipate(word, state.history);
    } else if constexpr (std::is_base_of_v<Shaped, Next>) {
      list_->PrefetchChild(state.word.prefix, KeyOf(next)[0]);
    }
  }
  template <typename Next>
  [[gnu::always_inline]] void Foresee(const State& state, const Next&) const {
    if (kEndsWord<Next> && IsInWord(state)) ScoreEnd(state);
  }
  using ScorerPart::Prepare;
  Opening Prepare(const Piece<true>& next) const {
    const Segmentation::Opening& begun = next.segmentation.opening;
    __builtin_prefetch(&(*list_)[begun.prefix]);  // For the next label.
    return {{begun.prefix, begun.spelling_score, begun.spelling_history, false,
             false},
            LookAhead(begun.spelling_score, begun.look_ahead)};
  }

  [[gnu::always_inline]] double Extend(State& state, const Letter& next) const {
    return GoOn(state, KeyOf(next));
  }
  [[gnu::always_inline]] double Extend(State& state,
                                       const Piece<false>& next) const {
    return GoOn(state, KeyOf(next));
  }
  [[gnu::always_inline]] double Extend(State& state, const Space&) const {
    EndWord(state);
    state.word.space_due = false;
    return Share(state, 0);
  }
  [[gnu::always_inline]] double Extend(State& state,
                                       const Opening& next) const {
    EndWord(state);
    ++state.units;
    state.word = next.word;
    return Share(state, next.look_ahead);
  }
  double Extend(State& state, const Segmentation& next) const;

  uint64_t RecombinationKey(const State& state, uint64_t hash) const {
    if (!key_has_history_) return hash;
    const Word& word = state.word;
    return MixHash(MixHash(hash, uint64_t{word.spelling_history} << 32 |
                                     uint64_t{word.space_due} << 48),
                   TokenScorer::Hash(state.history) << 32 | word.prefix);
  }
  bool HaveOneKey(const State& a, const State& b) const {
    return !key_has_history_ ||
           (a.history == b.history && a.word.prefix == b.word.prefix &&
            a.word.spelling_history == b.word.spelling_history &&
            a.word.space_due == b.word.space_due);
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
  template <typename Next>
  static constexpr bool kEndsWord =
      std::is_same_v<Next, Space> || std::is_same_v<Next, Piece<true>>;
  static std::string_view KeyOf(const Letter& next) { return {&next.key, 1}; }
  static std::string_view KeyOf(const Piece<false>& next) { return next.key; }

  // Returns false for a segmentation that the listed words rule out.
  bool ReadRare(const Stroke& stroke, State& state) const;

  static bool IsInWord(const State& state) {
    return state.word.prefix != WordList::kWordStart;
  }
  // Whether the word has letters that the spelling model has priced.
  static bool HasLetters(const Word& word) {
    return word.spelling_history != SpellingModel::kWordStart;
  }
  static void BeginOrGoOn(State& state) {
    state.units += !IsInWord(state);
    if (__builtin_expect(state.word.space_due, 0)) {
      state.lm_score += kMissingSpaceScore;
    }
    state.word.space_due = state.word.knows_end = false;
  }
  [[gnu::always_inline]] void Spell(std::string_view key, Word& word) const {
    for (const char byte : key) {
      word.spelling_score += spelling_->Score(byte, word.spelling_history);
      word.prefix = list_->Follow(word.prefix, byte);
    }
  }
  [[gnu::always_inline]] double GoOn(State& state, std::string_view key) const {
    BeginOrGoOn(state);
    Word word = state.word;
    Spell(key, word);
    state.word = word;
    return Share(state, LookAhead(word));
  }

  [[gnu::always_inline]] void ScoreEnd(const State& state) const {
    if (state.word.knows_end) return;
    state.word.knows_end = true;
    const lm::WordId listed = (*list_)[state.word.prefix].word;
    const lm::WordId word =
        listed == WordList::kNoWord ? lm::kUnknownWord : listed;
    state.end_history = state.history;
    state.end_score = tokens_.Score(word, state.end_history);
    state.end_unknown_score = 0;
    if (word != lm::kUnknownWord) return;
    state.end_score += state.word.spelling_score;
    if (HasLetters(state.word)) {
      SpellingModel::History history = state.word.spelling_history;
      state.end_score += spelling_->Score(' ', history);
    }
    state.end_unknown_score = state.end_score;
  }
  [[gnu::always_inline]] void EndWord(State& state) const {
    if (!IsInWord(state)) return;
    ScoreEnd(state);
    state.lm_score += state.end_score;
    state.unknown_score += state.end_unknown_score;
    state.history = state.end_history;
    state.word = {WordList::kWordStart, 0, SpellingModel::kWordStart,
                  state.word.space_due, false};
  }

  float LookAhead(float spelling_score, float if_listed) const {
    return std::max(unknown_look_ahead_ + spelling_score, if_listed);
  }
  float LookAhead(const Word& word) const {
    return LookAhead(word.spelling_score, (*list_)[word.prefix].look_ahead);
  }
  double Share(const State& state, double look_ahead) const {
    return weights_.lm_weight * (state.lm_score + look_ahead) +
           weights_.word_bonus * state.units;
  }

  const WordList* list_;
  const SpellingModel* spelling_;
  TokenScorer tokens_;
  Weights weights_;
  bool key_has_history_;
  bool is_closed_;  // A vocabulary alone then says where words may end.
  float unknown_look_ahead_;
  // Of each character of an unknown word that no space will end: a blind guess
  // among the labels. Any cheaper, and one unknown word would swallow a line.
  float unspaced_score_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_MODEL_H_
