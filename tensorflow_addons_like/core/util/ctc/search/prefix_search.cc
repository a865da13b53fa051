#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"

namespace tfal::ctc {
namespace {

constexpr int64_t kMinNodesToCompact = 2048;

}  // namespace

PrefixSearch::PrefixSearch(const Labels& labels, uint32_t beam_width)
    : width_(beam_width),
      separator_(labels.separator()),
      hope_(HopeMargin(beam_width)),
      beam_(2),
      candidates_(beam_width),
      labels_(labels.size(), {kNotSelected, -1}),
      repeats_(2) {}

void PrefixSearch::Begin(const Scorer& scorer, const Pruning& pruning,
                         LatticeRecorder* recorder) {
  recorder_ = recorder;
  if (recorder_) recorder_->Begin(separator_);
  scorer_ = &scorer;
  pruning_ = pruning;
  frame_ = 0;
  offset_ = 0;
  all_on_blank_ = true;
  has_failed_ = false;
  candidates_.Reset(pruning.margin);
  const int32_t label = scorer.labels().label_before_text();
  tree_.Reset(label, 0);
  traces_.Reset();
  beam_[0] = {0,           0,     {0, 0, Traces::kCommitted}, kNoAlignments,
              tree_.kRoot, label, contexts_.Reset(scorer)};
  size_ = 1;
  leading_rank_ = 0;
  CompactTree();
}

// Frees the contexts that the beam does not use.
void PrefixSearch::CompactContexts(bool keeps_candidates) {
  const uint32_t end = keeps_candidates ? candidates_.size() : 0;
  contexts_.Compact(size_ + end, [&](const auto& keep) {
    for (uint32_t i = 0; i < size_; ++i) keep(beam_[i].context);
    for (uint32_t i = candidates_.resting(); i < end; ++i) {
      keep(candidates_[i].context);
    }
  });
  contexts_.ForgetOthers(*scorer_);
}

void PrefixSearch::CompactTree() {
  if (tree_.size() > 1) {
    std::vector<NodeId> nodes(size_);
    for (uint32_t i = 0; i < size_; ++i) nodes[i] = beam_[i].node;
    tree_.Compact(nodes.data(), size_, /*keep_trunk=*/false);
    for (uint32_t i = 0; i < size_; ++i) beam_[i].node = nodes[i];
  }
  compact_tree_at_ = kMinNodesToCompact + int64_t{4} * tree_.size();
}

// The sanitizer builds run this after every frame.
void PrefixSearch::CheckInvariants() const {
  assert(size_ >= 1 && size_ <= width_ && size_ < beam_.size());
  for (uint32_t i = 0; i < size_; ++i) {
    [[maybe_unused]] const Entry& entry = beam_[i];
    assert(contexts_.Holds(entry.context));
    assert(entry.node >= 0 && entry.node < tree_.size());
    // This also shows that no prefix is in the beam twice.
    assert(tree_[entry.node].payload == i);
    assert(tree_[entry.node].label == entry.last_move);
    assert(std::isfinite(entry.rank) && entry.rank <= leading_rank_ + 1e-3);
    assert(entry.total >= std::max(entry.on_blank.sum, entry.on_label.sum));
    assert(entry.on_blank.sum >= entry.on_blank.best);
    assert(entry.on_label.sum >= entry.on_label.best);
    assert(!all_on_blank_ || entry.on_label.sum == kImpossible);
  }
}

bool PrefixSearch::IsLarge() const {
  return beam_.size() > 1 << 12 || tree_.capacity() > 1 << 16 ||
         frame_ > 1 << 18;
}

}  // namespace tfal::ctc
