// The work of each frame, but for making children.

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

namespace tfal::ctc {
namespace {

// What a frame costs when a constraint allows none of its labels and the blank
// is impossible too. Without it no hypothesis would be left.
constexpr double kForcedBlankScore = -1e4;
// A frame that costs less than this has not had its best labels forbidden.
constexpr double kBlockedScore = 0.5;

}  // namespace

PrefixSearch::PrefixSearch(const Labels& labels, uint32_t beam_width,
                           double beam_margin)
    : width_(beam_width),
      separator_(labels.separator()),
      hope_(beam_width),
      candidates_(beam_width, beam_margin),
      labels_(labels.size(), {kNotSelected, -1}) {
  ReserveBeam(1);
}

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
  candidates_.ForgetOverflow();
  hope_.Reset();
  has_pattern_ = scorer.traits().pattern != nullptr;
  is_constrained_ = has_pattern_ || scorer.traits().constrains;
  if (has_pattern_) {
    guide_.Begin(scorer, pruning.pattern_limits);
    width_ = PatternGuide::Capacity(pruning.pattern_limits.width);
    candidates_.StopPruning();
  }
  const int32_t label = scorer.labels().label_before_text();
  tree_.Reset(label, 0);
  traces_.Reset();
  beam_[0] = {0,           0,     {0, 0, Traces::kCommitted}, kNoAlignments,
              tree_.kRoot, label, contexts_.Reset(scorer)};
  size_ = 1;
  leading_rank_ = 0;
  CompactTree();
}

// The blank is the frame's peak and all that is selected, so no rank changes.
void PrefixSearch::PassBlank() {
  for (uint32_t i = 0; i < size_; ++i) {
    beam_[i].on_blank = beam_[i].all();
    beam_[i].on_label = kNoAlignments;
  }
  all_on_blank_ = true;
}

// Most frames of a good model have one label. If all prefixes just go on with
// it, or it is beyond doubt and all just add it, none is weighed against its
// own children. Returns whether that was so; if not, the beam is as it was.
inline bool PrefixSearch::FollowLoneLabel(const ScannedFrame& frame) {
  const int32_t label = frame.labels[0];
  const uint32_t size = size_;
  const Entry* const beam = beam_.data();
  const bool is_certain = frame.blank_logit == kNotSelected;
  if (!is_certain && beam[0].on_blank.sum != kImpossible) return false;
  uint32_t repeats = 0, after_blank = 0;
  for (uint32_t i = 0; i < size; ++i) {
    repeats += beam[i].last_label() == label;
    after_blank += beam[i].on_blank.sum != kImpossible;
    parent_places_[i] = i;
  }
  if (repeats == size && after_blank == 0) {
    ProlongLabel(frame);
    return true;
  }
  if (!is_certain) return false;
  if (repeats > 0 && (!all_on_blank_ || label == separator_)) return false;
  if (scorer_->Ways(label) != 1) return false;
  ReplaceWithChildren(label);
  labels_[label].logit = frame.peak;
  AdoptCandidates(frame);
  return true;
}

// Every alignment ends in the frame's one label, so all prefixes gain alike.
inline void PrefixSearch::ProlongLabel(const ScannedFrame& frame) {
  const double score = double{frame.selected[0]} - frame.peak;
  const double blank_score = double{frame.blank_logit} - frame.peak;
  const double either = log_add_(score, blank_score);
  const float log_posterior = frame.LogProbability(frame.selected[0]);
  const uint32_t size = size_;
  traces_.Reserve(size);
  for (uint32_t i = 0; i < size; ++i) {
    Entry& entry = beam_[i];
    entry.rank += either;
    entry.total += either;
    entry.on_blank = entry.on_label.Plus(blank_score);
    entry.on_label = entry.on_label.Plus(score);
    entry.on_label.trace = traces_.Add(entry.on_label.trace, frame_,
                                       entry.last_move, log_posterior);
  }
  leading_rank_ += either;
}

void PrefixSearch::Step(ScannedFrame& frame, Pacer& pacer) {
  if (has_failed_) return;
  if (frame.peak - frame.blank_logit > pruning_.blank_margin) {
    frame.blank_logit = kNotSelected;
  }
  if (!(frame.count == 1 && !is_constrained_ && FollowLoneLabel(frame))) {
    WeighLabels(frame, pacer);
  }
  if (recorder_ && !has_failed_) {
    recorder_->AddFrame(RecordedBeam(), traces_, frame, frame_);
  }
  hope_.NoteBeamSize(size_);
  for (int i = 0; i < frame.count; ++i) {
    labels_[frame.labels[i]].logit = kNotSelected;
  }
  if (contexts_.HoldsMoreThan(4 * size_ + kSpareContexts)) {
    CompactContexts(/*keeps_candidates=*/false);
  }
  if (tree_.size() >= compact_tree_at_) CompactTree();
}

inline void PrefixSearch::WeighLabels(ScannedFrame& frame, Pacer& pacer) {
  if (has_pattern_) {
    frame = guide_.Select(frame, beam_.data(), size_, contexts_);
  }
  ListCandidates(frame, pacer);
  if (has_pattern_) has_failed_ = !guide_.Prune(candidates_, contexts_);
  // Labels are selected among those that a constraint allows.
  if (scorer_->traits().constrains) {
    const double best = BestAllowedScore();
    if (best < -kBlockedScore && frame.source->SelectMore(best, frame)) {
      if (recorder_) recorder_->ForgetRivals();
      ListCandidates(frame, pacer);
    }
    has_failed_ = candidates_.best_rank() == kImpossible;
  }
  if (!has_failed_) AdoptCandidates(frame);
}

// What the frame cost the best candidate, leaving out the scorer's share.
double PrefixSearch::BestAllowedScore() const {
  const Entry* best = &candidates_[0];
  for (uint32_t i = 1; i < candidates_.size(); ++i) {
    if (candidates_[i].rank > best->rank) best = &candidates_[i];
  }
  const Entry& before =
      beam_[tree_[best->node < 0 ? ~best->node : best->node].payload];
  return best->total + ContextOf(before).bias - leading_rank_;
}

void PrefixSearch::ListCandidates(const ScannedFrame& frame, Pacer& pacer) {
  for (int i = 0; i < frame.count; ++i) {
    labels_[frame.labels[i]] = {frame.selected[i], -1};
  }
  const double least_gap = KeepPrefixes(frame);
  if (scorer_->traits().constrains) KeepLifeline();
  candidates_.ApplyMargin();
  TryLabels(frame, least_gap, pacer);
}

// Makes a candidate of each prefix in the beam, with the mass that reaches it
// from its parent. Returns a gap that all of them reach.
inline double PrefixSearch::KeepPrefixes(const ScannedFrame& frame) {
  const uint32_t size = size_;
  const double blank_score = double{frame.blank_logit} - frame.peak;
  const double reference = leading_rank_;
  // Most prefixes get only the blank. They rest, and are not touched unless
  // they survive. But a constraint looks at each candidate's entry.
  const bool rests = !is_constrained_;
  candidates_.Begin(reference, rests ? size : 0);
  candidates_.Reserve(size);
  Entry* const beam = beam_.data();
  float* const gaps = gaps_.data();
  float* const new_gaps = candidates_.gaps();
  LabelInFrame* const labels = labels_.data();
  int32_t* const repeated = parent_places_.data();
  uint32_t repeats = 0;
  double least_gap = 0;
  for (uint32_t i = 0; i < size; ++i) {
    const double gap = beam[i].rank - reference;
    least_gap = std::min(least_gap, gap);
    gaps[i] = gap;
    new_gaps[i] = gap + blank_score;
    AppendIf<int32_t>(labels[beam[i].last_label()].logit > kNotSelected, i,
                      repeated, repeats);
  }
  double best = rests ? reference + blank_score : kImpossible;
  for (uint32_t i = 0; i < size && !rests; ++i) {
    candidates_[i] = beam[i].Rested(blank_score);
    best = std::max(best, candidates_[i].rank);
  }

  for (uint32_t i = 0; i < repeats; ++i) {
    const uint32_t place = repeated[i];
    const Entry& old = beam[place];
    const int32_t label = old.last_label();
    const NodeId parent_node = tree_[old.node].parent;
    uint32_t parent = tree_[std::max(parent_node, 0)].payload;
    if (parent >= size || beam[parent].node != parent_node) parent = size;
    const uint32_t candidate = rests ? size + i : place;
    repeats_[i] = {place, candidate, parent,
                   std::exchange(labels[label].first_repeat, i)};
    const Alignments all = old.all();
    const Alignments on_blank = all.Plus(blank_score);
    // A separator after a separator changes no text, so it stays on the node.
    Alignments on_label = label == separator_ ? all : old.on_label;
    if (parent != size) {
      on_label = Union(on_label, beam[parent].Before(label), log_add_);
    }
    on_label = on_label.Plus(double{labels[label].logit} - frame.peak);
    const double total = blank_score == kImpossible
                             ? on_label.sum
                             : log_add_(on_blank.sum, on_label.sum);
    const double rank = total + ContextOf(old).bias;
    candidates_[candidate] = {rank,     total,         on_blank,   on_label,
                              old.node, old.last_move, old.context};
    new_gaps[place] = kNotSelected;
    new_gaps[candidate] = rank - reference;
    best = std::max(best, rank);
  }
  candidates_.Resize(rests ? size + repeats : size, best);
  return least_gap + blank_score;
}

// Under a constraint, the leaders may be stuck in a word that was never spoken.
// So the best prefix that can end is always kept, and the margin counts from
// it, which lets its children through.
void PrefixSearch::KeepLifeline() {
  uint32_t best = size_;
  for (uint32_t i = 0; i < size_; ++i) {
    if ((best == size_ || candidates_[i].rank > candidates_[best].rank) &&
        scorer_->CanEnd(ContextOf(candidates_[i]))) {
      best = i;
    }
  }
  if (best == size_ || candidates_[best].rank == kImpossible) {
    if (scorer_->traits().has_lexicon) return;
    best = &Leader() - beam_.data();
    candidates_[best].on_blank = beam_[best].all().Plus(kForcedBlankScore);
    Retotal(candidates_[best]);
  }
  // A lexicon has so many short words that its leaders are seldom stuck.
  candidates_.SetLifeline(best,
                          scorer_->traits().has_lexicon ? 0 : -kImpossible);
}

inline void PrefixSearch::AdoptCandidates(const ScannedFrame& frame) {
  const uint32_t size = size_ = candidates_.ListSurvivors();
  if (size >= repeats_.size()) ReserveBeam(size);
  Entry* const beam = beam_.data();
  const int32_t* const survivors = candidates_.survivors();
  const int32_t resting = candidates_.resting();
  const double blank_score = double{frame.blank_logit} - frame.peak;
  uint32_t i = 0;
  for (; i < size && survivors[i] < resting; ++i) {
    beam[i] = beam[survivors[i]].Rested(blank_score);
    tree_[beam[i].node].payload = i;
  }
  all_on_blank_ = i == size;
  traces_.Reserve(size);
  for (; i < size; ++i) {
    // Read before the copy, so that nothing waits for its writes.
    const Entry& candidate = candidates_[survivors[i]];
    NodeId node = candidate.node;
    const Move move = candidate.last_move;
    const TraceId trace = candidate.on_label.trace;
    const float logit = labels_[LabelOf(move)].logit;
    Entry& entry = beam[i] = candidate;
    if (node < 0) {
      bool added;
      node = tree_.Child(~node, move, &added);
    }
    entry.node = node;
    tree_[node].payload = i;
    // Impossible alignments get a step too, which is cheaper than a branch.
    entry.on_label.trace =
        traces_.Add(trace, frame_, move, frame.LogProbability(logit));
  }
  leading_rank_ = candidates_.best_rank();
}

// Leaves room for the lifeline, and for a parent that is not in the beam.
void PrefixSearch::ReserveBeam(uint32_t size) {
  const uint32_t capacity = std::min(2 * size + 16, width_ + 2);
  beam_.resize(capacity);
  gaps_.resize(capacity + simd::kPadding);
  gaps_before_.resize(capacity + simd::kPadding);
  parent_places_.resize(capacity + simd::kPadding);
  parent_contexts_.resize(capacity);
  repeats_.resize(capacity);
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

}  // namespace tfal::ctc
