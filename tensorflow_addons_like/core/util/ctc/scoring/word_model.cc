#include "tensorflow_addons_like/core/util/ctc/scoring/word_model.h"

namespace tfal::ctc {

bool WordModel::ReadRare(const Stroke& stroke, State& state) const {
  state.knows_end = false;
  const bool in_word = state.prefix != WordList::kWordStart;
  const bool in_number = in_word && !HasLetters(state);
  const WordList::Node longer = list_->Follow(state.prefix, stroke.key);
  // The rest of an outer mark's bytes begin no word.
  if (stroke.kind == Stroke::kJoin ||
      (stroke.kind == Stroke::kRest && !in_word &&
       longer == WordList::kUnlisted)) {
    return true;
  }
  if (stroke.kind == Stroke::kOuterMark) {
    // A model that lists the word with its mark scores the two together.
    if (in_word && (*list_)[longer].word != WordList::kNoWord) return false;
    state.space_due |=
        HasLetters(state) && (stroke.uses & Stroke::kBeforeSpace);
    EndWord(state);
    if (stroke.token) {
      ++state.units;
      state.lm_score += tokens_.Score(*stroke.token, state.history);
    }
    return true;
  }
  if (stroke.ends_word()) {
    EndWord(state);
    return true;
  }
  if (stroke.kind == Stroke::kInnerMark && longer == WordList::kUnlisted &&
      !(in_word && (stroke.uses & Stroke::kInWords)) &&
      !(in_number && (stroke.uses & Stroke::kInNumbers))) {
    return false;
  }
  if (stroke.kind == Stroke::kUnspaced) {
    // A bonus for each word would pay for breaking words up.
    ++state.units;
    state.space_due = false;
    state.spelling_score += unspaced_score_;
    state.prefix = longer;
    return true;
  }
  BeginOrGoOn(state);
  if (HasLetters(state)) {
    for (const char byte : stroke.key) Spell(byte, state);
    return true;
  }
  if (stroke.kind != Stroke::kRest) state.spelling_score += kDigitScore;
  state.prefix = longer;
  return true;
}

}  // namespace tfal::ctc
