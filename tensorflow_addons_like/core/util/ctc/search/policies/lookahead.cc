#include "tensorflow_addons_like/core/util/ctc/search/policies/lookahead.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"

namespace tfal::ctc {
namespace {

using Index = Layer::Index;
constexpr Index kNone = Layer::kNone;

constexpr int kAnchorInterval = 16;  // In frames.
// The scout sets out after as many frames as half the graph has states, within
// these. It is slow on a large graph, and an utterance soon ends by itself.
constexpr size_t kLeastWait = 64, kMostWait = 1024;
// Keeps a path that is just on the floor from being asked for again.
constexpr double kPastNeeded = 0.01;
// A floor further down would leave out next to nothing.
constexpr double kDeepest = 1 << 14;
// A trellis past a quarter of a gigabyte is cut into segments of this many
// frames, once the input ends. One that cannot wait for that may take four
// times as much, and is then pruned.
constexpr size_t kMostCells = 1 << 22;
constexpr int kSegment = 128;

}  // namespace

Lookahead::Lookahead(const Policy& policy, const Labels& labels,
                     uint32_t beam_width, LabelSelection selection)
    : policy_(policy),
      blank_(labels.blank()),
      classes_(labels.size()),
      width_(beam_width),
      viterbi_(policy, blank_, selection),
      slots_(1) {}

void Lookahead::Begin(double beam, double slack, double room) {
  room_ = room;
  beam_ = beam;
  slack_ = slack;
  is_exact_ = policy_.is_exact;
  lacks_classes_ = lost_exactness_ = false;
  plan_.clear();
  Restart({0, ConstraintGraph::kDead}, blank_);
}

void Lookahead::Restart(Scorer::StatePair states, int32_t label, double score) {
  slots_[0].layer.Start(states, label, blank_, score);
  floor_ = score - slack_ - kFirstLoss;
  held_ = scouted_ = marked_ = anchored_ = bridged_ = 0;
  bridge_.clear();
  Redo();
}

void Lookahead::Redo() {
  extended_ = cells_ = 0;
  left_out_ = kImpossible;
  best_tokens_.clear();
}

int Lookahead::Hold(const HeldFrame& frame, bool last, Pacer& pacer) {
  // No text can fit.
  if (slots_[held_].layer.cells.empty() && !has_overflowed()) return 0;
  if (++held_ == static_cast<int>(slots_.size())) slots_.emplace_back();
  Slot& slot = slots_[held_];
  slot.frame = frame;
  if (frame.blank_logit == kImpossible) {
    slot.frame.blank_logit = frame.peak + policy_.least_blank;
  }
  const bool copies = !last && policy_.is_exact;
  if (copies) {
    slot.copied_logits.assign(frame.logits, frame.logits + classes_);
    slot.frame.logits = slot.copied_logits.data();
  }
  Extend(pacer);
  is_large_ |=
      cells_ + (copies ? 8 + classes_ / 8 : 8) * size_t(held_) > 1 << 17;
  return held_ % kAnchorInterval == 0 ? SeekAnchor(pacer) : 0;
}

// Gives every frame its layer, or those of the next segment.
void Lookahead::Extend(Pacer& pacer) {
  while (extended_ < (plan_.empty() ? held_ : plan_.back().frames)) {
    const Layer& from = slots_[extended_].layer;
    Slot& slot = slots_[++extended_];
    const Viterbi::Limits limits =
        is_exact_
            ? Viterbi::Limits{floor_, -kImpossible, SIZE_MAX, slack_, room_}
            : Viterbi::Limits{kImpossible, beam_, width_, slack_, room_};
    left_out_ = std::max(left_out_,
                         viterbi_.Step(from, slot.frame, limits, slot.layer));
    slot.shown = kNone;
    cells_ += slot.layer.cells.size();
    pacer.Advance(slot.layer.cells.size());
    if (slot.frame.unlisted_logit != kImpossible && from.Best() != kNone) {
      const double most = from.cells[from.Best()].score +
                          slot.frame.Score(slot.frame.unlisted_logit);
      lacks_classes_ |= !is_exact_ || most >= floor_;
      if (most < floor_) left_out_ = std::max(left_out_, most);
    }
    if (is_exact_ && plan_.empty() &&
        cells_ > kMostCells * (can_wait() ? 1 : 4)) {
      is_exact_ = false;
      marked_ = anchored_ = 0;
      Redo();
    } else if (slot.layer.cells.empty()) {
      Deepen(kImpossible);
    }
  }
}

// Starts again if a path that was left out may score as much as `needed`, and
// returns whether it did. If no path is known yet, the depth doubles.
bool Lookahead::Deepen(double needed) {
  if (!is_exact_ || left_out_ == kImpossible || left_out_ < needed)
    return false;
  const Layer& first = slots_[0].layer;
  const double top = first.cells[first.Best()].score;
  const double floor = needed != kImpossible
                           ? needed - kPastNeeded
                           : top - 2 * (top - std::min(left_out_, floor_));
  // Among huge scores, rounding may keep it from falling.
  floor_ = floor < floor_ && top - floor <= kDeepest ? floor : kImpossible;
  Redo();
  return true;
}

int Lookahead::Finish(Pacer& pacer) {
  const auto may_end = [this](const Layer::Cell& cell) {
    return plan_.size() > 1 ? cell.IsAt(plan_.back().anchor)
                            : policy_.graph->Matches(cell.state);
  };
  double score;
  do {
    Extend(pacer);
    if (has_overflowed() && !Plan(pacer)) return -1;
    score = kImpossible;
    for (const Layer::Cell& cell : slots_[extended_].layer.cells) {
      if (may_end(cell)) score = std::max(score, cell.score);
    }
  } while (Deepen(score == kImpossible ? score : score - slack_));
  const int ready = extended_;
  if (score != kImpossible) {
    GoBack(anchored_ = ready, [&](const Layer::Cell& cell) {
      return may_end(cell) ? score - cell.score : -kImpossible;
    });
  }
  is_imposed_ = plan_.size() > 1;
  if (!plan_.empty()) plan_.pop_back();
  return score != kImpossible ? ready : -1;
}

// Follows every state to the end, and keeps only where each segment ends. The
// best path's cells there are anchors. Returns whether there is such a path.
bool Lookahead::Plan(Pacer& pacer) {
  std::vector<std::pair<int, std::vector<Layer::Cell>>> segments;
  scouted_ = 0;
  // The search's hypotheses lead to the last anchor, so that comes first.
  for (int begin = 0; begin < held_; begin = scouted_) {
    Scout(std::min(std::max(begin, bridged_) + kSegment, held_), pacer);
    segments.emplace_back(scouted_ - begin, scout_.cells);
    scout_.Mark();
  }
  Index cell = scout_.Best(policy_.graph);
  if (cell == kNone) return false;
  for (; !segments.empty(); segments.pop_back()) {
    plan_.push_back({segments.back().first, segments.back().second[cell]});
    cell = plan_.back().anchor.origin;
  }
  is_exact_ = true;
  floor_ = plan_.back().anchor.score - slack_ - kPastNeeded;
  Redo();
  Extend(pacer);
  return true;
}

void Lookahead::Scout(int end, Pacer& pacer) {
  if (scouted_ == 0) scout_ = slots_[0].layer;
  while (scouted_ < end) {
    const HeldFrame& frame = slots_[++scouted_].frame;
    viterbi_.Step(scout_, frame,
                  {kImpossible, -kImpossible, SIZE_MAX, 0, 0, /*links=*/false},
                  next_scout_);
    std::swap(scout_, next_scout_);
    pacer.Advance(scout_.cells.size());
    lacks_classes_ |= frame.unlisted_logit != kImpossible;
  }
  viterbi_.DropIncluded(scout_);
}

// Returns how many frames are ready: those up to the anchor before the new one.
// The frames between the two let a rival path find its way back to the best.
int Lookahead::SeekAnchor(Pacer& pacer) {
  if (is_exact_) {
    const int wait =
        std::clamp<size_t>(policy_.graph->size() / 2, kLeastWait, kMostWait);
    if (!policy_.may_agree || (scouted_ == 0 && held_ < wait)) return 0;
    Scout(held_, pacer);
  } else if (can_wait()) {
    return 0;
  }
  Layer& newest = is_exact_ ? scout_ : slots_[held_].layer;
  int ready = 0;
  if (marked_ > 0) {
    Index leader = newest.Best(policy_.graph);
    if (leader == kNone && (leader = newest.Best()) == kNone) return 0;
    const Index origin = newest.cells[leader].origin;
    const bool agree = std::all_of(
        newest.cells.begin(), newest.cells.end(), [=](const Layer::Cell& cell) {
          return cell.origin == origin || cell.score == kImpossible;
        });
    if (!agree && held_ - marked_ < policy_.patience) return 0;
    const Layer::Cell anchor = marked_cells_[origin];
    while (Deepen(anchor.score - slack_)) Extend(pacer);
    if (marked_ == 0) return 0;  // It has overflowed.
    GoBack(marked_, [&](const Layer::Cell& cell) {
      return cell.IsAt(anchor) ? 0 : -kImpossible;
    });
    if (!slots_[marked_].layer.useful.empty()) {
      is_imposed_ = !agree && policy_.is_exact;
      if (!agree && !policy_.is_exact) CutOffAllBut(origin);
      lost_exactness_ |= has_overflowed();
      ready = agree ? anchored_ : marked_;
      anchored_ = marked_;
    }
  }
  newest.Mark();
  marked_cells_ = newest.cells;
  marked_ = held_;
  return ready;
}

// Leaves only the paths through that cell of the marked frame. An exact trellis
// is made again instead, since those may have lost cells to the others.
void Lookahead::CutOffAllBut(Index origin) {
  for (int slot = marked_ + 1; slot <= held_; ++slot) {
    for (Layer::Cell& cell : slots_[slot].layer.cells) {
      if (cell.origin != origin) cell.score = kImpossible;
    }
  }
}

// The backward pass. `lag_of` gives each cell's lag in that slot.
template <typename LagOf>
void Lookahead::GoBack(int slot, LagOf lag_of) {
  for (int i = 0; i <= slot; ++i) {
    Layer& layer = slots_[i].layer;
    for (const Index cell : layer.useful)
      layer.cells[cell].lag = Layer::kUseless;
    layer.useful.clear();
  }
  const auto offer = [this](int slot, Index index, double lag, Index onward) {
    Layer& layer = slots_[slot].layer;
    Layer::Cell& cell = layer.cells[index];
    const float narrowed = std::max(lag, 0.0);
    if (!(lag <= slack_ + room_ && narrowed < cell.lag)) return;
    if (const HeldFrame& frame = slots_[slot].frame;
        lag > slack_ && slot > 0 &&
        !viterbi_.IsSelected(
            frame, cell.head == index ? frame.blank_logit : cell.logit)) {
      return;
    }
    if (cell.lag == Layer::kUseless) layer.useful.push_back(index);
    cell.lag = narrowed;
    cell.onward = onward;
  };
  Layer& last = slots_[slot].layer;
  for (Index i = 0; i < last.cells.size(); ++i) {
    offer(slot, i, lag_of(last.cells[i]), kNone);
  }
  for (; slot > 0; --slot) {
    const Layer& layer = slots_[slot].layer;
    const Layer& before = slots_[slot - 1].layer;
    for (const Index index : layer.useful) {
      const Layer::Cell& cell = layer.cells[index];
      layer.ForEachWayTo(
          index, slots_[slot].frame, before, [&](Index source, double score) {
            offer(slot - 1, source, cell.lag + (cell.score - score), index);
          });
    }
  }
}

void Lookahead::Release(int count, Index leader, Pacer& pacer) {
  bridge_.clear();
  best_tokens_.clear();
  for (int slot = count; slot < anchored_ && leader != kNone; ++slot) {
    leader = slots_[slot].layer.cells[leader].onward;
    AddToken(slot + 1, leader, slot - count, bridge_);
  }
  std::rotate(slots_.begin(), slots_.begin() + count,
              slots_.begin() + held_ + 1);
  for (int* slot : {&held_, &extended_, &scouted_, &marked_, &anchored_}) {
    *slot = std::max(*slot - count, 0);
  }
  bridged_ = anchored_;
  cells_ = 0;
  for (int slot = 1; slot <= held_; ++slot) {
    cells_ += slots_[slot].layer.cells.size();
    slots_[slot].shown = kNone;
  }
  if (!std::exchange(is_imposed_, false)) return;
  const Layer::Cell anchor = slots_[0].layer.cells[slots_[0].layer.useful[0]];
  const int held = held_;
  // Segments must not each leave their memory behind.
  for (int slot = 1; slot <= count; ++slot) slots_[held + slot].layer = {};
  Restart({anchor.state, ConstraintGraph::kDead}, anchor.label, anchor.score);
  held_ = held;
  Extend(pacer);
}

bool Lookahead::LeaderCanEnd() const {
  const Layer& last = slots_[held_].layer;
  const Index best = last.Best(policy_.graph);
  return best != kNone &&
         last.cells[best].score == last.cells[last.Best()].score;
}

void Lookahead::AddToken(int slot, Index index, int32_t time,
                         std::vector<Token>& tokens) const {
  const Layer::Cell& cell = slots_[slot].layer.cells[index];
  if (cell.label == blank_) return;
  // Way 1 of a lexicon's phone ends its likeliest word.
  const int32_t way = policy_.graph->Matches(cell.state);
  AppendToken({cell.label, time, time + 1, 0, way}, tokens);
}

// Goes back only as far as the best path has changed since the last call.
void Lookahead::AppendBestTokens(int32_t first_frame,
                                 std::vector<Token>& tokens) {
  int slot = held_;
  Index index = slots_[slot].layer.Best();
  if (index == kNone) return;
  for (; slot > bridged_ && std::exchange(slots_[slot].shown, index) != index;
       --slot) {
    double best = kImpossible;
    slots_[slot].layer.ForEachWayTo(
        index, slots_[slot].frame, slots_[slot - 1].layer,
        [&](Index source, double score) {
          if (score > best) std::tie(best, index) = std::pair(score, source);
        });
  }
  while (!best_tokens_.empty() && best_tokens_.back().start >= slot) {
    best_tokens_.pop_back();
  }
  if (!best_tokens_.empty()) {
    best_tokens_.back().end = std::min(best_tokens_.back().end, slot);
  }
  for (; slot < held_; ++slot) {
    AddToken(slot + 1, slots_[slot + 1].shown, slot, best_tokens_);
  }
  for (const std::vector<Token>* part : {&bridge_, &best_tokens_}) {
    for (Token token : *part) {
      token.start += first_frame;
      token.end += first_frame;
      AppendToken(token, tokens);
    }
  }
}

}  // namespace tfal::ctc
