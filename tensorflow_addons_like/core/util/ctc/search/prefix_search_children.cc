// Which prefixes a frame's labels extend, and the children that come of it.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {

// Takes the labels best first, so that the threshold rises early, and each of
// them after all prefixes in one loop, whose branches then follow the label.
void PrefixSearch::TryLabels(const ScannedFrame& frame, double least_gap,
                             Pacer& pacer) {
  const uint32_t kept = candidates_.size();
  // A child whose acoustic score alone puts it under the floor is never built
  // or scored. A full beam's worst is no floor for the best label if the scorer
  // may lift that.
  double floor = candidates_.threshold();
  if (!is_constrained_) candidates_.ApplyWidth(size_, least_gap);
  if (candidates_.threshold() > floor && !scorer_->MayLift(frame.labels[0])) {
    floor = candidates_.threshold();
  }
  for (int choice = 0; choice < frame.count; ++choice) {
    pacer.Advance(candidates_.size());
    const double score = double{frame.selected[choice]} - frame.peak;
    if (score < floor) break;
    TryLabel(frame.labels[choice], score, floor - score);
    candidates_.ApplyMargin();
    candidates_.ApplyWidth();
    floor = candidates_.threshold();
    // Bounds the memory of a frame with many labels.
    if (contexts_.HoldsMoreThan(8 * width_ + 2 * kSpareContexts)) {
      if (has_pattern_) guide_.Prune(candidates_, contexts_);
      candidates_.DropLosers(kept);
      CompactContexts(/*keeps_candidates=*/true);
    }
  }
}

// The children with this label are the only candidates. `parent_places_` lists
// the whole beam.
void PrefixSearch::ReplaceWithChildren(int32_t label) {
  candidates_.Begin(leading_rank_, /*resting=*/0);
  const bool recombines =
      pruning_.recombining != Recombining::kNone && size_ > 1;
  if (recombines) keys_.Reset(2 * size_);
  AddChildren(label, 0, size_, recombines);
  candidates_.ApplyMargin();
}

// Adds the children with this label that are not in the beam yet, of the
// parents whose gaps reach `floor`.
inline void PrefixSearch::TryLabel(int32_t label, double score, double floor) {
  const bool ways_vary = scorer_->traits().has_lexicon;
  const int ways = ways_vary ? CountWays(label, score) : scorer_->Ways(label);
  const int32_t first_repeat = labels_[label].first_repeat;
  // Only prefixes with one last label can have one future.
  const bool recombines = pruning_.recombining != Recombining::kNone &&
                          (size_ > 1 || ways > 1 || first_repeat >= 0);
  if (recombines) {
    keys_.Reset(2 * (1 + ways) * size_);
    for (int32_t i = first_repeat; i >= 0; i = repeats_[i].next) {
      EnlistRepeat(repeats_[i].candidate);
    }
  }
  for (int way = 0; way < ways; ++way) {
    const Move move = MoveOf(label, way);
    const float* const gaps =
        first_repeat < 0 ? gaps_.data() : GapsBefore(move);
    uint32_t parents =
        has_pattern_ ? ListParentsUnderPattern(gaps, move, score)
        : ways_vary
            ? ListParentsWithWay(gaps, move)
            : kernels_.list_reaching(gaps, size_, floor, parent_places_.data());
    if (pruning_.recombining == Recombining::kAll &&
        scorer_->traits().is_flat && parents > 0 && !has_pattern_) {
      parents = DropOutranked(gaps, move, score, parents);
    }
    if (parents > 0) AddChildren(move, score, parents, recombines);
  }
}

// How far each prefix's alignments that may go on with the move are under the
// leader. It is NaN for a prefix whose child is in the beam already.
inline const float* PrefixSearch::GapsBefore(Move move) {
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

// Returns the most that a prefix has whose children might stay.
int PrefixSearch::CountWays(int32_t label, double score) {
  const double floor = leading_rank_ + candidates_.threshold() - score;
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

uint32_t PrefixSearch::ListParentsWithWay(const float* gaps, Move move) {
  const int way = WayOf(move);
  uint32_t parents = 0;
  for (const auto& [place, ways] : ways_) {
    AppendIf<int32_t>(
        (way >= ways.begin) & (way < ways.end) & !std::isnan(gaps[place]),
        place, parent_places_.data(), parents);
  }
  return parents;
}

uint32_t PrefixSearch::ListParentsUnderPattern(const float* gaps, Move move,
                                               double score) {
  const double floor = pruning_.pattern_limits.floor - score;
  uint32_t parents = 0;
  guide_.ForEachParent(LabelOf(move), [&](uint32_t place) {
    AppendIf<int32_t>((beam_[place].Before(LabelOf(move)).best >= floor) &
                          !std::isnan(gaps[place]),
                      place, parent_places_.data(), parents);
  });
  return parents;
}

// Under a flat scorer all children have one future, so those without hope are
// known from their parents. A space that may be a doubled one is the exception.
inline uint32_t PrefixSearch::DropOutranked(const float* gaps, Move move,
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
  const double floor = candidates_.best_rank() - hope_.margin() - score;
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

inline void PrefixSearch::AddChildren(Move move, double score, uint32_t parents,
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
  for (uint32_t place = first; place < end && recombines; ++place) {
    uint32_t& champion =
        keys_.FindOrAdd(RivalKey(ContextOf(entries[place])), place);
    if (champion != place && !Recombine(champion, place))
      candidates_.Drop(place);
  }
  candidates_.Resize(end, best);
}

}  // namespace tfal::ctc
