#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_PREFIX_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_PREFIX_SEARCH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/candidate_pool.h"
#include "tensorflow_addons_like/core/util/ctc/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/log_add.h"
#include "tensorflow_addons_like/core/util/ctc/prefix_tree.h"
#include "tensorflow_addons_like/core/util/ctc/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/trace.h"
#include "tensorflow_addons_like/core/util/ctc/transcript.h"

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
    TraceId
        trace;  // Of the best. While a frame is searched, without that frame.
  };

  // Acoustic scores are relative to `offset_`.
  struct Entry {
    double rank;  // total + the context's bias.
    double total;
    Part on_blank;
    Part on_label;
    NodeId node;
    int32_t last_label;

    const Part& leading_part() const {
      return on_label.best > on_blank.best ? on_label : on_blank;
    }
    Part both_parts() const {
      return {total, leading_part().best, leading_part().trace};
    }
  };

  struct Payload {
    Context context;
    uint32_t place;  // In the beam, if the entry there agrees.
  };

  // A table entry that counts only if `stamp` is the current one.
  struct Bucket {
    uint64_t key;
    uint32_t stamp;
    int32_t index;
  };

  static constexpr Part kNoPart = {kImpossible, kImpossible,
                                   Traces::kCommitted};

  const Context& ContextOf(const Entry& entry) const {
    return tree_[entry.node].payload.context;
  }
  const Entry* InBeam(NodeId node) const {
    const uint32_t place = tree_[node].payload.place;
    return place < size_ && beam_[place].node == node ? &beam_[place] : nullptr;
  }
  Part Sum(const Part& a, const Part& b) const;
  void Absorb(Entry& entry, Entry other) const;
  void Retotal(Entry& entry) const;

  void CheckShape(const Emissions& emissions) const;
  void PassBlank();
  void Step(const Frame& frame, const Heartbeat& heartbeat);
  [[gnu::always_inline]] inline void PrefetchExtensions(
      const Frame& frame) const;
  void KeepPrefixes(const Frame& frame);
  void KeepLifeline();
  void ExtendPrefixes(const Frame& frame, const Heartbeat& heartbeat);
  void Prune();
  void CutToWidth();
  void AdoptCandidates(const Frame& frame);
  void ReserveCandidates(uint32_t count);
  void ClearTable(uint32_t keys);
  // The index that `key` has, which becomes `index` if it has none.
  int32_t FindOrAdd(uint64_t key, int32_t index);
  const Entry& Leader() const;
  void Settle(int32_t cut);
  // Within a frame, the first `candidates` candidates are in use too.
  void CompactTree(uint32_t candidates = 0);
  void NotePlaces();

  const SearchOptions options_;
  const uint32_t width_;
  const double margin_;
  const int32_t blank_;
  const int32_t separator_;
  const LogAdder& log_add_ = LogAdder::Get();
  Scorer scorer_;
  FrameScanner scanner_;
  PrefixTree<Payload> tree_;
  Traces traces_;

  bool recombine_ = false;
  bool exact_ =
      false;  // Nothing has been pruned, in a search for an n-best list.
  int32_t horizon_ = 0;
  int32_t frame_ = 0;
  double offset_ = 0;
  bool all_on_blank_ = true;
  int64_t compact_at_ = 0;
  // The best entry is first. The vectors' sizes are their capacities.
  std::vector<Entry> beam_;
  uint32_t size_ = 0;

  // These last for one frame.
  std::vector<Entry> candidates_;
  uint32_t candidate_count_ = 0;
  double threshold_ = 0;  // No candidate under it can stay.
  NodeId lifeline_ = kNoNode;
  std::vector<Bucket> table_;
  uint32_t stamp_ = 0;
  int table_shift_ = 0;
  CandidatePool pool_;
  std::vector<Entry> survivors_;
  std::vector<TraceId*> live_traces_;
};

inline PrefixSearch::Part PrefixSearch::Sum(const Part& a,
                                            const Part& b) const {
  const Part& better = b.best > a.best ? b : a;
  return {log_add_(a.sum, b.sum), better.best, better.trace};
}

inline int32_t PrefixSearch::FindOrAdd(uint64_t key, int32_t index) {
  const size_t mask = ~uint64_t{0} >> table_shift_;
  for (size_t at = key * 0x9e3779b97f4a7c15 >> table_shift_;;
       at = (at + 1) & mask) {
    Bucket& bucket = table_[at];
    if (bucket.stamp != stamp_) {
      bucket = {key, stamp_, index};
      return index;
    }
    if (bucket.key == key) return bucket.index;
  }
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_PREFIX_SEARCH_H_
