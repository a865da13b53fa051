#include "tensorflow_addons_like/core/util/ctc/search/policies/guided_search.h"

#include <algorithm>
#include <cmath>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"

namespace tfal::ctc {
namespace {

uint64_t KeyOf(uint64_t state, int32_t label) { return state << 32 | label; }

// The most that a path from the cell can still earn, less the best path's
// score.
double Bound(const Layer::Cell& cell) { return -cell.score - cell.lag; }

}  // namespace

GuidedSearch::GuidedSearch(const Policy& policy, const Labels& labels,
                           uint32_t beam_width, LabelSelection selection)
    : PrefixSearch(labels, beam_width),
      policy_(policy),
      blank_(labels.blank()),
      lookahead_(policy, labels, beam_width, selection) {}

void GuidedSearch::Begin(const Scorer& scorer, Pruning pruning,
                         float label_margin, LatticeRecorder* recorder) {
  // The trellis needs more room where it misjudges paths. It is blind to
  // hotwords. Without look-aheads it is blind to a model too and, if it is
  // pruned, to what a path that is stuck in a long word has yet to pay.
  const Scorer::Traits& traits = scorer.traits();
  const bool is_blind =
      traits.has_hotwords ||
      (policy_.look_aheads.empty() && (!traits.is_flat || !policy_.is_exact));
  const double room = (is_blind ? pruning.margin : 0) +
                      (traits.has_hotwords ? kMostHotwordAdvance : 0);
  lookahead_.Begin(pruning.margin,
                   is_blind ? pruning.margin
                            : std::min<double>(pruning.margin, label_margin),
                   std::isinf(room) ? 0 : room);
  pruning.margin += room;
  PrefixSearch::Begin(scorer, pruning, recorder);
  leads_on_label_ = false;
}

void GuidedSearch::Advance(const HeldFrame& frame, bool logits_last,
                           Pacer& pacer) {
  if (!has_failed_)
    SearchReady(lookahead_.Hold(frame, logits_last, pacer), pacer);
}

void GuidedSearch::Finish(Pacer& pacer) {
  has_failed_ = has_failed_ || !SearchAll(pacer);
}

// Returns whether an allowed text fits the frames.
bool GuidedSearch::SearchAll(Pacer& pacer) {
  do {
    const int frames = lookahead_.Finish(pacer);
    if (frames < 0) return false;
    SearchReady(frames, pacer);
  } while (!has_failed_ && lookahead_.holds_frames());
  return !has_failed_;
}

void GuidedSearch::SearchReady(int frames, Pacer& pacer) {
  if (frames <= 0) return;
  for (int slot = 1; slot <= frames && !has_failed_; ++slot) {
    Step(slot, pacer);
    if (!has_failed_) EndFrame(lookahead_[slot].frame.log_sum);
  }
  if (has_failed_) return;
  IndexUseful(frames);
  const Entry& leader = Leader();
  leads_on_label_ = &LeadingEnd(leader) == &leader.on_label;
  lookahead_.Release(
      frames, CellOf(leader, leads_on_label_ ? leader.last_label() : blank_),
      pacer);
}

void GuidedSearch::Step(int slot, Pacer& pacer) {
  const ScannedFrame frame = SelectUseful(slot);
  const double blank_score = frame.Score(frame.blank_logit);
  if (frame.count == 0) {
    // The bounds foresaw this blank, so no rank changes.
    for (uint32_t i = 0; i < size_; ++i) {
      const double rank = beam_[i].rank;
      (beam_[i] = beam_[i].Rested(blank_score)).rank = rank;
    }
    all_on_blank_ = true;
    return;
  }
  IndexUseful(slot);
  states_.resize(size_);

  // 1. Each prefix stays as it is, through the blank or its last label.
  candidates_.Begin(leading_rank_, /*resting=*/0);
  candidates_.Reserve(size_);
  for (uint32_t i = 0, repeats = 0; i < size_; ++i) {
    Entry& entry = labels_[beam_[i].last_label()].logit > kNotSelected
                       ? KeepRepeat(i, i, repeats++, frame)
                       : candidates_[i] = beam_[i].Rested(blank_score);
    entry.rank = Rank(entry);
    states_[i] = scorer_->GraphStates(ContextOf(entry));
    candidates_.Improve(i);
  }
  candidates_.Resize(size_, kImpossible);
  // 2. Each useful label makes children.
  for (int i = 0; i < frame.count; ++i) {
    pacer.Advance(candidates_.size());
    candidates_.ApplyMargin();
    AddChildren(frame.labels[i], frame.Score(frame.selected[i]));
    BoundContexts(size_);
  }
  // 3. The best of all these candidates are the next beam.
  candidates_.ApplyMargin();
  has_failed_ = candidates_.best_rank() == kImpossible;
  if (!has_failed_) AdoptCandidates(frame);
  TidyUp(frame);
}

// Selects the labels of the paths that the backward pass found.
ScannedFrame GuidedSearch::SelectUseful(int slot) {
  const HeldFrame& held = lookahead_[slot].frame;
  layer_ = &lookahead_[slot].layer;
  selected_labels_.clear();
  selected_logits_.clear();
  for (const Layer::Index index : layer_->useful) {
    const Layer::Cell& cell = layer_->cells[index];
    const int32_t label = cell.label;
    if (label == blank_ || labels_[label].logit > kNotSelected) continue;
    labels_[label].logit = cell.logit;
    selected_labels_.push_back(label);
    selected_logits_.push_back(labels_[label].logit);
  }
  ScannedFrame frame = held;
  frame.count = selected_labels_.size();
  frame.labels = selected_labels_.data();
  frame.selected = selected_logits_.data();
  return frame;
}

void GuidedSearch::IndexUseful(int slot) {
  const Layer& before = lookahead_[slot - 1].layer;
  useful_cells_.Reset(layer_->useful.size() + layer_->links.size());
  for (const Layer::Index index : layer_->useful) {
    const Layer::Cell& cell = layer_->cells[index];
    useful_cells_.FindOrAdd(KeyOf(cell.state, cell.label), index);
    if (cell.label == blank_) continue;
    for (Layer::Index i = cell.link; i != Layer::kNone;
         i = layer_->links[i].previous) {
      useful_cells_.FindOrAdd(
          ~KeyOf(before.cells[layer_->links[i].source].state, cell.label), 0);
    }
  }
}

void GuidedSearch::AddChildren(int32_t label, double score) {
  ways_.resize(size_);
  uint32_t children = 0;
  for (uint32_t i = 0; i < size_; ++i) {
    bool is_source = false;
    for (const Policy::State state : states_[i]) {
      is_source |= state != ConstraintGraph::kDead &&
                   useful_cells_.Find(~KeyOf(state, label), 1) == 0;
    }
    children += ways_[i] =
        is_source ? scorer_->WaysAfter(ContextOf(beam_[i]), label) : 0;
  }
  const bool recombines = pruning_.recombining != Recombining::kNone;
  if (recombines) BeginRecombining(label, children);
  candidates_.Reserve(children);
  // Whether the child is a candidate already.
  const auto is_in_beam = [&](uint32_t parent, Move move) {
    for (int32_t i = labels_[label].first_repeat; i >= 0;
         i = repeats_[i].next) {
      const Repeat& repeat = repeats_[i];
      if (beam_[repeat.place].last_move == move &&
          (repeat.parent_place == parent ||
           (label == separator_ && repeat.place == parent))) {
        return true;
      }
    }
    return false;
  };
  const uint32_t first = candidates_.size();
  uint32_t end = first;
  double best = kImpossible;
  for (uint32_t i = 0; i < size_; ++i) {
    const Entry& parent = beam_[i];
    const Alignments on_label = parent.Before(label).Plus(score);
    for (int way = 0; way < ways_[i] && on_label.sum != kImpossible; ++way) {
      const Move move = MoveOf(label, way);
      if (is_in_beam(i, move)) continue;
      Entry& child = candidates_[end] = {
          0,
          on_label.sum,
          kNoAlignments,
          on_label,
          ~parent.node,
          move,
          contexts_.Extend(*scorer_, move, &parent.context, 1)};
      child.rank = RankOf(child, child.on_label);
      if (!(child.rank - leading_rank_ >= candidates_.threshold())) {
        contexts_.DropLast();
        continue;
      }
      candidates_.NoteRank(end++, child.rank);
      best = std::max(best, child.rank);
    }
  }
  if (recombines) RecombineChildren(first, end);
  candidates_.Resize(end, best);
}

inline Layer::Index GuidedSearch::CellOf(const Entry& entry,
                                         int32_t label) const {
  Layer::Index best = Layer::kNone;
  for (const Policy::State state : scorer_->GraphStates(ContextOf(entry))) {
    if (state == ConstraintGraph::kDead) continue;
    const Layer::Index cell =
        useful_cells_.Find(KeyOf(state, label), Layer::kNone);
    if (best == Layer::kNone ||
        (cell != Layer::kNone &&
         Bound(layer_->cells[cell]) > Bound(layer_->cells[best]))) {
      best = cell;
    }
  }
  return best;
}

// `end` is one of the entry's two.
inline double GuidedSearch::RankOf(const Entry& entry,
                                   const Alignments& end) const {
  const double past = end.sum + ContextOf(entry).bias;
  if (past == kImpossible) return past;
  const Layer::Index cell =
      CellOf(entry, &end == &entry.on_blank ? blank_ : entry.last_label());
  return cell == Layer::kNone ? kImpossible : past + Bound(layer_->cells[cell]);
}

double GuidedSearch::Rank(const Entry& entry) const {
  return std::max(RankOf(entry, entry.on_blank), RankOf(entry, entry.on_label));
}

const Alignments& GuidedSearch::LeadingEnd(const Entry& entry) const {
  const bool on_label =
      entry.on_label.sum != kImpossible &&
      RankOf(entry, entry.on_label) > RankOf(entry, entry.on_blank);
  return on_label ? entry.on_label : entry.on_blank;
}

bool GuidedSearch::Flush(Pacer& pacer) {
  // Half a word may be dropped, but half a pattern might never match.
  if (has_failed_ ||
      !(policy_.graph->lists_words || lookahead_.LeaderCanEnd())) {
    return false;
  }
  if (!SearchAll(pacer) || !PrefixSearch::Flush(pacer)) return false;
  leads_on_label_ = !all_on_blank_;
  lookahead_.Restart(scorer_->GraphStates(ContextOf(beam_[0])),
                     all_on_blank_ ? blank_ : beam_[0].last_label());
  return true;
}

void GuidedSearch::AppendLeadingTokens(std::vector<Token>& tokens) {
  const Entry& leader = Leader();
  traces_.AppendTo((leads_on_label_ ? leader.on_label : leader.on_blank).trace,
                   tokens);
  if (!has_failed_) lookahead_.AppendBestTokens(frame_, tokens);
}

}  // namespace tfal::ctc
