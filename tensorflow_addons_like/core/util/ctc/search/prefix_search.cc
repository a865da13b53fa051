// The work of each frame. prefix_search_results.cc has what happens between
// frames and after the last.

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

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
constexpr uint32_t kSpareContexts = 256;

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
      contexts_(1),
      first_repeat_(scorer.labels().size()) {
  ReserveCandidates(1);
}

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
  lifeline_ = kNoLifeline;
  // A leading separator then counts as a repeat, like a doubled one.
  const int32_t label =
      separator_ != Labels::kNoSeparator ? separator_ : blank_;
  tree_.Reset(label, 0);
  traces_.Reset();
  contexts_[0] = scorer.Start();
  context_count_ = 1;
  beam_[0] = {0, 0,     {0, 0, Traces::kCommitted}, kNoPart, tree_.kRoot, label,
              0, blank_};
  size_ = 1;
  leading_rank_ = 0;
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
  for (int64_t begin = 0; begin < emissions.frames;) {
    const int frames = scanner_.Scan(emissions, begin, first_frame);
    NoteWork(frames * emissions.classes / 16 + frames, heartbeat);
    for (int i = 0; i < frames; ++i) {
      const Frame frame = scanner_.Get(i);
      offset_ -= frame.log_sum;
      if (frame.count > 0) {
        Step(frame, heartbeat);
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

inline void PrefixSearch::NoteWork(int64_t amount, const Heartbeat& heartbeat) {
  if ((work_ += amount) < kWorkPerHeartbeat) return;
  work_ = 0;
  if (heartbeat) heartbeat();
}

// The blank is the frame's peak and all that is selected, so no rank changes.
inline void PrefixSearch::PassBlank() {
  for (uint32_t i = 0; i < size_; ++i) {
    beam_[i].on_blank = beam_[i].both_parts();
    beam_[i].on_label = kNoPart;
  }
  all_on_blank_ = true;
}

// Takes the labels best first, so that the threshold rises early, and each of
// them after all prefixes in one loop, whose branches then follow the label.
inline void PrefixSearch::Step(const Frame& frame, const Heartbeat& heartbeat) {
  KeepPrefixes(frame);
  if (scorer_.closed()) KeepLifeline();
  if (recombine_) SizeTable(2 * size_);
  for (int choice = 0; choice < frame.count; ++choice) {
    NoteWork(candidate_count_, heartbeat);
    const double score = double{frame.selected[choice]} - frame.peak;
    if (leading_rank_ + score < threshold_) break;
    TryLabel(frame.labels[choice], score);
    if (candidate_count_ > width_) RaiseThreshold();
    if (context_count_ > 8 * width_ + kSpareContexts) DropCandidates();
  }
  AdoptCandidates(frame);
  all_on_blank_ = false;
  if (context_count_ > 4 * size_ + kSpareContexts / 2) CompactContexts(0);
  if (tree_.size() >= compact_at_) CompactTree();
}

// Makes a candidate of each prefix in the beam, with the mass that reaches it
// from its parent.
inline void PrefixSearch::KeepPrefixes(const Frame& frame) {
  const uint32_t size = size_;
  const double blank_score = double{frame.logits[blank_]} - frame.peak;
  const float lowest_logit = frame.selected[frame.count - 1];
  const int32_t lowest_label = frame.labels[frame.count - 1];
  const double leading_rank = leading_rank_;
  Entry* const beam = beam_.data();
  Entry* const candidates = candidates_.data();
  double best = kImpossible;
  uint32_t repeats = 0;
  for (uint32_t i = 0; i < size; ++i) {
    const Entry& old = beam[i];
    const int32_t label = old.last_label;
    const Part both = old.both_parts();
    const double total = both.sum + blank_score;
    const double rank = total + ContextOf(old).bias;
    candidates[i] = {
        rank,        total,    {total, both.best + blank_score, both.trace},
        kNoPart,     old.node, label,
        old.context, blank_};
    gaps_[i] = rank - leading_rank;
    best = std::max(best, rank);
    const float logit = frame.logits[label];
    repeats_[repeats].place = i;
    repeats += (label != blank_) &
               ((logit > lowest_logit) |
                ((logit == lowest_logit) & (label <= lowest_label)));
  }

  for (int i = 0; i < frame.count; ++i) first_repeat_[frame.labels[i]] = -1;
  // It stands for every parent that is not in the beam.
  beam[size].total = kImpossible;
  beam[size].on_blank = beam[size].on_label = kNoPart;
  for (uint32_t i = 0; i < repeats; ++i) {
    Repeat& repeat = repeats_[i];
    const Entry& old = beam[repeat.place];
    const int32_t label = old.last_label;
    const NodeId parent_node = tree_[old.node].parent;
    const uint32_t place =
        std::min(tree_[std::max(parent_node, 0)].payload, size);
    const uint32_t places[] = {size, place};
    repeat.parent_place = places[beam[place].node == parent_node];
    repeat.next = std::exchange(first_repeat_[label], i);
    const Entry& parent = beam[repeat.parent_place];
    // A separator after a separator changes no text, so it stays on the node.
    const Part part =
        Sum(label == separator_ ? old.both_parts() : old.on_label,
            parent.last_label == label ? parent.on_blank : parent.both_parts());
    const double score = double{frame.logits[label]} - frame.peak;
    Entry& entry = candidates[repeat.place];
    entry.on_label = {part.sum + score, part.best + score, part.trace};
    Retotal(entry);
    gaps_[repeat.place] = entry.rank - leading_rank;
    best = std::max(best, entry.rank);
  }
  candidate_count_ = size;
  best_rank_ = best;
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
  lifeline_ = best - candidates_.data();
  threshold_ =
      std::max(best->rank - margin_, std::numeric_limits<double>::lowest());
}

// Adds the children with this label that are not in the beam yet.
inline void PrefixSearch::TryLabel(int32_t label, double score) {
  ReserveCandidates(candidate_count_ + size_);
  if (context_count_ + size_ > contexts_.size()) {
    contexts_.resize(2 * (context_count_ + size_));
  }
  // Only prefixes with one last label can have one future.
  if (recombine_) ClearTable();
  for (int32_t i = first_repeat_[label]; i >= 0; i = repeats_[i].next) {
    const Repeat& repeat = repeats_[i];
    beam_[repeat.parent_place].covered_label = label;
    if (label == separator_) beam_[repeat.place].covered_label = label;
    if (recombine_) {
      FindOrAdd(ContextOf(beam_[repeat.place]).future, repeat.place);
    }
  }
  uint32_t parents = ListParents(label, score);
  const Scorer::Spelling spelling = scorer_.Spell(label);
  if (recombine_ && scorer_.Levels(spelling) && parents > 1) {
    parents = KeepBestText(label, parents);
  }
  // Lets the cache misses overlap, and not come in turn.
  if (!spelling.word_key.empty() && parents > 1) {
    const char byte = spelling.word_key[0];
    for (uint32_t i = 0; i < parents; ++i) {
      const Context& context = ContextOf(beam_[shortlist_[i]]);
      if (byte == ' ') {
        scorer_.PrefetchWordEnd(context);
      } else {
        scorer_.PrefetchLetter(context, byte);
      }
    }
  }
  if (const auto letter = scorer_.AsLetter(spelling)) {
    ExtendParents(*letter, score, parents);
  } else {
    ExtendParents(spelling, score, parents);
  }
  if (!scorer_.closed())
    threshold_ = std::max(threshold_, best_rank_ - margin_);
}

// A child whose acoustic score alone puts it under the threshold is never built
// or scored.
inline uint32_t PrefixSearch::ListParents(int32_t label, double score) {
  const uint32_t size = size_;
  const double floor = threshold_ - score;
  uint32_t parents = 0;
  for (uint32_t i = 0; i < size; ++i) {
    const Entry& parent = beam_[i];
    shortlist_[parents] = i;
    parents +=
        (parent.RankBefore(label) >= floor) & (parent.covered_label != label);
  }
  return parents;
}

// Where all children have one future, only the best parent's text can stay.
inline uint32_t PrefixSearch::KeepBestText(int32_t label, uint32_t parents) {
  uint32_t best = 0;
  double best_rank = kImpossible;
  for (uint32_t i = 0; i < parents; ++i) {
    const double rank = beam_[shortlist_[i]].RankBefore(label);
    best = rank > best_rank ? i : best;
    best_rank = std::max(best_rank, rank);
  }
  const uint64_t text = ContextOf(beam_[shortlist_[best]]).text_hash;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < parents; ++i) {
    const uint32_t place = shortlist_[kept] = shortlist_[i];
    kept += ContextOf(beam_[place]).text_hash == text;
  }
  return kept;
}

template <typename Spelled>
inline void PrefixSearch::ExtendParents(const Spelled& next, double score,
                                        uint32_t parents) {
  const double threshold = threshold_;
  double best = best_rank_;
  uint32_t count = candidate_count_;
  uint32_t context = context_count_;
  for (uint32_t i = 0; i < parents; ++i) {
    const Entry& parent = beam_[shortlist_[i]];
    const Context& child = contexts_[context] =
        scorer_.Extend(ContextOf(parent), next);
    const Part part =
        parent.last_label == next.label ? parent.on_blank : parent.both_parts();
    const double total = part.sum + score;
    const double rank = total + child.bias;
    candidates_[count] = {rank,         total,
                          kNoPart,      {total, part.best + score, part.trace},
                          ~parent.node, next.label,
                          context,      blank_};
    gaps_[count] = rank - leading_rank_;
    best = std::max(best, rank);
    bool stays = rank >= threshold;
    context += stays;
    if (recombine_) {
      const uint32_t place = FindOrAdd(child.future, count, stays);
      if (place != count) {
        if (stays) Recombine(place, candidates_[count]);
        best = std::max(best, candidates_[place].rank);
        continue;
      }
    }
    count += stays;
  }
  best_rank_ = best;
  candidate_count_ = count;
  context_count_ = context;
}

// Of two candidates with one future the better stays, in the older one's place.
void PrefixSearch::Recombine(uint32_t place, const Entry& newcomer) {
  Entry& winner = candidates_[place];
  const bool same_text =
      ContextOf(winner).text_hash == ContextOf(newcomer).text_hash;
  if (newcomer.rank > winner.rank) {
    const Entry loser = std::exchange(winner, newcomer);
    if (same_text) Absorb(winner, loser);
  } else if (same_text) {
    Absorb(winner, newcomer);
  }
  gaps_[place] = winner.rank - leading_rank_;
}

// Bisects for a threshold that just `width_` candidates reach, and never fewer.
// Each try is one vectorised count.
void PrefixSearch::RaiseThreshold() {
  constexpr int kTries = 16;
  constexpr float kUsualRange = 64;
  float high = best_rank_ - leading_rank_;
  float low = std::max<double>(threshold_ - leading_rank_, high - kUsualRange);
  const auto count_above = [&](float gap) -> uint32_t {
    return kernels_.count_above(gaps_.data(), candidate_count_, gap);
  };
  if (count_above(low) <= width_) return;
  for (int i = 0; i < kTries; ++i) {
    const float middle = 0.5f * (low + high);
    const uint32_t above = count_above(middle);
    const float ends[] = {low, middle, high};
    low = ends[above >= width_];
    high = ends[1 + (above >= width_)];
    if (above == width_) break;
  }
  threshold_ = std::max(threshold_, leading_rank_ + low);
  exact_ = false;
}

// The lifeline may come on top of the width.
inline uint32_t PrefixSearch::ListSurvivors() {
  const uint32_t count = candidate_count_;
  uint32_t survivors = 0;
  for (uint32_t i = 0; i < count; ++i) {
    shortlist_[survivors] = i;
    survivors += candidates_[i].rank >= threshold_;
  }
  if (survivors > width_) survivors = CutToWidth(survivors);
  if (lifeline_ != kNoLifeline) {
    const auto end = shortlist_.begin() + survivors;
    if (std::find(shortlist_.begin(), end, lifeline_) == end) {
      shortlist_[survivors++] = lifeline_;
    }
  }
  return survivors;
}

// For what bisection cannot part: ties, where the earlier stays, and ranks that
// are far apart.
uint32_t PrefixSearch::CutToWidth(uint32_t survivors) {
  const auto last = shortlist_.begin() + width_ - 1;
  std::nth_element(shortlist_.begin(), last, shortlist_.begin() + survivors,
                   [this](uint32_t a, uint32_t b) {
                     return std::pair(-candidates_[a].rank, a) <
                            std::pair(-candidates_[b].rank, b);
                   });
  threshold_ = candidates_[*last].rank;
  std::sort(shortlist_.begin(), last + 1);
  exact_ = false;
  return width_;
}

// Bounds the memory of a frame with many labels. The beam's own candidates keep
// their places.
void PrefixSearch::DropCandidates() {
  const uint32_t survivors = ListSurvivors();
  candidate_count_ = size_;
  for (uint32_t i = 0; i < survivors; ++i) {
    if (shortlist_[i] < size_) continue;
    gaps_[candidate_count_] = gaps_[shortlist_[i]];
    candidates_[candidate_count_++] = candidates_[shortlist_[i]];
  }
  CompactContexts(candidate_count_);
}

inline void PrefixSearch::AdoptCandidates(const Frame& frame) {
  const uint32_t size = size_ = ListSurvivors();
  traces_.Reserve(size);
  for (uint32_t i = 0; i < size; ++i) {
    Entry& entry = beam_[i] = candidates_[shortlist_[i]];
    if (entry.node < 0) {
      bool added;
      entry.node = tree_.Child(~entry.node, entry.last_label, &added);
    }
    tree_[entry.node].payload = i;
    // An impossible part gets a step too, which is cheaper than a branch.
    entry.on_label.trace =
        traces_.Add(entry.on_label.trace, frame_, entry.last_label,
                    frame.LogProbability(frame.logits[entry.last_label]));
  }
  leading_rank_ = best_rank_;
  if (lifeline_ != kNoLifeline) {
    leading_rank_ = std::max(leading_rank_, candidates_[lifeline_].rank);
  }
}

inline void PrefixSearch::ReserveCandidates(uint32_t count) {
  if (count <= candidate_capacity_) return;
  const uint32_t capacity = count + count / 2 + 16;
  candidates_.resize(capacity);
  gaps_.resize(capacity + simd::kPadding);
  shortlist_.resize(capacity + 1);
  beam_.resize(std::min(capacity, width_ + 1) + 1);
  repeats_.resize(beam_.size());
  candidate_capacity_ = capacity;
}

// Frees the contexts that neither the beam nor the first `candidates` use.
void PrefixSearch::CompactContexts(uint32_t candidates) {
  spare_contexts_.resize(
      std::max<size_t>(contexts_.size(), size_ + candidates));
  context_count_ = 0;
  const auto keep = [this](Entry& entry) {
    spare_contexts_[context_count_] = ContextOf(entry);
    entry.context = context_count_++;
  };
  std::for_each_n(beam_.begin(), size_, keep);
  std::for_each_n(candidates_.begin(), candidates, keep);
  contexts_.swap(spare_contexts_);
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

}  // namespace tfal::ctc
