// Keeps what the prefix search discards, as a graph of tokens.
//
// When "cot s" is dropped for "cat s", both would have gone on alike. So the
// loser is linked to the winner's alignment, with the ratio of their masses,
// and whatever follows the winner follows the loser too.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_LATTICE_RECORDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_LATTICE_RECORDER_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/base/stamped_table.h"
#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"
#include "tensorflow_addons_like/core/util/ctc/search/path_allowance.h"
#include "tensorflow_addons_like/core/util/ctc/search/trace.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// Node 0 is the end and the last node the start, so each edge leads to a lower
// one. A lag is how far a path falls behind the search's best, which alone has
// none.
struct TokenGraph {
  struct Edge {
    int32_t source;
    Move move;  // Entry::kNoMove, and no token, where a rival joins.
    int32_t start;
    int32_t end;
    float log_confidence;
    float lag;
    double acoustic_score;

    Token token() const {
      return {LabelOf(move), start, end, log_confidence, WayOf(move)};
    }
  };
  struct Node {
    int32_t first_edge;  // Of those that lead here.
    int32_t end_edge;
    int32_t first_leaving;  // The lowest edge that has it as its source.
    float lag_to_end;       // The least.
    int32_t frame;          // No higher node has a later one.
  };

  LargeVector<Node> nodes;
  LargeVector<Edge> edges;
};

class LatticeRecorder {
 public:
  struct Beam {
    const Entry* entries;
    uint32_t size;
    const ContextArena& contexts;
    double offset;  // What the entries' acoustic scores are relative to.

    const Entry* begin() const { return entries; }
    const Entry* end() const { return entries + size; }
  };

  explicit LatticeRecorder(int64_t beam_width) : width_(beam_width) {}

  // Starts on a new input, in the memory of the last.
  void Begin(int32_t separator);

  // While a frame is searched: `rival` is dropped for another with its
  // recombination key.
  void NoteRival(const Entry& rival, const Context& context) {
    rivals_.push_back({rival.on_blank, rival.on_label, rival.last_move,
                       context.bias, context.text_hash,
                       context.recombination_key});
  }
  // After each frame that is searched.
  void AddFrame(const Beam& beam, const Traces& traces,
                const ScannedFrame& frame, int32_t time);

  // `dropped`, as they were, have left the beam between frames.
  void AddDropped(const std::vector<Entry>& dropped, const Beam& beam);
  // Call these around whatever renames the beam's traces.
  void BeforeRenaming(const Beam& beam);
  void AfterRenaming(const Beam& beam);

  // A segmentation of a text with which the input may end. The best comes
  // first. `acoustic_score` is the frames' alone.
  void AddEnding(TraceId trace, uint64_t text_hash, double acoustic_score,
                 double score);
  // Leaves out the paths that lag by more than `margin`. Only Begin may follow.
  void BuildGraph(double margin, Pacer& pacer, TokenGraph& graph);

  bool IsLarge() const { return is_large_; }

 private:
  using StepId = int32_t;
  using LinkId = int32_t;
  static constexpr int32_t kNone = -1;
  static constexpr LinkId kNever = std::numeric_limits<LinkId>::max();

  // As a trace's step, but kept until the input ends.
  struct Step {
    StepId previous;
    int32_t frame;
    Move move;
    float log_posterior;
    double mass;          // Of its prefix's alignments that end in its label.
    LinkId links_before;  // Only those can lead to it.
    LinkId last_link;     // Of those that have it as their target.
  };
  struct Link {
    StepId source;
    LinkId previous;  // With the same target.
    StepId steps_before;
    LinkId replaced_by;
    float log_ratio;  // Of the source's acoustic mass to the target's.
    float lag;
    uint64_t text_hash;
  };
  struct Rival {
    Alignments on_blank;
    Alignments on_label;
    Move move;
    double bias;
    uint64_t text_hash;
    uint64_t recombination_key;
    const Entry* winner = nullptr;
    float lag = 0;  // Behind the beam's best.
    StepId step = kNone;
    LinkId link = kNone;  // The first of its two.

    uint64_t key() const { return MixHash(text_hash, recombination_key); }
  };
  // A place between tokens: after `step`, with the links up to `link`.
  struct Junction {
    uint64_t order;  // Tells junctions apart. A later one's is greater.
    StepId step;
    LinkId link;
    int32_t edge;  // The one that asked for it.
    float lag_to_end;

    StepId steps_before() const { return order >> 32; }
    bool operator<(const Junction& other) const { return order < other.order; }
  };

  StepId AddStep(StepId previous, int32_t time, Move move, float log_posterior,
                 double mass);
  void EnterWinner(const Beam& beam, uint64_t key, uint32_t place);
  void ChooseRivals(const Beam& beam, int32_t time);
  void LinkRivals(const Beam& beam, const ScannedFrame& frame, int32_t time);
  const Rival* FindEarlier(const Rival& rival, int32_t time);
  LinkId AddLinks(StepId source, uint64_t text_hash, double total, double bias,
                  const Entry& winner);

  void AddEdge(TokenGraph::Edge edge, StepId source, LinkId link_limit,
               float lag_to_end, TokenGraph& graph);
  int64_t AddEdgesTo(const Junction& junction, double margin,
                     TokenGraph& graph);

  const LogAdder& log_add_ = LogAdder::Get();
  const int64_t width_;
  PathAllowance allowance_{0};
  int32_t separator_ = 0;
  bool is_large_ = false;
  LargeVector<Step> steps_;
  LargeVector<Link> links_;
  std::vector<StepId> step_of_trace_;

  std::vector<Rival> rivals_;
  std::vector<float> lags_;
  std::vector<Rival> earlier_rivals_;
  int32_t earlier_time_ = 0;
  StampedTable earlier_keys_;
  StampedTable winners_;
  std::vector<StepId> renaming_;

  struct Ending {
    StepId step;
    uint64_t text_hash;
    double acoustic_score;
    double score;
  };
  std::vector<Ending> endings_;
  std::vector<Junction> frontier_;  // A heap.
  std::vector<LinkId> gathered_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_LATTICE_RECORDER_H_
