// Tens of thousands of pieces may begin a word, and in an unclear frame
// thousands are within the beam. So such a state tries the labels that the open
// search would. If few of those fit it, its own best make up the number.

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/search/policies/trellis.h"

namespace tfal::ctc {
namespace {

// Looking a label up takes about as long as passing over this many arcs.
constexpr size_t kArcsPerLookUp = 8;
// Where no path can take a frame's best labels, as in a word that is not
// listed, many others are about as likely. Trying 256 found no better texts.
constexpr size_t kTriedWhenStuck = 32;

}  // namespace

void Viterbi::LeaveBySelected(const Source& source) {
  size_t fitting = 0;
  for (int i = 0; i < frame_->count; ++i) {
    const Choice choice = {frame_->selected[i], frame_->labels[i]};
    const double most = frame_->Score(choice.logit) + policy_.most_gain;
    if (!Reaches(source.score + most, choice.logit)) return;
    const auto arcs = graph_.ArcsBy(source.best->state, choice.label);
    fitting += !arcs.empty();
    CrossAll(source, arcs, choice);
  }
  wide_sources_.push_back({&source, fitting});
}

// These come last, when the threshold is at its highest.
void Viterbi::FinishWideSources() {
  // Without a beam, the threshold does not tell how the best path fared.
  const bool is_stuck =
      std::isinf(limits_.beam) ||
      threshold_ + limits_.beam < best_source_ - choice_margin_;
  const size_t wanted = is_stuck ? kTriedWhenStuck : kFewestChoices;
  for (const auto [source, fitting] : wide_sources_) {
    if (fitting < wanted) LeaveByUnselected(*source, wanted - fitting);
  }
}

// Takes the state's best labels of those that the frame pass did not select.
void Viterbi::LeaveByUnselected(const Source& source, size_t wanted) {
  const Policy::State state = source.best->state;
  const int last = frame_->count - 1;
  const Choice last_selected =
      last < 0 ? Choice{frame_->best_logit, -1}
               : Choice{frame_->selected[last], frame_->labels[last]};
  float least = LeastLogit(source.score);
  if (least > last_selected.logit) return;
  Choice best[kTriedWhenStuck + 1];
  size_t count = 0;
  const auto offer = [&](Choice choice) {
    if (!(last_selected < choice)) return;
    size_t at = count;
    for (; at > 0 && choice < best[at - 1]; --at) best[at] = best[at - 1];
    best[at] = choice;
    count = std::min(count + 1, wanted);
    // Labels come in order, so a later one loses a tie.
    if (count == wanted) {
      least = std::nextafter(best[count - 1].logit, Layer::kUseless);
    }
  };
  // It goes through the labels that are high enough, or through its arcs.
  const SparseAutomaton::Arcs arcs = graph_.ArcsOf(state);
  if (Sift() * kArcsPerLookUp < arcs.size()) {
    for (int i = 0; i < sifted_; ++i) {
      const Choice choice = {sifted_logits_[i], sifted_labels_[i]};
      if (choice.logit >= least && !graph_.ArcsBy(state, choice.label).empty())
        offer(choice);
    }
  } else {
    int32_t previous = -1;
    for (const SparseAutomaton::Arc arc : arcs) {
      const int32_t label = graph_.sole_members[arc.symbol];
      if (frame_->logits[label] >= least &&
          std::exchange(previous, label) != label) {
        offer({frame_->logits[label], label});
      }
    }
  }
  for (size_t i = 0; i < count; ++i) {
    CrossAll(source, graph_.ArcsBy(state, best[i].label), best[i]);
  }
}

// Lists the labels that may reach the threshold, once in each step.
size_t Viterbi::Sift() {
  if (sifted_ >= 0) return sifted_;
  const int classes = graph_.symbols.size();
  if (!sifted_labels_) {
    sifted_logits_.reset(new float[classes + simd::kPadding]);
    sifted_labels_.reset(new int32_t[classes + simd::kPadding]);
  }
  return sifted_ = kernels_.select(frame_->logits, classes, blank_,
                                   LeastLogit(best_source_),
                                   sifted_labels_.get(), sifted_logits_.get());
}

}  // namespace tfal::ctc
