#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/candidates.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"
#include "tensorflow_addons_like/core/util/ctc/search/hope.h"
#include "tensorflow_addons_like/core/util/ctc/search/lattice_recorder.h"
#include "tensorflow_addons_like/core/util/ctc/search/log_add.h"
#include "tensorflow_addons_like/core/util/ctc/search/pattern_guide.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_tree.h"
#include "tensorflow_addons_like/core/util/ctc/search/stamped_table.h"
#include "tensorflow_addons_like/core/util/ctc/search/trace.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// The decoder's search: the textbook CTC prefix search, with a scorer. Whole
// inputs and streams both go Begin, Advance for each frame, Results.
// docs/architecture.md has a glossary, and works through a frame.
//
// After an exception, a search may only be destroyed.
class PrefixSearch {
 public:
  // Which hypotheses give way to a better one with the same future.
  enum class Recombining { kNone, kSegmentationsOfOneText, kAll };
  // What is pruned, besides labels and by the beam's width and margin.
  struct Pruning {
    Recombining recombining;
    // Alignments settle once they are this many frames old.
    int32_t horizon;
    // Whether they do even if the width has never cut anything off.
    bool always_settles;
    // The blank is dropped where it is further under the frame's best.
    float blank_margin = std::numeric_limits<float>::infinity();
    // Only under a pattern, where they take the place of the width and margin.
    PatternGuide::Limits pattern_limits;
  };

  // A negative `beam_margin` is off.
  PrefixSearch(const Labels& labels, uint32_t beam_width, double beam_margin);

  // `scorer` must outlive the search's use, and have the constructor's labels.
  // So must `recorder`, which may be null. It is told of all that is dropped,
  // and by the one call of Results of the endings.
  // Either all of a search's scorers have a pattern, or none.
  void Begin(const Scorer& scorer, const Pruning& pruning,
             LatticeRecorder* recorder);
  // May change `frame`.
  void Advance(ScannedFrame& frame, Pacer& pacer);
  int32_t frames() const { return frame_; }

  // Up to `count` distinct texts, best first, were the input to end here. There
  // is always one, which is empty and scores -inf if no text is allowed.
  std::vector<Hypothesis> Results(int64_t count);

  // Whether no hypothesis is left, so that no frame can change the results.
  bool has_failed() const { return has_failed_; }
  // The best alignment's score, of the best hypothesis that can end.
  double BestAlignmentScore() const;

  // Commits the tokens that all hypotheses share. Returns whether the last of
  // them may still grow.
  bool Commit();
  const std::vector<Token>& committed() const { return traces_.committed(); }
  // Ends the word, keeps only the hypothesis that is then best, and commits its
  // tokens. Returns false, and changes nothing, in the middle of a pattern or
  // of a lexicon's word: what it kept might never become an allowed text.
  bool Flush();
  // The leading hypothesis's tokens, from committed token `first` on.
  std::vector<Token> LeadingTokens(size_t first);

  // Whether it holds so much memory that it should not be kept for reuse.
  bool IsLarge() const;

 private:
  static constexpr int32_t kSettleInterval = 128;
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

  const Context& ContextOf(const Entry& entry) const {
    return contexts_[entry.context];
  }
  double RankOnLabel(const Entry& entry) const {
    return entry.on_label.sum + ContextOf(entry).bias;
  }
  double RankOnBlank(const Entry& entry) const {
    return entry.on_blank.sum + ContextOf(entry).bias;
  }
  void Retotal(Entry& entry) const {
    entry.total = log_add_(entry.on_blank.sum, entry.on_label.sum);
    entry.rank = entry.total + ContextOf(entry).bias;
  }

  // prefix_search.cc: the work of one frame.
  void PassBlank();
  void Step(ScannedFrame& frame, Pacer& pacer);
  bool FollowLoneLabel(const ScannedFrame& frame);
  void ProlongLabel(const ScannedFrame& frame);
  void WeighLabels(ScannedFrame& frame, Pacer& pacer);
  void ListCandidates(const ScannedFrame& frame, Pacer& pacer);
  double BestAllowedScore() const;
  double KeepPrefixes(const ScannedFrame& frame);
  void KeepLifeline();
  void AdoptCandidates(const ScannedFrame& frame);
  void ReserveBeam(uint32_t size);
  void CompactContexts(bool keeps_candidates);

  // prefix_search_children.cc: the candidates that are new.
  void TryLabels(const ScannedFrame& frame, double least_gap, Pacer& pacer);
  void ReplaceWithChildren(int32_t label);
  void TryLabel(int32_t label, double score, double floor);
  const float* GapsBefore(Move move);
  int CountWays(int32_t label, double score);
  uint32_t ListParentsWithWay(const float* gaps, Move move);
  uint32_t ListParentsUnderPattern(const float* gaps, Move move, double score);
  uint32_t DropOutranked(const float* gaps, Move move, double score,
                         uint32_t parents);
  void AddChildren(Move move, double score, uint32_t parents, bool recombines);

  // recombination.cc: when two candidates have one future.
  // Candidates with one key compete.
  uint64_t RivalKey(const Context& context) const {
    return pruning_.recombining == Recombining::kAll
               ? context.recombination_key
               : MixHash(context.recombination_key, context.text_hash);
  }
  void EnlistRepeat(uint32_t place);
  bool Recombine(uint32_t& champion, uint32_t place);
  bool Outranks(const Entry& winner, const Entry& loser) const;
  bool MayGather(const Entry& loser, const Entry& winner) const;
  bool IsInBeam(NodeId node) const {
    return beam_[std::min(tree_[node].payload, size_ - 1)].node == node;
  }
  bool IsSameSegmentation(const Entry& a, const Entry& b) const;
  void Absorb(uint32_t place, Entry other);

  // prefix_search_lattice.cc: only with a recorder.
  LatticeRecorder::Beam RecordedBeam() const {
    return {beam_.data(), size_, contexts_, offset_};
  }
  void RecordRival(const Entry& rival);
  void RecordOutranked(Move move, double score, uint32_t parents, double floor,
                       uint64_t spared_text);

  // prefix_search_results.cc: between frames, and after the last.
  const Entry* BestThatCanEnd() const;
  const Entry& Best() const;
  const Entry& Leader() const;
  void Settle();
  void CompactTree();
  double ScoreWithModel(const std::vector<Token>& tokens) const;
  void CheckInvariants() const;

  uint32_t width_;
  const int32_t separator_;
  const LogAdder& log_add_ = LogAdder::Get();
  const simd::Kernels& kernels_ = simd::ActiveKernels();
  const Scorer* scorer_ = nullptr;
  Pruning pruning_ = {};
  LatticeRecorder* recorder_ = nullptr;
  Hope hope_;
  bool has_pattern_ = false;
  bool is_constrained_ = false;  // By that, or by a list of words.
  PatternGuide guide_;

  // A node's payload is its place in the beam, if the entry there agrees.
  PrefixTree<uint32_t> tree_;
  int64_t compact_tree_at_ = 0;
  Traces traces_;
  ContextArena contexts_;
  std::vector<Entry> beam_;  // With room to spare.
  uint32_t size_ = 0;
  double leading_rank_ =
      0;  // The best in the beam; a constraint may leave it higher.
  bool all_on_blank_ = true;
  bool has_failed_ = false;  // The beam then stays as it last was.
  int32_t frame_ = 0;
  double offset_ = 0;  // What entries' acoustic scores are relative to.

  // These last for one frame.
  Candidates candidates_;
  std::vector<LabelInFrame> labels_;
  std::vector<Repeat> repeats_;
  // Each rank in the beam less the leading one, and the same before one move.
  std::vector<float> gaps_;
  std::vector<float> gaps_before_;
  // The parents of one move.
  std::vector<int32_t> parent_places_;
  std::vector<ContextId> parent_contexts_;
  // Under a lexicon, the places in the beam that one label can follow.
  std::vector<std::pair<uint32_t, Scorer::WayRange>> ways_;
  StampedTable keys_;
};

inline void PrefixSearch::Advance(ScannedFrame& frame, Pacer& pacer) {
  offset_ -= frame.log_sum;
  if (frame.count > 0) {
    Step(frame, pacer);
  } else if (!all_on_blank_) {
    PassBlank();
  }
  if (++frame_ % kSettleInterval == 0) Settle();
#ifndef NDEBUG
  CheckInvariants();
#endif
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PREFIX_SEARCH_H_
