#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_model.h"

namespace tfal::ctc {

double WordModel::Extend(State& state, const Segmentation& next) const {
  for (const Stroke& stroke : next.strokes) {
    if (stroke.kind == Stroke::kLetters) {
      GoOn(state, stroke.key);
    } else if (stroke.kind == Stroke::kSpace) {
      EndWord(state);
      state.word.space_due = false;
    } else if (!ReadRare(stroke, state)) {
      return kImpossible;
    }
  }
  return Share(state, IsInWord(state) ? LookAhead(state.word) : 0);
}

bool WordModel::ReadRare(const Stroke& stroke, State& state) const {
  Word& word = state.word;
  word.knows_end = false;
  const bool in_word = IsInWord(state);
  const bool in_number = in_word && !HasLetters(word);
  const WordList::Node longer = list_->Follow(word.prefix, stroke.key);
  // The rest of an outer mark's bytes begin no word.
  if (stroke.kind == Stroke::kJoin ||
      (stroke.kind == Stroke::kRest && !in_word &&
       longer == WordList::kUnlisted)) {
    return true;
  }
  if (stroke.kind == Stroke::kOuterMark) {
    // A model that lists the word with its mark scores the two together.
    const bool is_listed =
        !is_closed_ && in_word && (*list_)[longer].word != WordList::kNoWord;
    if (is_listed) word.prefix = longer;
    // Initials need no space, as in "U.S.A." and "b.i.d.".
    const bool is_initial = stroke.key == "." && SpellingModel::IsAfterOneByte(
                                                     word.spelling_history);
    word.space_due |=
        HasLetters(word) && !is_initial && (stroke.uses & Stroke::kBeforeSpace);
    EndWord(state);
    if (stroke.token && !is_listed) {
      ++state.units;
      state.lm_score += tokens_.Score(*stroke.token, state.history);
    }
    return true;
  }
  if (stroke.ends_word()) {
    EndWord(state);
    return true;
  }
  if (!is_closed_ && stroke.kind == Stroke::kInnerMark &&
      longer == WordList::kUnlisted &&
      !(in_word && (stroke.uses & Stroke::kInWords)) &&
      !(in_number && (stroke.uses & Stroke::kInNumbers))) {
    return false;
  }
  if (stroke.kind == Stroke::kUnspaced) {
    // A bonus for each word would pay for breaking words up.
    ++state.units;
    word.space_due = false;
    word.spelling_score += unspaced_score_;
    word.prefix = longer;
    return true;
  }
  BeginOrGoOn(state);
  if (HasLetters(word)) {
    Spell(stroke.key, word);
    return true;
  }
  if (stroke.kind != Stroke::kRest) word.spelling_score += kDigitScore;
  word.prefix = longer;
  return true;
}

}  // namespace tfal::ctc
