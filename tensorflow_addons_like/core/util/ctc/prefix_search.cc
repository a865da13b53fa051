// The work of each frame. prefix_search_results.cc has what happens between
// frames and after the last.

#include "tensorflow_addons_like/core/util/ctc/prefix_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

// Every so many frames, hypotheses that parted from the leader more than a
// horizon ago are dropped. An n-best list wants its alternatives for longer.
constexpr int32_t kSettleInterval = 128;
constexpr int32_t kHorizon = 256;
constexpr int32_t kNbestHorizon = 2048;

constexpr int64_t kWorkPerHeartbeat = 1 << 15;
// One frame may try every label after every prefix, and keep few of them.
constexpr int64_t kSpareNodesPerFrame = 1 << 17;

// What a frame costs when a closed vocabulary allows none of its labels and the
// blank is impossible too. Without it no hypothesis would be left.
constexpr double kForcedBlankScore = -1e4;

}  // namespace

PrefixSearch::PrefixSearch(const SearchOptions& options, const Scorer& scorer)
    : options_(options),
      width_(static_cast<uint32_t>(options.beam_width)),
      margin_(options.beam_margin < 0 ? -kImpossible : options.beam_margin),
      blank_(scorer.labels().blank()),
      separator_(scorer.labels().separator()),
      scorer_(scorer),
      scanner_(scorer.labels().size(), blank_, options.input_type,
               options.selection),
      beam_(1),
      pool_(width_, simd::ActiveKernels()) {}

void PrefixSearch::Begin(const Scorer& scorer, Goal goal) {
  scorer_ = scorer;
  scanner_.set_input_type(options_.input_type);
  const bool has_margin = options_.beam_margin >= 0;
  recombine_ = has_margin && goal == Goal::kBest;
  horizon_ = has_margin && goal == Goal::kNbest ? kNbestHorizon : kHorizon;
  exact_ = goal == Goal::kNbest && !has_margin &&
           options_.selection.size == 0 && options_.selection.margin < 0;
  frame_ = 0;
  offset_ = 0;
  all_on_blank_ = true;
  lifeline_ = kNoNode;
  // A leading separator then counts as a repeat, like a doubled one.
  const int32_t label =
      separator_ != Labels::kNoSeparator ? separator_ : blank_;
  tree_.Reset(label, {scorer.Start(), 0});
  traces_.Reset();
  beam_[0] = {0, 0, {0, 0, Traces::kCommitted}, kNoPart, tree_.kRoot, label};
  size_ = 1;
  CompactTree();
}

void PrefixSearch::CheckShape(const Emissions& emissions) const {
  scorer_.labels().CheckClasses(emissions.classes, emissions.frames);
  if (emissions.frames >= std::numeric_limits<int32_t>::max() - frame_) {
    throw InvalidArgument("the input is past the limit of 2^31 frames");
  }
}

void PrefixSearch::Check(const Emissions& emissions,
                         const Heartbeat& heartbeat) {
  CheckShape(emissions);
  const InputType input_type = scanner_.input_type();
  try {
    for (int64_t begin = 0; begin < emissions.frames;) {
      if (heartbeat && begin > 0) heartbeat();
      begin += scanner_.Scan(emissions, begin, frame_);
    }
  } catch (...) {
    scanner_.set_input_type(input_type);
    throw;
  }
}

void PrefixSearch::Advance(const Emissions& emissions,
                           const Heartbeat& heartbeat) {
  CheckShape(emissions);
  const int32_t first_frame = frame_;
  int64_t work = 0;
  const auto note_work = [&](int64_t amount) {
    if ((work += amount) < kWorkPerHeartbeat) return;
    work = 0;
    if (heartbeat) heartbeat();
  };
  for (int64_t begin = 0; begin < emissions.frames;) {
    const int frames = scanner_.Scan(emissions, begin, first_frame);
    note_work(frames * emissions.classes / 16 + frames);
    for (int i = 0; i < frames; ++i) {
      const Frame frame = scanner_.Get(i);
      offset_ -= frame.log_sum;
      if (frame.count > 0) {
        Step(frame, heartbeat);
        note_work(int64_t{size_} * frame.count);
      } else if (!all_on_blank_) {
        PassBlank();
      }
      if (++frame_ % kSettleInterval == 0 && frame_ > horizon_ && !exact_) {
        Settle(frame_ - horizon_);
      }
    }
    begin += frames;
  }
}

// The blank is the frame's peak and all that is selected, so no rank changes.
inline void PrefixSearch::PassBlank() {
  for (uint32_t i = 0; i < size_; ++i) {
    beam_[i].on_blank = beam_[i].both_parts();
    beam_[i].on_label = kNoPart;
  }
  all_on_blank_ = true;
}

inline void PrefixSearch::Step(const Frame& frame, const Heartbeat& heartbeat) {
  if (scorer_.spells_words()) PrefetchExtensions(frame);
  KeepPrefixes(frame);
  if (scorer_.closed()) KeepLifeline();
  ExtendPrefixes(frame, heartbeat);
  Prune();
  AdoptCandidates(frame);
  all_on_blank_ = false;
  if (tree_.size() >= compact_at_) CompactTree();
}

// Lets the cache misses of the likely extensions overlap, and not come in turn.
inline void PrefixSearch::PrefetchExtensions(const Frame& frame) const {
  for (int choice = 0; choice < std::min(frame.count, 3); ++choice) {
    const int32_t label = frame.labels[choice];
    const char byte = scorer_.FirstKeyByte(label);
    const double floor =
        beam_[0].rank - margin_ - (frame.selected[choice] - frame.peak);
    if (byte != ' ') {
      for (uint32_t i = 0; i < size_; ++i)
        scorer_.PrefetchLetter(ContextOf(beam_[i]), byte);
      continue;
    }
    for (uint32_t i = 0; i < size_; ++i) {
      if (beam_[i].rank > floor) scorer_.PrefetchWordEnd(ContextOf(beam_[i]));
    }
  }
}

// Makes a candidate of each prefix in the beam, with the mass that reaches it
// from its parent.
inline void PrefixSearch::KeepPrefixes(const Frame& frame) {
  ReserveCandidates(size_);
  const double blank_score = double{frame.logits[blank_]} - frame.peak;
  const float lowest_logit = frame.selected[frame.count - 1];
  const int32_t lowest_label = frame.labels[frame.count - 1];
  double best = kImpossible;
  for (uint32_t i = 0; i < size_; ++i) {
    const Entry& old = beam_[i];
    Entry& entry = candidates_[i];
    const int32_t label = old.last_label;
    const Part both = old.both_parts();
    entry.node = old.node;
    entry.last_label = label;
    entry.on_blank = {both.sum + blank_score, both.best + blank_score,
                      both.trace};
    const float logit = frame.logits[label];
    if ((logit > lowest_logit) |
        ((logit == lowest_logit) & (label <= lowest_label))) {
      // A separator after a separator changes no text, so it stays on the node.
      Part part = label == separator_ ? both : old.on_label;
      const NodeId parent_node = tree_[old.node].parent;
      if (const Entry* parent =
              parent_node != kNoNode ? InBeam(parent_node) : nullptr) {
        part = Sum(part, parent->last_label == label ? parent->on_blank
                                                     : parent->both_parts());
      }
      const double score = double{logit} - frame.peak;
      entry.on_label = {part.sum + score, part.best + score, part.trace};
      entry.total = log_add_(entry.on_blank.sum, entry.on_label.sum);
    } else {
      entry.on_label = kNoPart;
      entry.total = entry.on_blank.sum;
    }
    entry.rank = entry.total + ContextOf(old).bias;
    best = std::max(best, entry.rank);
  }
  candidate_count_ = size_;
  threshold_ = std::max(best - margin_, std::numeric_limits<double>::lowest());
}

// With a closed vocabulary, the leaders may be stuck in a word that was never
// spoken. So the best prefix that can end is always kept, and the margin counts
// from it, which lets its children through.
void PrefixSearch::KeepLifeline() {
  Entry* best = nullptr;
  for (uint32_t i = 0; i < size_; ++i) {
    Entry& entry = candidates_[i];
    if (scorer_.CanEnd(ContextOf(entry)) &&
        (!best || entry.rank > best->rank)) {
      best = &entry;
    }
  }
  if (best->rank == kImpossible) {
    const Entry& old = Leader();
    best = &candidates_[&old - beam_.data()];
    best->on_blank = old.both_parts();
    best->on_blank.sum += kForcedBlankScore;
    best->on_blank.best += kForcedBlankScore;
    Retotal(*best);
  }
  lifeline_ = best->node;
  threshold_ =
      std::max(best->rank - margin_, std::numeric_limits<double>::lowest());
}

// Adds the children that are not in the beam yet. One whose acoustic score
// alone puts it under the threshold is never built or scored.
inline void PrefixSearch::ExtendPrefixes(const Frame& frame,
                                         const Heartbeat& heartbeat) {
  const double margin = scorer_.closed() ? -kImpossible : margin_;
  for (uint32_t i = 0; i < size_; ++i) {
    if (tree_.size() >= compact_at_ + kSpareNodesPerFrame) {
      CompactTree(candidate_count_);
      if (heartbeat) heartbeat();
    }
    const Entry& parent = beam_[i];
    for (int choice = 0; choice < frame.count; ++choice) {
      const double score = double{frame.selected[choice]} - frame.peak;
      if (parent.rank + score < threshold_) break;
      const int32_t label = frame.labels[choice];
      Part part = parent.both_parts();
      if (label == parent.last_label) {
        part = parent.on_blank;
        if (label == separator_ ||
            parent.rank + (part.sum - parent.total) + score < threshold_) {
          continue;
        }
      }
      bool added;
      const NodeId node = tree_.Child(parent.node, label, &added);
      Payload& child = tree_[node].payload;
      if (added) {
        scorer_.Extend(ContextOf(parent), label, child.context);
        child.place = ~uint32_t{0};
      } else if (InBeam(node)) {
        continue;
      }
      const double total = part.sum + score;
      const double rank = total + child.context.bias;
      if (rank < threshold_) continue;
      threshold_ = std::max(threshold_, rank - margin);
      ReserveCandidates(candidate_count_ + 1);
      candidates_[candidate_count_++] = {
          rank, total, kNoPart, {total, part.best + score, part.trace},
          node, label};
      if (candidate_count_ >= 2 * width_ + 16) Prune();
    }
  }
}

// Drops the candidates under the threshold, all but the best of each future,
// and those past the beam's width.
inline void PrefixSearch::Prune() {
  if (recombine_) ClearTable(candidate_count_);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < candidate_count_; ++i) {
    const Entry& entry = candidates_[i];
    if (entry.rank < threshold_ && entry.node != lifeline_) continue;
    const uint32_t at =
        recombine_ ? FindOrAdd(ContextOf(entry).future, kept) : kept;
    if (at == kept) {
      candidates_[kept++] = entry;
      continue;
    }
    Entry& winner = candidates_[at];
    Entry loser = entry;
    if (loser.rank > winner.rank) std::swap(winner, loser);
    if (loser.node == lifeline_) lifeline_ = winner.node;
    if (ContextOf(winner).text_hash == ContextOf(loser).text_hash) {
      Absorb(winner, loser);
    }
  }
  candidate_count_ = kept;
  if (kept > width_) CutToWidth();
}

// Sorts the candidates too. The lifeline may come on top of the width.
void PrefixSearch::CutToWidth() {
  exact_ = false;
  double best = kImpossible;
  for (uint32_t i = 0; i < candidate_count_; ++i) {
    best = std::max(best, candidates_[i].rank);
  }
  pool_.set_size(0);
  const simd::CandidateColumns pool = pool_.Reserve(candidate_count_);
  uint32_t lifeline = candidate_count_;
  for (uint32_t i = 0; i < candidate_count_; ++i) {
    pool.scores[i] = std::max<double>(candidates_[i].rank - best,
                                      std::numeric_limits<float>::lowest());
    pool.sources[i] = i;
    if (candidates_[i].node == lifeline_) lifeline = i;
  }
  pool_.set_size(candidate_count_);
  pool_.set_bound(std::max<double>(threshold_ - best,
                                   std::numeric_limits<float>::lowest()));
  uint32_t kept = pool_.Rank(/*ceiling=*/0);
  if (survivors_.size() <= kept) survivors_.resize(kept + 1);
  for (uint32_t i = 0; i < kept; ++i) {
    const uint32_t source = pool.sources[pool_.order()[i]];
    survivors_[i] = candidates_[source];
    if (source == lifeline) lifeline = candidate_count_;
  }
  threshold_ = std::max(threshold_, survivors_[kept - 1].rank);
  if (lifeline != candidate_count_) survivors_[kept++] = candidates_[lifeline];
  candidates_.swap(survivors_);
  candidate_count_ = kept;
}

inline void PrefixSearch::AdoptCandidates(const Frame& frame) {
  beam_.swap(candidates_);
  size_ = candidate_count_;
  traces_.Reserve(size_);
  uint32_t best = 0;
  double best_rank = kImpossible;
  for (uint32_t i = 0; i < size_; ++i) {
    Entry& entry = beam_[i];
    // An impossible part gets a step too, which is cheaper than a branch.
    entry.on_label.trace =
        traces_.Add(entry.on_label.trace, frame_, entry.last_label,
                    frame.LogProbability(frame.logits[entry.last_label]));
    tree_[entry.node].payload.place = i;
    best = entry.rank > best_rank ? i : best;
    best_rank = std::max(best_rank, entry.rank);
  }
  std::swap(beam_[0], beam_[best]);
  tree_[beam_[best].node].payload.place = best;
  tree_[beam_[0].node].payload.place = 0;
}

inline void PrefixSearch::ReserveCandidates(uint32_t count) {
  if (count > candidates_.size()) candidates_.resize(2 * count);
}

void PrefixSearch::ClearTable(uint32_t keys) {
  table_shift_ = __builtin_clzll(4 * uint64_t{keys} + 63);
  const size_t size = (~uint64_t{0} >> table_shift_) + 1;
  if (++stamp_ == 0 || size > table_.size()) {
    table_.assign(std::max(size, table_.size()), {});
    stamp_ = 1;
  }
}

void PrefixSearch::Absorb(Entry& entry, Entry other) const {
  // Other labels for the text may earn another bias, say from a label model.
  // Their mass still counts, but their alignments must not stand for `entry`.
  if (ContextOf(other).bias != ContextOf(entry).bias) {
    for (Part Entry::* part : {&Entry::on_blank, &Entry::on_label}) {
      (other.*part).best = kImpossible;
      if ((entry.*part).sum == kImpossible) other.*part = kNoPart;
    }
  }
  entry.on_blank = Sum(entry.on_blank, other.on_blank);
  entry.on_label = Sum(entry.on_label, other.on_label);
  Retotal(entry);
}

void PrefixSearch::Retotal(Entry& entry) const {
  entry.total = log_add_(entry.on_blank.sum, entry.on_label.sum);
  entry.rank = entry.total + ContextOf(entry).bias;
}

}  // namespace tfal::ctc
