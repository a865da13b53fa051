// The work of each frame.

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

namespace tfal::ctc {
namespace {

constexpr uint32_t kSpareContexts = 256;
constexpr float kNotSelected = -std::numeric_limits<float>::infinity();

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
  if (has_pattern_) {
    guide_.Begin(scorer, pruning.pattern_limits);
    width_ = PatternGuide::Capacity(pruning.pattern_limits.width);
    candidates_.StopPruning();
  }
  const int32_t label = scorer.labels().label_before_text();
  tree_.Reset(label, 0);
  traces_.Reset();
  beam_[0] = {0,           0,     {0, 0, Traces::kCommitted}, kNoAlignments,
              tree_.kRoot, label, contexts_.Reset(scorer),    Entry::kNoMove};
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

// Many labels of a good model are beyond doubt. If all prefixes just go on with
// the label, or all just add it, none is weighed against its own children.
// Returns whether that was so; if not, the beam is as it was.
inline bool PrefixSearch::FollowCertainLabel(const ScannedFrame& frame) {
  const int32_t label = frame.labels[0];
  const uint32_t size = size_;
  uint32_t repeats = 0, after_blank = 0;
  for (uint32_t i = 0; i < size; ++i) {
    repeats += beam_[i].last_label() == label;
    after_blank += beam_[i].on_blank.sum != kImpossible;
    parent_places_[i] = i;
    parent_contexts_[i] = beam_[i].context;
  }
  if (repeats == size && after_blank == 0) {
    traces_.Reserve(size);
    for (uint32_t i = 0; i < size; ++i) {
      TraceId& trace = beam_[i].on_label.trace;
      trace = traces_.Add(trace, frame_, beam_[i].last_move, -frame.log_sum);
    }
    return true;
  }
  if (repeats > 0 && (!all_on_blank_ || label == separator_)) return false;
  if (scorer_->Ways(label) != 1) return false;
  candidates_.Begin(leading_rank_);
  if (pruning_.recombining != Recombining::kNone) futures_.Reset(2 * size);
  AddChildren(label, 0, size);
  candidates_.ApplyMargin();
  labels_[label].logit = frame.peak;
  AdoptCandidates(frame);
  return true;
}

void PrefixSearch::Step(ScannedFrame& frame, Pacer& pacer) {
  if (has_failed_) return;
  const bool drops_blank =
      frame.peak - frame.blank_logit > pruning_.blank_margin;
  if (drops_blank) frame.blank_logit = kNotSelected;
  if (!(drops_blank && frame.count == 1 && FollowCertainLabel(frame))) {
    WeighLabels(frame, pacer);
  }
  if (recorder_ && !has_failed_) {
    recorder_->AddFrame(RecordedBeam(), traces_, frame, frame_);
  }
  hope_.NoteBeamSize(size_);
  for (int i = 0; i < frame.count; ++i) {
    labels_[frame.labels[i]].logit = kNotSelected;
  }
  if (contexts_.HoldsMoreThan(4 * size_ + kSpareContexts)) CompactContexts(0);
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

// Takes the labels best first, so that the threshold rises early, and each of
// them after all prefixes in one loop, whose branches then follow the label.
void PrefixSearch::ListCandidates(const ScannedFrame& frame, Pacer& pacer) {
  for (int i = 0; i < frame.count; ++i) {
    labels_[frame.labels[i]] = {frame.selected[i], -1};
  }
  KeepPrefixes(frame);
  if (scorer_->traits().constrains) KeepLifeline();
  candidates_.ApplyMargin();
  for (int choice = 0; choice < frame.count; ++choice) {
    pacer.Advance(candidates_.size());
    const double score = double{frame.selected[choice]} - frame.peak;
    if (leading_rank_ + score < candidates_.threshold()) break;
    TryLabel(frame.labels[choice], score);
    candidates_.ApplyMargin();
    candidates_.ApplyWidth();
    // Bounds the memory of a frame with many labels.
    if (contexts_.HoldsMoreThan(8 * width_ + 2 * kSpareContexts)) {
      if (has_pattern_) guide_.Prune(candidates_, contexts_);
      candidates_.DropLosers(size_);
      CompactContexts(candidates_.size());
    }
  }
}

// Makes a candidate of each prefix in the beam, with the mass that reaches it
// from its parent.
inline void PrefixSearch::KeepPrefixes(const ScannedFrame& frame) {
  const uint32_t size = size_;
  const double blank_score = double{frame.blank_logit} - frame.peak;
  candidates_.Begin(leading_rank_);
  candidates_.Reserve(size);
  Entry* const beam = beam_.data();
  uint32_t* const repeated = parent_places_.data();
  double best = kImpossible;
  uint32_t repeats = 0;
  for (uint32_t i = 0; i < size; ++i) {
    const Entry& old = beam[i];
    const Alignments on_blank = old.all().Plus(blank_score);
    const double rank = on_blank.sum + ContextOf(old).bias;
    candidates_[i] = {rank,     on_blank.sum,  on_blank,    kNoAlignments,
                      old.node, old.last_move, old.context, Entry::kNoMove};
    candidates_.NoteRank(i, rank);
    best = std::max(best, rank);
    AppendIf(labels_[old.last_label()].logit > kNotSelected, i, repeated,
             repeats);
  }

  // A sentinel, which stands for every parent that is not in the beam.
  beam[size].total = kImpossible;
  beam[size].on_blank = beam[size].on_label = kNoAlignments;
  for (uint32_t i = 0; i < repeats; ++i) {
    const uint32_t place = repeated[i];
    const Entry& old = beam[place];
    const int32_t label = old.last_label();
    const NodeId parent_node = tree_[old.node].parent;
    const uint32_t last_seen =
        std::min(tree_[std::max(parent_node, 0)].payload, size);
    const uint32_t parent =
        Choose(beam[last_seen].node == parent_node, last_seen, size);
    repeats_[i] = {place, parent,
                   std::exchange(labels_[label].first_repeat, i)};
    Entry& entry = candidates_[place];
    // A separator after a separator changes no text, so it stays on the node.
    entry.on_label = Union(label == separator_ ? old.all() : old.on_label,
                           beam[parent].Before(label), log_add_)
                         .Plus(double{labels_[label].logit} - frame.peak);
    Retotal(entry);
    candidates_.NoteRank(place, entry.rank);
    best = std::max(best, entry.rank);
  }
  candidates_.Resize(size, best);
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

// Adds the children with this label that are not in the beam yet.
inline void PrefixSearch::TryLabel(int32_t label, double score) {
  const bool ways_vary = scorer_->traits().has_lexicon;
  const int ways = ways_vary ? CountWays(label, score) : scorer_->Ways(label);
  const int32_t first_repeat = labels_[label].first_repeat;
  // Only prefixes with one last label can have one future.
  if (pruning_.recombining != Recombining::kNone) {
    futures_.Reset(2 * (1 + ways) * size_);
    for (int32_t i = first_repeat; i >= 0; i = repeats_[i].next) {
      EnlistRepeat(repeats_[i].place);
    }
  }
  for (int way = 0; way < ways; ++way) {
    const Move move = MoveOf(label, way);
    for (int32_t i = first_repeat; i >= 0; i = repeats_[i].next) {
      Entry& repeated = beam_[repeats_[i].place];
      if (repeated.last_move != move) continue;
      beam_[repeats_[i].parent_place].covered_move = move;
      if (label == separator_) repeated.covered_move = move;
    }
    uint32_t parents = has_pattern_ ? ListParentsUnderPattern(move, score)
                       : ways_vary  ? ListParentsWithWay(move)
                                    : ListParents(move, score);
    if (pruning_.recombining == Recombining::kAll &&
        scorer_->traits().is_flat && parents > 0 && !has_pattern_) {
      parents = DropOutranked(move, score, parents);
    }
    if (parents > 0) AddChildren(move, score, parents);
  }
}

// A child whose acoustic score alone puts it under the threshold is never built
// or scored.
inline uint32_t PrefixSearch::ListParents(Move move, double score) {
  const uint32_t size = size_;
  const double floor = candidates_.threshold() - score;
  uint32_t* const places = parent_places_.data();
  ContextId* const contexts = parent_contexts_.data();
  double* const ranks = parent_ranks_.data();
  uint32_t parents = 0;
  for (uint32_t i = 0; i < size; ++i) {
    const Entry& parent = beam_[i];
    const double rank = ranks[parents] = parent.RankBefore(LabelOf(move));
    contexts[parents] = parent.context;
    AppendIf((rank >= floor) & (parent.covered_move != move), i, places,
             parents);
  }
  return parents;
}

// Returns the most that a prefix has whose children might stay.
int PrefixSearch::CountWays(int32_t label, double score) {
  const double floor = candidates_.threshold() - score;
  ways_.clear();
  int most = 0;
  for (uint32_t i = 0; i < size_; ++i) {
    const double room = beam_[i].RankBefore(label) - floor;
    if (!(room >= 0)) continue;
    const Scorer::WayRange ways =
        scorer_->WaysAfter(ContextOf(beam_[i]), label, room);
    if (ways.begin >= ways.end) continue;
    ways_.emplace_back(i, ways);
    most = std::max(most, ways.end);
  }
  return most;
}

uint32_t PrefixSearch::ListParentsWithWay(Move move) {
  const int way = WayOf(move);
  uint32_t parents = 0;
  for (const auto& [place, ways] : ways_) {
    parent_contexts_[parents] = beam_[place].context;
    AppendIf((way >= ways.begin) & (way < ways.end) &
                 (beam_[place].covered_move != move),
             place, parent_places_.data(), parents);
  }
  return parents;
}

uint32_t PrefixSearch::ListParentsUnderPattern(Move move, double score) {
  const double floor = pruning_.pattern_limits.floor - score;
  uint32_t parents = 0;
  guide_.ForEachParent(LabelOf(move), [&](uint32_t place) {
    const Entry& parent = beam_[place];
    parent_contexts_[parents] = parent.context;
    AppendIf((parent.Before(LabelOf(move)).best >= floor) &
                 (parent.covered_move != move),
             place, parent_places_.data(), parents);
  });
  return parents;
}

// Under a flat scorer all children have one future, so those without hope are
// known from their parents. A space that may be a doubled one is the exception.
inline uint32_t PrefixSearch::DropOutranked(Move move, double score,
                                            uint32_t parents) {
  const int32_t label = LabelOf(move);
  const std::string& spelling = scorer_->labels().spelling(label);
  if (spelling.empty() || (spelling[0] == ' ' && label != separator_)) {
    return parents;
  }
  uint32_t* const places = parent_places_.data();
  const double* const ranks = parent_ranks_.data();
  double best_rank = kImpossible;
  for (uint32_t i = 0; i < parents; ++i)
    best_rank = std::max(best_rank, ranks[i]);
  const double floor = candidates_.best_rank() - hope_.margin() - score;
  // Even the best may have lost already, to a prefix of the beam.
  for (int32_t i = labels_[label].first_repeat; i >= 0 && best_rank < floor;
       i = repeats_[i].next) {
    const Entry& rival = candidates_[repeats_[i].place];
    if (rival.RankOnLabel() >= best_rank + score) {
      if (recorder_) RecordOutranked(move, score, parents, floor, 0);
      return 0;
    }
  }
  const size_t best = std::find(ranks, ranks + parents, best_rank) - ranks;
  const uint64_t text = contexts_[parent_contexts_[best]].text_hash;
  if (recorder_) RecordOutranked(move, score, parents, floor, text);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < parents; ++i) {
    const ContextId context = parent_contexts_[kept] = parent_contexts_[i];
    const bool is_same_text = contexts_[context].text_hash == text;
    AppendIf((ranks[i] >= floor) | is_same_text, uint32_t{places[i]}, places,
             kept);
  }
  return kept;
}

inline void PrefixSearch::AddChildren(Move move, double score,
                                      uint32_t parents) {
  candidates_.Reserve(parents);
  ContextId context =
      contexts_.Extend(*scorer_, move, parent_contexts_.data(), parents);
  const uint32_t stride = contexts_.stride();
  const double threshold = candidates_.threshold();
  double best = kImpossible;
  uint32_t count = candidates_.size();
  for (uint32_t i = 0; i < parents; ++i, context += stride) {
    const Entry& parent = beam_[parent_places_[i]];
    const Context& child = contexts_[context];
    const Alignments on_label = parent.Before(LabelOf(move)).Plus(score);
    const double rank = on_label.sum + child.bias;
    // Always written, and counted only if it stays.
    candidates_[count] = {rank,     on_label.sum,  kNoAlignments,
                          on_label, ~parent.node,  move,
                          context,  Entry::kNoMove};
    candidates_.NoteRank(count, rank);
    best = std::max(best, rank);
    const bool stays = rank >= threshold;
    if (pruning_.recombining != Recombining::kNone) {
      uint32_t& champion = futures_.FindOrAdd(RivalKey(child), count, stays);
      if (champion != count) {
        count += stays && Recombine(champion, count);
        continue;
      }
    }
    count += stays;
  }
  candidates_.Resize(count, best);
}

inline void PrefixSearch::AdoptCandidates(const ScannedFrame& frame) {
  const uint32_t size = size_ = candidates_.ListSurvivors();
  if (size >= repeats_.size()) ReserveBeam(size);
  traces_.Reserve(size);
  for (uint32_t i = 0; i < size; ++i) {
    Entry& entry = beam_[i] = candidates_.survivor(i);
    if (entry.node < 0) {
      bool added;
      entry.node = tree_.Child(~entry.node, entry.last_move, &added);
    }
    tree_[entry.node].payload = i;
    // Impossible alignments get a step too, which is cheaper than a branch.
    entry.on_label.trace =
        traces_.Add(entry.on_label.trace, frame_, entry.last_move,
                    frame.LogProbability(labels_[entry.last_label()].logit));
  }
  leading_rank_ = candidates_.best_rank();
  all_on_blank_ = false;
}

// Leaves room for the lifeline and the sentinel.
void PrefixSearch::ReserveBeam(uint32_t size) {
  const uint32_t capacity = std::min(2 * size + 16, width_ + 2);
  beam_.resize(capacity);
  parent_places_.resize(capacity);
  parent_contexts_.resize(capacity);
  parent_ranks_.resize(capacity);
  repeats_.resize(capacity);
}

// Frees the contexts that neither the beam nor the first `candidates` use.
void PrefixSearch::CompactContexts(uint32_t candidates) {
  contexts_.Compact(size_ + candidates, [&](const auto& keep) {
    for (uint32_t i = 0; i < size_; ++i) keep(beam_[i].context);
    for (uint32_t i = 0; i < candidates; ++i) keep(candidates_[i].context);
  });
  contexts_.ForgetOthers(*scorer_);
}

}  // namespace tfal::ctc
