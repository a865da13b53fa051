// Viterbi's algorithm over (frame, state of a constraint, label in that frame).
// Scores are natural logs, relative to the path through every frame's peak.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_TRELLIS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_TRELLIS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <tuple>
#include <vector>

#include "tensorflow_addons_like/core/util/base/stamped_table.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/policy.h"

namespace tfal::ctc {

// What the trellis reads of a frame. An exact one may step through it again, so
// its `logits` are kept. A pruned one reads the arrays only when they are new.
struct HeldFrame : Frame {
  float best_logit;      // No label but the blank has more.
  float unlisted_logit;  // Nor has one that a TopK leaves out.
};

// One frame's cells. Each state that is reached has a head, which is its cell
// for the blank and may be impossible. Its other cells hang on that.
struct Layer {
  using Index = uint32_t;
  static constexpr Index kNone = ~Index{0};
  static constexpr float kUseless = std::numeric_limits<float>::infinity();

  struct Cell {
    double score = kImpossible;  // Of the best path that ends here.
    Policy::State state;
    int32_t label;
    Index head;
    Index next = kNone;  // Of the same state.
    // A head's is the state's head in the layer before. Another's is its last
    // Link.
    Index link = kNone;
    // The cell that the path had at the last Mark.
    Index origin = 0;
    // How much the path has gained over blanks since its label began.
    float lead = 0;
    float logit = 0;  // Of the label in this frame, unless it is the blank.
    // For a backward pass: how far the best path through here is behind the
    // best of all, and that path's cell in the next layer.
    float lag = kUseless;
    Index onward = kNone;

    bool IsAt(const Cell& other) const {
      return state == other.state && label == other.label;
    }
  };
  // The label began in this frame, after a state of the layer before.
  struct Link {
    Index source;  // That state's head.
    Index previous;
    float gain;
  };

  void Clear() {
    cells.clear();
    links.clear();
    heads.clear();
    useful.clear();
  }
  void Mark() {
    for (Index i = 0; i < cells.size(); ++i) cells[i].origin = i;
  }
  // Leaves only the cells that a path may start from.
  void Start(Scorer::StatePair states, int32_t label, int32_t blank,
             double score);
  // The best cell, if need be only among states that match; or kNone.
  Index Best(const ConstraintGraph* must_match = nullptr) const;

  // Calls `visit(index, score)` for each cell of `before` that leads to this
  // layer's `index`, with the score that it would give that.
  template <typename Visit>
  void ForEachWayTo(Index index, const HeldFrame& frame, const Layer& before,
                    Visit visit) const {
    const Cell& cell = cells[index];
    const bool is_blank = cell.head == index;
    const double score = frame.Score(is_blank ? frame.blank_logit : cell.logit);
    for (Index i = cells[cell.head].link; i != kNone;
         i = before.cells[i].next) {
      if (is_blank || before.cells[i].label == cell.label) {
        visit(i, before.cells[i].score + score);
      }
    }
    for (Index j = is_blank ? kNone : cell.link; j != kNone;
         j = links[j].previous) {
      for (Index i = links[j].source; i != kNone; i = before.cells[i].next) {
        if (before.cells[i].label == cell.label) continue;
        visit(i, before.cells[i].score + score + links[j].gain);
      }
    }
  }

  std::vector<Cell> cells;
  std::vector<Link> links;
  std::vector<Index> heads;
  std::vector<Index> useful;  // The cells with a lag.
};

// Makes each layer from the one before.
class Viterbi {
 public:
  struct Limits {
    double floor;  // No path stays under this score,
    double beam;   // or this far under the frame's best,
    size_t width;  // or past this many states. SIZE_MAX is no beam.
    // Paths this near the best one to a cell are wanted too.
    double slack;
    // Both hold this much further down for a label that the open search would
    // select, since a model or a hotword may make up for several of those.
    double room;
    bool links = true;  // Whether a backward pass may follow.
  };

  // `policy` must outlive this. `selection` holds within a symbol.
  Viterbi(const Policy& policy, int32_t blank, LabelSelection selection);

  // Returns a score that no path which it left out exceeds.
  double Step(const Layer& from, const HeldFrame& frame, const Limits& limits,
              Layer& to);
  bool IsSelected(const HeldFrame& frame, float logit) const {
    return logit >= frame.peak - choice_margin_;
  }
  // Makes the cells impossible that the policy's inclusions show to be
  // needless. `last` is what the last step made.
  void DropIncluded(Layer& last);

 private:
  using Index = Layer::Index;
  using Cell = Layer::Cell;

  // A label that lasts one frame can be any of its symbol's, but for its two
  // neighbours. So one of the three best will do.
  static constexpr size_t kFewestChoices = 3;

  // A label cannot follow itself, so a state is left from one of its two best.
  struct Source {
    Index head;
    const Cell* best;
    const Cell* second;  // May be null.
    double score;        // The best's.
  };
  struct Choice {
    float logit;
    int32_t label;

    // Ties go to the lower label, as in the frame pass.
    bool operator<(Choice worse) const {
      return std::tie(worse.logit, label) < std::tie(logit, worse.label);
    }
  };
  struct Choices {
    uint64_t step = 0;  // In which they were listed.
    std::vector<Choice> best_first;
  };
  struct Unfinished {
    const Source* source;
    SparseAutomaton::Arc arc;
  };

  // One with many arcs.
  struct WideSource {
    const Source* source;
    size_t fitting;  // How many of the selected labels have one.
  };

  Source SourceAt(const Layer& layer, Index head) const;
  void ListSources();
  void Stay(const Source& source, bool is_kept);
  bool IsWorthCrossing(const Source& source, Policy::State target,
                       float logit) const;
  void Leave(const Source& source);
  void CrossAll(const Source& source, SparseAutomaton::Arcs arcs,
                Choice choice);
  template <typename Visit>
  void ForEachReaching(uint32_t symbol, const float& least, Visit visit);
  const std::vector<Choice>& Choose(uint32_t symbol);
  void BeginEarly(const Source& source, SparseAutomaton::Arc arc);
  void Cross(const Source& source, Policy::State target, int32_t label);
  void Enter(const Source& source, const Cell& from, float logit,
             Policy::State target, int32_t label, double score, float gain);
  double RoomFor(float logit) const {
    return IsSelected(*frame_, logit) ? limits_.room : 0;
  }
  bool Reaches(double score, float logit);
  float LeastLogit(double score) const;
  Index FindHead(Policy::State state) const;
  Index HeadOf(Policy::State state);
  Index CellOf(Index head, int32_t label);
  Index AddCell(Policy::State state, int32_t label, Index head, Index next);
  Index FindCrowded(Index head, int32_t label);

  // trellis_wide_states.cc: states with too many arcs to try.
  void LeaveBySelected(const Source& source);
  void FinishWideSources();
  void LeaveByUnselected(const Source& source, size_t wanted);
  size_t Sift();

  const Policy& policy_;
  const ConstraintGraph& graph_;
  const simd::Kernels& kernels_ = simd::ActiveKernels();
  const int32_t blank_;
  const size_t most_choices_;
  const float choice_margin_;
  // By state; one counts if its cell agrees. Pages never touched take no
  // memory.
  std::unique_ptr<Index[], void (*)(void*)> heads_;
  std::vector<Choices> choices_;  // By symbol.
  uint64_t steps_ = 0;
  // Room for all the labels of a frame, once there is a need.
  std::unique_ptr<int32_t[]> sifted_labels_;
  std::unique_ptr<float[]> sifted_logits_;

  // These last for one step.
  const Layer* from_ = nullptr;
  Layer* to_ = nullptr;
  const HeldFrame* frame_ = nullptr;
  Limits limits_ = {};
  double threshold_ = 0;
  double left_out_ = 0;
  double blank_score_ = 0;
  double best_source_ = 0;
  std::vector<Source> sources_;
  std::vector<Unfinished> unfinished_;
  std::vector<WideSource> wide_sources_;
  int sifted_ = 0;  // How many labels may reach the threshold; -1 if unknown.
  // The cells of states that have many.
  std::vector<Index> crowded_;
  StampedTable crowded_table_;
  size_t crowded_room_ = 0;
};

inline bool Viterbi::Reaches(double score, float logit) {
  score += RoomFor(logit);
  if (score >= threshold_) return true;
  left_out_ = std::max(left_out_, score);
  return false;
}

// After a path with this score, no label under the result reaches the
// threshold, however it is rounded.
inline float Viterbi::LeastLogit(double score) const {
  const double plain = threshold_ - score - policy_.most_gain + frame_->peak;
  const double least = std::clamp<double>(frame_->peak - choice_margin_,
                                          plain - limits_.room, plain);
  return std::max<double>(
      least - 1e-6 * (1 + std::abs(least) + std::abs(score)),
      std::numeric_limits<float>::lowest());
}

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_TRELLIS_H_
