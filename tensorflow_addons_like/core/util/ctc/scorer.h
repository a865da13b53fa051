// Everything that a prefix's text adds to its acoustic score. The search calls
// this once per new prefix, so the hot path is inline.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORER_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "tensorflow_addons_like/core/util/ctc/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/labels.h"
#include "tensorflow_addons_like/core/util/ctc/lexicon.h"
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
  bool closed() const { return lexicon_->closed(); }

  Context Start() const;
  void Extend(const Context& parent, int32_t label, Context& child) const;
  // Hints for what Extend will read, where spells_words(). GCC drops a function
  // that only prefetches, unless it is inlined.
  bool spells_words() const { return lexicon_->spells_words(); }
  char FirstKeyByte(int32_t label) const { return lexicon_->key(label)[0]; }
  [[gnu::always_inline]] void PrefetchLetter(const Context& context,
                                             char byte) const {
    lexicon_->trie().PrefetchChild(
        context.word_prefix == kOffLexicon ? kWordStart : context.word_prefix,
        byte);
  }
  void PrefetchWordEnd(const Context& context) const {
    if (!word_model_ || context.word_prefix == kWordStart ||
        context.word_prefix == kOffLexicon)
      return;
    const lm::WordId word = lexicon_->trie()[context.word_prefix].word;
    if (word != Lexicon::kNoWord) model_->Anticipate(context.lm_state, word);
  }

  // Whether the text may end here.
  bool CanEnd(const Context& context) const {
    return !closed() || context.word_prefix == kWordStart ||
           lexicon_->trie()[context.word_prefix].word != Lexicon::kNoWord;
  }
  // Ends the word and the sentence, which takes back every look-ahead.
  Context End(Context context) const;

 private:
  static constexpr Lexicon::Trie::Node kWordStart = Lexicon::Trie::kRoot;
  static constexpr Lexicon::Trie::Node kOffLexicon = ~kWordStart;

  static uint64_t Mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
  }

  void ExtendText(int32_t label, Context& context) const;
  void EndTextWord(Context& context) const;
  // These two return false if the vocabulary forbids the word.
  bool ExtendWord(char byte, Context& context) const;
  bool EndWord(Context& context) const;
  float WordLookAhead(const Context& context) const;
  double ExtendLabelModel(int32_t label, Context& context) const;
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
  // Added to the model's score for <unk>.
  double unknown_offset_ = 0;
  float unknown_look_ahead_ = 0;
};

inline void Scorer::EndTextWord(Context& context) const {
  context.text_hash =
      context.in_word ? Mix(context.text_hash, ' ') : context.text_hash;
  context.in_word = false;
}

inline void Scorer::ExtendText(int32_t label, Context& context) const {
  const std::string& spelling = labels_->spelling(label);
  if (!labels_->has_boundary()) {
    for (const uint8_t byte : spelling) {
      context.text_hash = Mix(context.text_hash, byte);
    }
    context.units += !counts_labels_ && !spelling.empty();
    return;
  }
  for (const uint8_t byte : spelling) {
    const bool letter = byte != ' ';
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

inline bool Scorer::ExtendWord(char byte, Context& context) const {
  if (word_model_) {
    context.spelling_score +=
        lexicon_->spelling_model().Score(byte, context.spelling_history);
  }
  if (context.word_prefix == kOffLexicon) return true;
  const auto child = lexicon_->trie().Child(context.word_prefix, byte);
  context.word_prefix = child == Lexicon::Trie::kRoot ? kOffLexicon : child;
  return context.word_prefix != kOffLexicon || !closed();
}

inline bool Scorer::EndWord(Context& context) const {
  if (context.word_prefix == kWordStart) return true;
  lm::WordId word = context.word_prefix == kOffLexicon
                        ? Lexicon::kNoWord
                        : lexicon_->trie()[context.word_prefix].word;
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
  if (context.word_prefix == kWordStart) return 0;
  const float unknown = unknown_look_ahead_ + context.spelling_score;
  if (context.word_prefix == kOffLexicon) return unknown;
  return std::max(unknown, lexicon_->trie()[context.word_prefix].look_ahead);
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
  if (weights_.lm_weight != 0 && model_ != nullptr) {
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

inline void Scorer::Extend(const Context& parent, int32_t label,
                           Context& child) const {
  child = parent;
  ExtendText(label, child);
  double lm_look_ahead = 0;
  if (lexicon_->spells_words()) {
    for (const char byte : lexicon_->key(label)) {
      if (!(byte == ' ' ? EndWord(child) : ExtendWord(byte, child))) {
        child.bias = kImpossible;
        return;
      }
    }
    if (word_model_) lm_look_ahead = WordLookAhead(child);
  }
  if (counts_labels_) lm_look_ahead = ExtendLabelModel(label, child);
  double hotword_look_ahead = 0;
  for (int set = 0; set < hotword_sets_; ++set) {
    Hotwords::State& state = child.hotword_states[set];
    child.hotword_score +=
        hotwords_[set]->Advance(hotword_keys_->OfLabel(label), state);
    hotword_look_ahead += hotwords_[set]->LookAhead(state);
  }
  child.bias = Bias(child, lm_look_ahead) + hotword_look_ahead;
  child.future = Future(child, label);
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORER_H_
