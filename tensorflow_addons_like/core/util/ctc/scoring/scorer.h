// Everything that a prefix's text adds to its acoustic score. The search calls
// this once per new prefix, so the hot path is inline.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

inline constexpr double kImpossible = -std::numeric_limits<double>::infinity();

struct Weights {
  double lm_weight = 0;
  double word_bonus = 0;
  double unknown_penalty = 0;
};

// What is known about a prefix's text.
struct Context {
  // The weighted sum of all that follows, with the look-ahead for an unfinished
  // word or phrase. kImpossible if the vocabulary forbids the prefix.
  double bias;
  // A hash of all that can affect later scores.
  uint64_t future;
  uint64_t text_hash;
  double lm_score;
  double hotword_score;
  int32_t units;
  lm::State lm_state;
  // Of the unfinished word: its place in the lexicon, and its price as an
  // unknown one.
  Lexicon::Trie::Node word_prefix;
  float spelling_score;
  Hotwords::State hotword_states[2];
  SpellingModel::History spelling_history;
  bool in_word;
  // A label model scores a separator only once a word follows it.
  bool space_due;
};

// A view of a decoder's parts, which must outlive it.
class Scorer {
 public:
  // `model` and `hotwords` may be null.
  Scorer(const Labels& labels, const Lexicon& lexicon, const lm::Model* model,
         LmUnit unit, const Weights& weights, const HotwordKeys& hotword_keys,
         const Hotwords* hotwords);

  // The same, with one call's hotwords too. They may be null.
  Scorer With(const Hotwords* call_hotwords) const;

  const Labels& labels() const { return *labels_; }
  bool closed() const { return closed_; }

  // What a label adds to the text, to a word of the lexicon and to a hotword.
  struct Spelling {
    int32_t label;
    std::string_view text;
    std::string_view word_key;
    std::string_view hotword_key;
  };
  // The same for the usual label, one byte within a word, which needs no loop.
  struct Letter {
    int32_t label;
    std::array<char, 1> text;
    std::array<char, 1> word_key;
    std::string_view hotword_key;
  };
  Spelling Spell(int32_t label) const;
  std::optional<Letter> AsLetter(const Spelling& spelling) const;

  Context Start() const;
  // `Spelled` is one of the two above.
  template <typename Spelled>
  [[gnu::always_inline]] inline Context Extend(Context context,
                                               const Spelled& next) const;
  // Whether `next` gives all prefixes one future, at one price. Without any
  // weights, only a word break that may be a repeat does not.
  bool Levels(const Spelling& next) const {
    return weightless_ && hotword_sets_ == 0 && !next.text.empty() &&
           (next.text[0] != ' ' || next.label == labels_->separator());
  }

  // Hints for what Extend will read. GCC drops a function that only prefetches,
  // unless it is inlined.
  [[gnu::always_inline]] void PrefetchLetter(const Context& context,
                                             char byte) const {
    lexicon_->trie().PrefetchChild(context.word_prefix, byte);
  }
  void PrefetchWordEnd(const Context& context) const {
    const lm::WordId word = lexicon_->trie()[context.word_prefix].word;
    if (word_model_ && word != Lexicon::kNoWord) {
      model_->Anticipate(context.lm_state, word);
    }
  }

  // Whether the text may end here.
  bool CanEnd(const Context& context) const {
    return !closed() || context.word_prefix == kWordStart ||
           lexicon_->trie()[context.word_prefix].word != Lexicon::kNoWord;
  }
  // Ends the word and the sentence, which takes back every look-ahead.
  Context End(Context context) const;
  // Whether one text's spellings may have one bias, but different `lm_score`s.
  bool bias_hides_lm_score() const {
    return counts_labels_ && model_ != nullptr && !weighs_model_;
  }

 private:
  static constexpr Lexicon::Trie::Node kWordStart = Lexicon::Trie::kRoot;
  static constexpr Lexicon::Trie::Node kOffLexicon = Lexicon::Trie::kNowhere;

  static uint64_t Mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
  }

  template <typename Spelled>
  void ExtendText(const Spelled& next, Context& context) const;
  void EndTextWord(Context& context) const;
  void ExtendWord(char byte, Context& context) const;
  // Returns false if the vocabulary forbids the word.
  [[gnu::always_inline]] inline bool EndWord(Context& context) const;
  float WordLookAhead(const Context& context) const;
  [[gnu::always_inline]] inline double ExtendLabelModel(int32_t label,
                                                        Context& context) const;
  double ScoreToken(lm::WordId token, lm::State& state) const;
  double Bias(const Context& context, double lm_look_ahead) const;
  uint64_t Future(const Context& context, int32_t label) const;

  const Labels* labels_;
  const Lexicon* lexicon_;
  const lm::Model* model_;
  const HotwordKeys* hotword_keys_;
  const Hotwords* hotwords_[2] = {};
  int hotword_sets_ = 0;
  Weights weights_;
  bool word_model_;
  bool counts_labels_;
  bool closed_;
  bool spells_words_;
  bool weighs_model_;
  bool weightless_;
  // Added to the model's score for <unk>.
  double unknown_offset_ = 0;
  float unknown_look_ahead_ = 0;
};

inline void Scorer::EndTextWord(Context& context) const {
  context.text_hash =
      context.in_word ? Mix(context.text_hash, ' ') : context.text_hash;
  context.in_word = false;
}

inline Scorer::Spelling Scorer::Spell(int32_t label) const {
  Spelling spelling = {label, labels_->spelling(label), {}, {}};
  if (spells_words_) spelling.word_key = lexicon_->key(label);
  if (hotword_sets_ > 0) spelling.hotword_key = hotword_keys_->OfLabel(label);
  return spelling;
}

inline std::optional<Scorer::Letter> Scorer::AsLetter(
    const Spelling& spelling) const {
  const std::string_view key =
      spells_words_ ? spelling.word_key : spelling.text;
  if (spelling.text.size() != 1 || key.size() != 1 || key[0] == ' ' ||
      !labels_->has_boundary()) {
    return std::nullopt;
  }
  return Letter{
      spelling.label, {spelling.text[0]}, {key[0]}, spelling.hotword_key};
}

template <typename Spelled>
inline void Scorer::ExtendText(const Spelled& next, Context& context) const {
  constexpr bool kIsLetter = std::is_same_v<Spelled, Letter>;
  if (!kIsLetter && !labels_->has_boundary()) {
    for (const uint8_t byte : next.text) {
      context.text_hash = Mix(context.text_hash, byte);
    }
    context.units += !counts_labels_ && !next.text.empty();
    return;
  }
  for (const uint8_t byte : next.text) {
    const bool letter = kIsLetter || byte != ' ';
    const uint64_t hash = Mix(context.text_hash, byte);
    context.text_hash = (letter | context.in_word) ? hash : context.text_hash;
    context.units += letter & !context.in_word & !counts_labels_;
    context.in_word = letter;
  }
}

inline double Scorer::ScoreToken(lm::WordId token, lm::State& state) const {
  if (model_ == nullptr) return 0;
  const lm::Transition transition = model_->Score(state, token);
  state = transition.next;
  return transition.score + (token == lm::kUnknownWord ? unknown_offset_ : 0);
}

inline void Scorer::ExtendWord(char byte, Context& context) const {
  if (word_model_) {
    context.spelling_score +=
        lexicon_->spelling_model().Score(byte, context.spelling_history);
  }
  context.word_prefix = lexicon_->trie().Follow(context.word_prefix, byte);
}

inline bool Scorer::EndWord(Context& context) const {
  if (context.word_prefix == kWordStart) return true;
  lm::WordId word = lexicon_->trie()[context.word_prefix].word;
  if (word == Lexicon::kNoWord) {
    if (closed()) return false;
    word = lm::kUnknownWord;
  }
  if (word_model_) {
    context.lm_score += ScoreToken(word, context.lm_state);
    if (word == lm::kUnknownWord) {
      context.lm_score +=
          context.spelling_score +
          lexicon_->spelling_model().Score(' ', context.spelling_history);
    }
  }
  context.word_prefix = kWordStart;
  context.spelling_score = 0;
  context.spelling_history = SpellingModel::kWordStart;
  return true;
}

// The better of the likeliest word that begins so, and an unknown one.
inline float Scorer::WordLookAhead(const Context& context) const {
  return std::max(unknown_look_ahead_ + context.spelling_score,
                  lexicon_->trie()[context.word_prefix].look_ahead);
}

// Returns the look-ahead for a space that is due.
inline double Scorer::ExtendLabelModel(int32_t label, Context& context) const {
  const std::string& spelling = labels_->spelling(label);
  if (labels_->separator() != Labels::kNoSeparator && spelling == " ") {
    context.space_due = context.units > 0;
  } else if (!spelling.empty()) {
    if (context.space_due) {
      context.lm_score += ScoreToken(lexicon_->space_token(), context.lm_state);
    }
    if (model_ != nullptr) {
      context.lm_score += ScoreToken(lexicon_->token(label), context.lm_state);
    }
    context.units += 1 + context.space_due;
    context.space_due = false;
  }
  lm::State state = context.lm_state;
  return context.space_due ? ScoreToken(lexicon_->space_token(), state) : 0;
}

inline double Scorer::Bias(const Context& context, double lm_look_ahead) const {
  return weights_.lm_weight * (context.lm_score + lm_look_ahead) +
         weights_.word_bonus * (context.units + context.space_due) +
         context.hotword_score;
}

inline uint64_t Scorer::Future(const Context& context, int32_t label) const {
  uint64_t future = uint64_t{1} << 62 | uint64_t{context.in_word} << 61 |
                    uint64_t{context.space_due} << 60 | label;
  // A model without weight must not change what is merged.
  if (weighs_model_) {
    future = Mix(Mix(future, uint64_t{context.spelling_history} << 32),
                 uint64_t{context.lm_state} << 32 | context.word_prefix);
  } else if (closed()) {
    future = Mix(future, uint64_t{context.word_prefix} << 24);
  }
  if (hotword_sets_ > 0) {
    future = Mix(Mix(future, 0), uint64_t{context.hotword_states[0]} << 32 |
                                     context.hotword_states[1]);
  }
  return future;
}

template <typename Spelled>
inline Context Scorer::Extend(Context context, const Spelled& next) const {
  constexpr bool kIsLetter = std::is_same_v<Spelled, Letter>;
  ExtendText(next, context);
  double lm_look_ahead = 0;
  bool allowed = true;
  if (spells_words_) {
    for (const char byte : next.word_key) {
      if (kIsLetter || byte != ' ') {
        ExtendWord(byte, context);
      } else {
        allowed = allowed && EndWord(context);
      }
    }
    allowed &= !(closed_ && context.word_prefix == kOffLexicon);
    if (word_model_ && (kIsLetter || context.word_prefix != kWordStart)) {
      lm_look_ahead = WordLookAhead(context);
    }
  }
  if (counts_labels_) lm_look_ahead = ExtendLabelModel(next.label, context);
  double hotword_look_ahead = 0;
  const auto match = [&](const Hotwords& hotwords, Hotwords::State& state) {
    Hotwords::State moved = state;
    context.hotword_score += hotwords.Advance(next.hotword_key, moved);
    hotword_look_ahead += hotwords.LookAhead(state = moved);
  };
  if (hotword_sets_ > 0) {
    match(*hotwords_[0], context.hotword_states[0]);
    if (hotword_sets_ > 1) match(*hotwords_[1], context.hotword_states[1]);
  }
  context.bias =
      allowed ? Bias(context, lm_look_ahead) + hotword_look_ahead : kImpossible;
  context.future = Future(context, next.label);
  return context;
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_SCORER_H_
