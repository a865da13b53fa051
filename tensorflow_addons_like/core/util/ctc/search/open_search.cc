#include "tensorflow_addons_like/core/util/ctc/search/open_search.h"

#include <algorithm>
#include <limits>
#include <string>

#include "tensorflow_addons_like/core/util/base/branch_free.h"

namespace tfal::ctc {

void OpenSearch::Step(ScannedFrame& frame, Pacer& pacer) {
  if (parent_contexts_.size() <= size_) {
    parent_contexts_.resize(beam_.size());
    parent_places_.resize(beam_.size() + simd::kPadding);
    gaps_.resize(beam_.size() + simd::kPadding);
    gaps_before_.resize(gaps_.size());
  }
  if (frame.peak - frame.blank_logit > blank_margin_) {
    frame.blank_logit = kNotSelected;
  }
  SelectLabels(frame);
  if (frame.count > 1 || !FollowLoneLabel(frame)) {
    // 1. Each prefix stays as it is, through the blank or its last label.
    const double least_gap = KeepPrefixes(frame);
    // 2. Each selected label makes children of the prefixes that it may keep.
    TryLabels(frame, least_gap, pacer);
    // 3. The best of all these candidates are the next beam.
    AdoptCandidates(frame);
  }
  TidyUp(frame);
}

void OpenSearch::PrefetchLabels(const int32_t* labels, int count) const {
  const bool reads_spellings = scorer_->traits().is_flat;
  for (int i = 0; i < count; ++i) {
    __builtin_prefetch(&labels_[labels[i]]);
    if (reads_spellings) {
      __builtin_prefetch(&scorer_->labels().spelling(labels[i]));
    }
  }
  scorer_->PrefetchLabels(labels, count);
}

// Returns a gap that all the candidates reach. Most prefixes get only the
// blank. They rest: they are not touched unless they survive.
inline double OpenSearch::KeepPrefixes(const ScannedFrame& frame) {
  const uint32_t size = size_;
  const double blank_score = frame.Score(frame.blank_logit);
  const double reference = leading_rank_;
  candidates_.Begin(reference, /*resting=*/size);
  candidates_.Reserve(size);
  const Entry* const beam = beam_.data();
  float* const gaps = gaps_.data();
  float* const new_gaps = candidates_.gaps();
  const LabelInFrame* const labels = labels_.data();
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
  double best = reference + blank_score;
  for (uint32_t i = 0; i < repeats; ++i) {
    const double rank = KeepRepeat(repeated[i], size + i, i, frame).rank;
    new_gaps[repeated[i]] = kNotSelected;
    new_gaps[size + i] = rank - reference;
    best = std::max(best, rank);
  }
  candidates_.Resize(size + repeats, best);
  candidates_.ApplyMargin();
  return least_gap + blank_score;
}

// Takes the labels best first, so that the threshold rises early, and each of
// them after all prefixes in one loop, whose branches then follow the label.
inline void OpenSearch::TryLabels(const ScannedFrame& frame, double least_gap,
                                  Pacer& pacer) {
  const uint32_t kept = candidates_.size();
  // A child whose acoustic score alone puts it under the floor is never built
  // or scored. A full beam's worst is no floor for the best label if the scorer
  // may lift that.
  double floor = candidates_.threshold();
  candidates_.ApplyWidth(size_, least_gap);
  if (candidates_.threshold() > floor && !scorer_->MayLift(frame.labels[0])) {
    floor = candidates_.threshold();
  }
  for (int choice = 0; choice < frame.count; ++choice) {
    pacer.Advance(candidates_.size());
    const double score = frame.Score(frame.selected[choice]);
    if (score < floor) break;
    TryLabel(frame.labels[choice], score, floor - score);
    candidates_.ApplyMargin();
    candidates_.ApplyWidth();
    floor = candidates_.threshold();
    BoundContexts(kept);
  }
}

// Adds the children with this label that are not in the beam yet, of the
// parents whose gaps reach `floor`.
inline void OpenSearch::TryLabel(int32_t label, double score, double floor) {
  const int ways = scorer_->Ways(label);
  const int32_t first_repeat = labels_[label].first_repeat;
  // Only prefixes with one last label can have one recombination key.
  const bool recombines = pruning_.recombining != Recombining::kNone &&
                          (size_ > 1 || ways > 1 || first_repeat >= 0);
  if (recombines) BeginRecombining(label, ways * size_);
  for (int way = 0; way < ways; ++way) {
    const Move move = MoveOf(label, way);
    const float* const gaps =
        first_repeat < 0 ? gaps_.data() : GapsBefore(move);
    uint32_t parents =
        kernels_.list_reaching(gaps, size_, floor, parent_places_.data());
    if (pruning_.recombining == Recombining::kAll &&
        scorer_->traits().is_flat && parents > 0) {
      parents = DropOutranked(gaps, move, score, parents);
    }
    if (parents > 0) AddChildren(move, score, parents, recombines);
  }
}

// How far each prefix's alignments that may go on with the move are under the
// leader. It is NaN for a prefix whose child is in the beam already.
inline const float* OpenSearch::GapsBefore(Move move) {
  constexpr float kCovered = std::numeric_limits<float>::quiet_NaN();
  float* const gaps = gaps_before_.data();
  std::copy_n(gaps_.data(), size_, gaps);
  const int32_t label = LabelOf(move);
  for (int32_t i = labels_[label].first_repeat; i >= 0; i = repeats_[i].next) {
    const Repeat& repeat = repeats_[i];
    const Entry& repeated = beam_[repeat.place];
    gaps[repeat.place] += repeated.on_blank.sum - repeated.total;
    if (repeated.last_move != move) continue;
    gaps[repeat.parent_place] = kCovered;
    if (label == separator_) gaps[repeat.place] = kCovered;
  }
  return gaps;
}

inline void OpenSearch::AddChildren(Move move, double score, uint32_t parents,
                                    bool recombines) {
  const Entry* const beam = beam_.data();
  const int32_t* const places = parent_places_.data();
  ContextId* const parent_contexts = parent_contexts_.data();
  for (uint32_t i = 0; i < parents; ++i) {
    parent_contexts[i] = beam[places[i]].context;
  }
  candidates_.Reserve(parents);
  ContextId context =
      contexts_.Extend(*scorer_, move, parent_contexts, parents);
  const uint32_t stride = contexts_.stride();
  const double threshold = candidates_.threshold();
  const double reference = leading_rank_;
  Entry* const entries = &candidates_[0];
  float* const gaps = candidates_.gaps();
  double best = kImpossible;
  const uint32_t first = candidates_.size();
  uint32_t end = first;
  for (uint32_t i = 0; i < parents; ++i, context += stride) {
    const Entry& parent = beam[places[i]];
    const Alignments on_label = parent.Before(LabelOf(move)).Plus(score);
    const double rank = on_label.sum + contexts_[context].bias;
    // Always written, and counted only if it stays.
    entries[end] = {rank,         on_label.sum, kNoAlignments, on_label,
                    ~parent.node, move,         context};
    gaps[end] = rank - reference;
    best = std::max(best, rank);
    end += rank - reference >= threshold;
  }
  if (recombines) RecombineChildren(first, end);
  candidates_.Resize(end, best);
}

// The blank is the frame's peak and all that is selected, so no rank changes.
void OpenSearch::PassBlank() {
  for (uint32_t i = 0; i < size_; ++i) {
    beam_[i].on_blank = beam_[i].all();
    beam_[i].on_label = kNoAlignments;
  }
  all_on_blank_ = true;
}

// Most frames of a good model have one label. If all prefixes just go on with
// it, or it is beyond doubt and all just add it, none is weighed against its
// own children. Returns whether that was so; if not, the beam is as it was.
inline bool OpenSearch::FollowLoneLabel(const ScannedFrame& frame) {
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
  candidates_.Begin(leading_rank_, /*resting=*/0);
  const bool recombines =
      pruning_.recombining != Recombining::kNone && size > 1;
  if (recombines) BeginRecombining(label, size);
  AddChildren(label, 0, size, recombines);
  candidates_.ApplyMargin();
  AdoptCandidates(frame);
  return true;
}

// Every alignment ends in the frame's one label, so all prefixes gain alike.
inline void OpenSearch::ProlongLabel(const ScannedFrame& frame) {
  const double score = frame.Score(frame.selected[0]);
  const double blank_score = frame.Score(frame.blank_logit);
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

// Under a flat scorer all children have one key, so those without hope are
// known from their parents. A space that may be a doubled one is the exception.
inline uint32_t OpenSearch::DropOutranked(const float* gaps, Move move,
                                          double score, uint32_t parents) {
  const int32_t label = LabelOf(move);
  const std::string& spelling = scorer_->labels().spelling(label);
  if (spelling.empty() || (spelling[0] == ' ' && label != separator_)) {
    return parents;
  }
  int32_t* const places = parent_places_.data();
  const int32_t best = *std::max_element(
      places, places + parents,
      [gaps](int32_t a, int32_t b) { return gaps[a] < gaps[b]; });
  const double best_rank = beam_[best].RankBefore(label);
  const double floor = candidates_.best_rank() - hope_ - score;
  // Even the best may have lost already, to a prefix of the beam.
  for (int32_t i = labels_[label].first_repeat; i >= 0 && best_rank < floor;
       i = repeats_[i].next) {
    const Entry& rival = candidates_[repeats_[i].candidate];
    if (RankOnLabel(rival) >= best_rank + score) {
      if (recorder_) RecordOutranked(move, score, parents, floor, 0);
      return 0;
    }
  }
  const uint64_t text = ContextOf(beam_[best]).text_hash;
  if (recorder_) RecordOutranked(move, score, parents, floor, text);
  const float least_gap = floor - leading_rank_;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < parents; ++i) {
    const int32_t place = places[i];
    const bool is_same_text = ContextOf(beam_[place]).text_hash == text;
    AppendIf((gaps[place] >= least_gap) | is_same_text, place, places, kept);
  }
  return kept;
}

// Builds the children that a flat scorer's shortcut spares the search.
void OpenSearch::RecordOutranked(Move move, double score, uint32_t parents,
                                 double floor, uint64_t spared_text) {
  for (uint32_t i = 0; i < parents; ++i) {
    const Entry& parent = beam_[parent_places_[i]];
    if (parent.RankBefore(LabelOf(move)) >= floor ||
        ContextOf(parent).text_hash == spared_text) {
      continue;
    }
    Entry child = {};
    child.on_blank = kNoAlignments;
    child.on_label = parent.Before(LabelOf(move)).Plus(score);
    if (child.on_label.sum == kImpossible) continue;
    child.last_move = move;
    child.context = contexts_.Extend(*scorer_, move, &parent.context, 1);
    recorder_->NoteRival(child, ContextOf(child));
    contexts_.DropLast();
  }
}

}  // namespace tfal::ctc
