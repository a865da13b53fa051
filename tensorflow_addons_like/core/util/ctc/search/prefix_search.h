#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/log_add.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_tree.h"
#include "tensorflow_addons_like/core/util/ctc/search/trace.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

struct SearchOptions {
  int64_t beam_width = 1;
  // Drops what is this far under the best hypothesis; negative is off.
  double beam_margin = -1;
  // A label that is not selected has probability 0 in that frame.
  LabelSelection selection;
  InputType input_type = InputType::kAuto;
};

// The decoder's search: the textbook CTC prefix search, with a scorer. Whole
// inputs and streams both go Begin, Advance any number of times, Results, and
// nothing that it decides depends on where the chunks end.
class PrefixSearch {
 public:
  enum class Goal { kBest, kNbest };

  PrefixSearch(const SearchOptions& options, const Scorer& scorer);

  // `scorer` is the constructor's, or that with a call's hotwords.
  void Begin(const Scorer& scorer, Goal goal);

  // Throws InvalidArgument if Advance would, and changes nothing.
  void Check(const Emissions& emissions, const Heartbeat& heartbeat);
  // After an exception, only Begin may be called.
  void Advance(const Emissions& emissions, const Heartbeat& heartbeat);

  // Up to `count` distinct texts, best first, were the input to end here. There
  // is always one.
  std::vector<Hypothesis> Results(int64_t count);

  // Commits the tokens that all hypotheses share. Returns whether the last of
  // them may still grow.
  bool Commit();
  const std::vector<Token>& committed() const { return traces_.committed(); }
  // The leading hypothesis's tokens, from committed token `first` on.
  std::vector<Token> LeadingTokens(size_t first);

  // Whether it holds so much memory that it should not be kept for reuse.
  bool IsLarge() const;

 private:
  // The alignments of a prefix that end one way: in a blank, or in its label.
  struct Part {
    double sum;
    double best;
    // Of the best. While a frame is searched, without that frame.
    TraceId trace;
  };

  // Acoustic scores are relative to `offset_`.
  struct Entry {
    double rank;  // total + the context's bias.
    double total;
    Part on_blank;
    Part on_label;
    // A candidate that is not in the tree yet has the complement of its parent.
    NodeId node;
    int32_t last_label;
    uint32_t context;
    // The label being tried, if the prefix that it leads to is in the beam.
    int32_t covered_label;

    const Part& leading_part() const {
      return on_label.best > on_blank.best ? on_label : on_blank;
    }
    // Of the alignments after which `label` starts a new prefix.
    double RankBefore(int32_t label) const {
      const double shares[] = {0, on_blank.sum - total};
      return rank + shares[label == last_label];
    }
    Part both_parts() const {
      return {total, leading_part().best, leading_part().trace};
    }
  };

  // A prefix of the beam whose last label is selected in this frame.
  struct Repeat {
    uint32_t place;
    uint32_t parent_place;  // size_ if the parent is not in the beam.
    int32_t next;           // With the same label, or -1.
  };

  // A table entry that counts only if `stamp` is the current one.
  struct Bucket {
    uint64_t key;
    uint32_t stamp;
    int32_t index;
  };

  static constexpr uint32_t kNoLifeline = ~uint32_t{0};
  static constexpr Part kNoPart = {kImpossible, kImpossible,
                                   Traces::kCommitted};

  const Context& ContextOf(const Entry& entry) const {
    return contexts_[entry.context];
  }
  Part Sum(const Part& a, const Part& b) const;
  void Absorb(Entry& entry, Entry other) const;
  void Retotal(Entry& entry) const;

  void CheckShape(const Emissions& emissions) const;
  void NoteWork(int64_t amount, const Heartbeat& heartbeat);
  void PassBlank();
  void Step(const Frame& frame, const Heartbeat& heartbeat);
  void KeepPrefixes(const Frame& frame);
  void KeepLifeline();
  void TryLabel(int32_t label, double score);
  uint32_t ListParents(int32_t label, double score);
  uint32_t KeepBestText(int32_t label, uint32_t parents);
  template <typename Spelled>
  void ExtendParents(const Spelled& next, double score, uint32_t parents);
  void Recombine(uint32_t place, const Entry& newcomer);
  void RaiseThreshold();
  uint32_t ListSurvivors();
  uint32_t CutToWidth(uint32_t survivors);
  void DropCandidates();
  void AdoptCandidates(const Frame& frame);
  void ReserveCandidates(uint32_t count);
  void CompactContexts(uint32_t candidates);
  void SizeTable(uint32_t keys);
  void ClearTable();
  // The index that `key` has. If it has none: `index`, which it gets if `add`.
  int32_t FindOrAdd(uint64_t key, int32_t index, bool add = true);
  const Entry& Leader() const;
  void Settle(int32_t cut);
  void CompactTree();
  void NotePlaces();

  const SearchOptions options_;
  const uint32_t width_;
  const double margin_;
  const int32_t blank_;
  const int32_t separator_;
  const LogAdder& log_add_ = LogAdder::Get();
  const simd::Kernels& kernels_ = simd::ActiveKernels();
  Scorer scorer_;
  FrameScanner scanner_;
  // A node's payload is its place in the beam, if the entry there agrees.
  PrefixTree<uint32_t> tree_;
  Traces traces_;

  bool recombine_ = false;
  // Nothing has been pruned, in a search for an n-best list.
  bool exact_ = false;
  int32_t horizon_ = 0;
  int32_t frame_ = 0;
  double offset_ = 0;
  bool all_on_blank_ = true;
  int64_t compact_at_ = 0;
  int64_t work_ = 0;
  // These vectors' sizes are their capacities.
  std::vector<Entry> beam_;
  uint32_t size_ = 0;
  double leading_rank_ = 0;  // No rank in the beam is higher.
  std::vector<Context> contexts_;
  uint32_t context_count_ = 0;

  // These last for one frame. The first size_ candidates start as the beam's.
  std::vector<Entry> candidates_;
  std::vector<float> gaps_;  // Each one's rank, less leading_rank_.
  uint32_t candidate_count_ = 0;
  uint32_t candidate_capacity_ = 0;
  double best_rank_ = 0;
  double threshold_ = 0;             // No candidate under it can stay,
  uint32_t lifeline_ = kNoLifeline;  // except this one.
  std::vector<Repeat> repeats_;
  std::vector<int32_t> first_repeat_;  // By label.
  std::vector<uint32_t> shortlist_;
  std::vector<Bucket> table_;
  uint32_t stamp_ = 0;
  int table_shift_ = 0;
  std::vector<Context> spare_contexts_;
  std::vector<TraceId*> live_traces_;
};

inline PrefixSearch::Part PrefixSearch::Sum(const Part& a,
                                            const Part& b) const {
  const TraceId traces[] = {a.trace, b.trace};
  return {log_add_(a.sum, b.sum), std::max(a.best, b.best),
          traces[b.best > a.best]};
}

inline void PrefixSearch::Retotal(Entry& entry) const {
  entry.total = log_add_(entry.on_blank.sum, entry.on_label.sum);
  entry.rank = entry.total + ContextOf(entry).bias;
}

inline void PrefixSearch::SizeTable(uint32_t keys) {
  table_shift_ = __builtin_clzll(4 * uint64_t{keys} + 63);
  const size_t last = ~uint64_t{0} >> table_shift_;
  if (last >= table_.size()) table_.resize(last + 1);
}

inline void PrefixSearch::ClearTable() {
  if (++stamp_ != 0) return;
  table_.assign(table_.size(), {});
  stamp_ = 1;
}

inline int32_t PrefixSearch::FindOrAdd(uint64_t key, int32_t index, bool add) {
  const size_t mask = ~uint64_t{0} >> table_shift_;
  for (size_t at = key * 0x9e3779b97f4a7c15 >> table_shift_;;
       at = (at + 1) & mask) {
    Bucket& bucket = table_[at];
    if (bucket.stamp != stamp_) {
      bucket = {key, stamp_ * add, index};
      return index;
    }
    if (bucket.key == key) return bucket.index;
  }
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
