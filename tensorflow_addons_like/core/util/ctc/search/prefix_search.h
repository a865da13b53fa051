#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/log_add.h"
#include "tensorflow_addons_like/core/util/base/prefix_tree.h"
#include "tensorflow_addons_like/core/util/base/stamped_table.h"
#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/candidates.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"
#include "tensorflow_addons_like/core/util/ctc/search/lattice_recorder.h"
#include "tensorflow_addons_like/core/util/ctc/search/trace.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// The beam of a CTC prefix search: its hypotheses, their recombination, and
// their results. A subclass does the work of each frame. Read OpenSearch first;
// docs/architecture.md works through a frame of it.
//
// After an exception, a search may only be destroyed.
class PrefixSearch {
 public:
  // Which hypotheses give way to a better one with the same recombination key.
  enum class Recombining { kNone, kSegmentationsOfOneText, kAll };
  // What is pruned, besides labels and by the beam's width.
  struct Pruning {
    double margin;  // Under the best hypothesis, in nats. It may be infinite.
    Recombining recombining;
    // Alignments settle once they are this many frames old.
    int32_t horizon;
    // Whether they do even if the width has never cut anything off.
    bool always_settles;
  };

  virtual ~PrefixSearch() = default;

  // Up to `count` distinct texts, best first, were the input to end here. There
  // is always one, which is empty and scores -inf if no hypothesis can end.
  std::vector<Hypothesis> Results(int64_t count);

  // Commits the tokens that all hypotheses share. Returns whether the last of
  // them may still grow.
  bool Commit();
  const std::vector<Token>& committed() const { return traces_.committed(); }
  // Straight after Commit: on how many frames all hypotheses agree.
  int32_t settled_frames() const { return traces_.FirstOpenFrame(frame_); }
  // Ends the word, keeps only the hypothesis that is then best, and commits its
  // tokens. Returns false if the text cannot end here.
  virtual bool Flush(Pacer& pacer);
  // The leading hypothesis's tokens, from committed token `first` on.
  std::vector<Token> LeadingTokens(size_t first);

  // Whether it holds so much memory that it should not be kept for reuse.
  virtual bool IsLarge() const;

 protected:
  static constexpr uint32_t kSpareContexts = 256;
  static constexpr float kNotSelected = -std::numeric_limits<float>::infinity();

  // A prefix of the beam whose last label is selected in this frame.
  struct Repeat {
    uint32_t place;
    uint32_t candidate;     // Its place among the candidates.
    uint32_t parent_place;  // size_ if the parent is not in the beam.
    int32_t next;           // With the same label, or -1.
  };
  struct LabelInFrame {
    float logit;  // -inf unless it is selected.
    int32_t first_repeat;
  };

  PrefixSearch(const Labels& labels, uint32_t beam_width);

  // `scorer` must outlive the search's use, and have the constructor's labels.
  // So must `recorder`, which may be null. It is told of all that is dropped,
  // and by the one call of Results of the endings.
  void Begin(const Scorer& scorer, const Pruning& pruning,
             LatticeRecorder* recorder);

  // What entries are compared by, and the alignments that earn it.
  virtual double Rank(const Entry& entry) const {
    return entry.total + ContextOf(entry).bias;
  }
  virtual const Alignments& LeadingEnd(const Entry& entry) const {
    return entry.leading();
  }
  virtual void AppendLeadingTokens(std::vector<Token>& tokens) {
    traces_.AppendTo(Leader().leading().trace, tokens);
  }
  const Context& ContextOf(const Entry& entry) const {
    return contexts_[entry.context];
  }
  double RankOnLabel(const Entry& entry) const {
    return entry.on_label.sum + ContextOf(entry).bias;
  }
  const Entry& Leader() const;

  // The parts of a frame, in their order.
  void SelectLabels(const ScannedFrame& frame) {
    for (int i = 0; i < frame.count; ++i) {
      labels_[frame.labels[i]] = {frame.selected[i], -1};
    }
  }
  Entry& KeepRepeat(uint32_t place, uint32_t candidate, uint32_t index,
                    const ScannedFrame& frame);
  // Before a label's children are made, which are at most `children`.
  void BeginRecombining(int32_t label, uint32_t children);
  void RecombineChildren(uint32_t first, uint32_t end);
  // After them. The first `kept` candidates stay in their places.
  void BoundContexts(uint32_t kept) {
    if (!contexts_.HoldsMoreThan(8 * width_ + 2 * kSpareContexts)) return;
    candidates_.DropLosers(kept);
    CompactContexts(/*keeps_candidates=*/true);
  }
  void AdoptCandidates(const ScannedFrame& frame);
  // Only after a frame with labels.
  void TidyUp(const ScannedFrame& frame);
  void EndFrame(float log_sum) {
    offset_ -= log_sum;
    if (++frame_ % kSettleInterval == 0) Settle();
#ifndef NDEBUG
    CheckInvariants();
#endif
  }

  const uint32_t width_;
  const int32_t separator_;
  const LogAdder& log_add_ = LogAdder::Get();
  const Scorer* scorer_ = nullptr;
  Pruning pruning_ = {};
  LatticeRecorder* recorder_ = nullptr;
  const double hope_;  // See HopeMargin.

  Traces traces_;
  ContextArena contexts_;
  std::vector<Entry> beam_;  // With room to spare.
  uint32_t size_ = 0;
  double leading_rank_ = 0;  // The best in the beam.
  bool all_on_blank_ = true;
  bool has_failed_ = false;  // The beam then stays as it last was.
  int32_t frame_ = 0;

  // These last for one frame.
  Candidates candidates_;
  std::vector<LabelInFrame> labels_;
  std::vector<Repeat> repeats_;

 private:
  static constexpr int32_t kSettleInterval = 128;

  // prefix_search.cc: memory.
  void CompactContexts(bool keeps_candidates);
  void CompactTree();
  LatticeRecorder::Beam RecordedBeam(float log_sum = 0) const {
    return {beam_.data(), size_, contexts_, offset_ - log_sum};
  }
  void CheckInvariants() const;

  // recombination.cc: when two candidates have one key.
  uint64_t RivalKey(const Context& context) const {
    return pruning_.recombining == Recombining::kAll
               ? context.recombination_key
               : MixHash(context.recombination_key, context.text_hash);
  }
  double RankOnBlank(const Entry& entry) const {
    return entry.on_blank.sum + ContextOf(entry).bias;
  }
  void Retotal(Entry& entry) const {
    entry.total = log_add_(entry.on_blank.sum, entry.on_label.sum);
    entry.rank = Rank(entry);
  }
  NodeId ParentOf(const Entry& entry) const {
    return entry.node < 0 ? ~entry.node : tree_[entry.node].parent;
  }
  void EnlistRepeat(uint32_t place);
  bool Recombine(uint32_t& champion, uint32_t place);
  bool Outranks(const Entry& winner, const Entry& loser) const;
  bool MayGather(const Entry& loser, const Entry& winner) const;
  bool IsSameSegmentation(const Entry& a, const Entry& b) const;
  bool SpellAlike(const Entry& a, const Entry& b) const;
  void Absorb(uint32_t place, Entry other);
  void RecordRival(const Entry& rival);

  // prefix_search_results.cc: between frames, and after the last.
  void Settle();
  double ScoreWithModel(const std::vector<Token>& tokens) const;

  // A node's payload is its place in the beam, if the entry there agrees.
  PrefixTree<uint32_t> tree_;
  int64_t compact_tree_at_ = 0;
  double offset_ = 0;  // What entries' acoustic scores are relative to.
  StampedTable keys_;
};

// Makes a candidate of a prefix whose last label is selected, with the mass
// that reaches it from its parent, and lists it as repeat number `index`. Its
// rank leaves out any look at later frames.
inline Entry& PrefixSearch::KeepRepeat(uint32_t place, uint32_t candidate,
                                       uint32_t index,
                                       const ScannedFrame& frame) {
  const Entry& old = beam_[place];
  const int32_t label = old.last_label();
  const NodeId parent_node = tree_[old.node].parent;
  uint32_t parent = tree_[std::max(parent_node, 0)].payload;
  if (parent >= size_ || beam_[parent].node != parent_node) parent = size_;
  repeats_[index] = {place, candidate, parent,
                     std::exchange(labels_[label].first_repeat, index)};
  const double blank_score = frame.Score(frame.blank_logit);
  const Alignments all = old.all();
  const Alignments on_blank = all.Plus(blank_score);
  // A separator after a separator changes no text, so it stays on the node.
  Alignments on_label = label == separator_ ? all : old.on_label;
  if (parent != size_) {
    on_label = Union(on_label, beam_[parent].Before(label), log_add_);
  }
  on_label = on_label.Plus(frame.Score(labels_[label].logit));
  const double total = blank_score == kImpossible
                           ? on_label.sum
                           : log_add_(on_blank.sum, on_label.sum);
  return candidates_[candidate] = {total + ContextOf(old).bias,
                                   total,
                                   on_blank,
                                   on_label,
                                   old.node,
                                   old.last_move,
                                   old.context};
}

// A child that loses is dropped, and one that wins may take its rival's place.
inline void PrefixSearch::RecombineChildren(uint32_t first, uint32_t end) {
  for (uint32_t place = first; place < end; ++place) {
    uint32_t& champion =
        keys_.FindOrAdd(RivalKey(ContextOf(candidates_[place])), place);
    if (champion != place && !Recombine(champion, place)) {
      candidates_.Drop(place);
    }
  }
}

inline void PrefixSearch::BeginRecombining(int32_t label, uint32_t children) {
  keys_.Reset(2 * (size_ + children));
  for (int32_t i = labels_[label].first_repeat; i >= 0; i = repeats_[i].next) {
    EnlistRepeat(repeats_[i].candidate);
  }
}

inline void PrefixSearch::AdoptCandidates(const ScannedFrame& frame) {
  const uint32_t size = size_ = candidates_.ListSurvivors();
  // With a place for a parent that is not in the beam.
  if (size >= beam_.size()) {
    beam_.resize(std::min(2 * size + 16, width_ + 1));
    repeats_.resize(beam_.size());
  }
  Entry* const beam = beam_.data();
  const int32_t* const survivors = candidates_.survivors();
  const int32_t resting = candidates_.resting();
  const double blank_score = frame.Score(frame.blank_logit);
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

inline void PrefixSearch::TidyUp(const ScannedFrame& frame) {
  if (recorder_) {
    recorder_->AddFrame(RecordedBeam(frame.log_sum), traces_, frame, frame_);
  }
  for (int i = 0; i < frame.count; ++i) {
    labels_[frame.labels[i]] = {kNotSelected, -1};
  }
  if (contexts_.HoldsMoreThan(4 * size_ + kSpareContexts)) {
    CompactContexts(/*keeps_candidates=*/false);
  }
  if (tree_.size() >= compact_tree_at_) CompactTree();
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
