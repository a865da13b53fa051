#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {
namespace {

// A model's score for <unk> is often a token value such as -99, which would
// forbid every name, so it counts as at least this. A word pays for its
// spelling on top, and a label does not.
constexpr float kLowestUnknownWordScore = -9.5f;
constexpr float kLowestUnknownLabelScore = -20;

}  // namespace

Scorer::Scorer(const Labels& labels, const Lexicon& lexicon,
               const lm::Model* model, LmUnit unit, const Weights& weights,
               const HotwordKeys& hotword_keys, const Hotwords* hotwords)
    : labels_(&labels),
      lexicon_(&lexicon),
      model_(model),
      hotword_keys_(&hotword_keys),
      weights_(weights),
      word_model_(model != nullptr && unit == LmUnit::kWord),
      counts_labels_(unit == LmUnit::kLabel),
      closed_(lexicon.closed()),
      spells_words_(lexicon.spells_words()),
      weighs_model_(model != nullptr && weights.lm_weight != 0),
      weightless_(!weighs_model_ && weights.word_bonus == 0 && !closed_) {
  if (hotwords != nullptr) hotwords_[hotword_sets_++] = hotwords;
  if (model != nullptr) {
    const float listed =
        model->Score(model->empty_state(), lm::kUnknownWord).score;
    const float lowest = word_model_ && labels.has_boundary()
                             ? kLowestUnknownWordScore
                             : kLowestUnknownLabelScore;
    const double used = std::max(listed, lowest) - weights.unknown_penalty;
    unknown_offset_ = used - listed;
    unknown_look_ahead_ = static_cast<float>(used);
  }
}

Scorer Scorer::With(const Hotwords* call_hotwords) const {
  Scorer scorer = *this;
  if (call_hotwords != nullptr) {
    scorer.hotwords_[scorer.hotword_sets_++] = call_hotwords;
  }
  return scorer;
}

Context Scorer::Start() const {
  Context context = {};
  context.text_hash = 0x243f6a8885a308d3;  // Any start that no byte cancels.
  if (model_ != nullptr) context.lm_state = model_->start_state();
  for (int set = 0; set < hotword_sets_; ++set) {
    context.hotword_states[set] = hotwords_[set]->start();
  }
  context.future = Future(context, labels_->blank());
  return context;
}

Context Scorer::End(Context context) const {
  EndTextWord(context);
  context.space_due = false;
  if (!EndWord(context)) {
    context.bias = kImpossible;
    return context;
  }
  context.lm_score += ScoreToken(lm::kSentenceEnd, context.lm_state);
  for (int set = 0; set < hotword_sets_; ++set) {
    context.hotword_score +=
        hotwords_[set]->Advance(" ", context.hotword_states[set]);
  }
  context.bias = Bias(context, 0);
  return context;
}

}  // namespace tfal::ctc
