#include "tensorflow_addons_like/core/util/ctc/align/viterbi.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tfal::ctc {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr float kLowestLogProbability = -1e6;
// Up to here the scores of all frames are kept, which saves a pass.
constexpr int64_t kMaxCellsKept = 1 << 20;

// The scores of consecutive states after one frame.
struct Row {
  int32_t begin = 0;
  std::vector<double> scores;

  double operator[](int32_t state) const {
    const size_t offset = state - begin;
    return offset < scores.size() ? scores[offset] : kImpossible;
  }
};

// Advances the scores of a range of states, whose ends never move back.
class Trellis {
 public:
  Trellis(const SpellingGraph& graph, int blank, int classes)
      : graph_(graph),
        labels_{blank, blank},
        now_(graph.states().size(), kImpossible),
        next_(now_) {
    std::vector<int32_t> column_of(classes, 0);
    for (const SpellingGraph::State& state : graph.states()) {
      if (state.label < 0) {
        columns_.push_back(state.label == SpellingGraph::kGap ? kGapColumn : 0);
        continue;
      }
      if (column_of[state.label] == 0) {
        column_of[state.label] = labels_.size();
        labels_.push_back(state.label);
      }
      columns_.push_back(column_of[state.label]);
    }
    gains_.resize(labels_.size());
  }

  void Restore(const Row& row) {
    std::fill(now_.begin() + begin_, now_.begin() + end_, kImpossible);
    std::copy(row.scores.begin(), row.scores.end(), now_.begin() + row.begin);
    begin_ = row.begin;
    end_ = row.begin + row.scores.size();
  }

  void Save(Row& row) const {
    row.begin = begin_;
    row.scores.assign(now_.begin() + begin_, now_.begin() + end_);
  }

  // Both positions are included.
  void Step(const Frame& frame, int32_t low, int32_t high) {
    for (size_t i = 0; i < labels_.size(); ++i) {
      gains_[i] = std::max(frame.LogProbability(frame.logits[labels_[i]]),
                           kLowestLogProbability);
    }
    gains_[kGapColumn] = std::max(gains_[0], -frame.log_sum - kGapPenalty);

    const int32_t begin = graph_.FirstStateAt(low);
    const int32_t end = std::max(begin, graph_.FirstStateAt(high + 1));
    const int32_t* const sources = graph_.sources().data();
    const int64_t* const offsets = graph_.source_offsets().data();
    const double* const now = now_.data();
    for (int32_t state = begin; state < end; ++state) {
      double best = now[state];
      for (int64_t i = offsets[state]; i < offsets[state + 1]; ++i) {
        best = std::max(best, now[sources[i]]);
      }
      next_[state] = best + gains_[columns_[state]];
    }
    std::fill(now_.begin() + begin_, now_.begin() + end_, kImpossible);
    now_.swap(next_);
    begin_ = begin;
    end_ = end;
  }

  bool IsDead() const {
    return std::all_of(now_.begin() + begin_, now_.begin() + end_,
                       [](double score) { return score == kImpossible; });
  }

 private:
  static constexpr int32_t kGapColumn = 1;

  const SpellingGraph& graph_;
  std::vector<int32_t> labels_;   // By column: only those that the text uses.
  std::vector<double> gains_;     // By column.
  std::vector<int32_t> columns_;  // By state.
  // Impossible everywhere, but for `now_` from `begin_` up to `end_`.
  std::vector<double> now_;
  std::vector<double> next_;
  int32_t begin_ = 0;
  int32_t end_ = 0;
};

int32_t BestSource(const SpellingGraph& graph, int32_t state, const Row& row) {
  int32_t best = state;
  for (int64_t i = graph.source_offsets()[state];
       i < graph.source_offsets()[state + 1]; ++i) {
    if (row[graph.sources()[i]] > row[best]) best = graph.sources()[i];
  }
  return best;
}

int32_t BestFinalState(const SpellingGraph& graph, const Row& row) {
  int32_t best = graph.first_final_state();
  for (size_t state = best + 1; state < graph.states().size(); ++state) {
    if (row[state] > row[best]) best = state;
  }
  return best;
}

}  // namespace

Band::Band(int64_t frames, int32_t last_position)
    : last_position_(last_position),
      lows_(frames / kBlockFrames + 1, last_position),
      highs_(lows_.size(), 0) {}

void Band::Cover(Point first, Point last, int64_t margin) {
  const int32_t low = std::max<int64_t>(first.position - margin, 0);
  const int32_t high =
      std::min<int64_t>(last.position + margin, last_position_);
  const int64_t end =
      std::min<int64_t>((last.frame + margin) / kBlockFrames + 1, lows_.size());
  for (int64_t block =
           std::max<int64_t>(first.frame - margin, 0) / kBlockFrames;
       block < end; ++block) {
    lows_[block] = std::min(lows_[block], low);
    highs_[block] = std::max(highs_[block], high);
  }
}

void Band::Smooth() {
  for (size_t i = 1, j = lows_.size() - 1; j > 0; ++i, --j) {
    highs_[i] = std::max(highs_[i], highs_[i - 1]);
    lows_[j - 1] = std::min(lows_[j - 1], lows_[j]);
  }
}

bool Band::IsNearEdge(Point point, int32_t distance) const {
  const int32_t below = low(point.frame), above = high(point.frame);
  return (below > 0 && point.position - below < distance) ||
         (above < last_position_ && above - point.position < distance);
}

// A forward pass keeps the scores at the start of each segment of frames. Then
// each segment, last first, is scored again and traced back.
ViterbiPath FindBestPath(const SpellingGraph& graph, const Band& band,
                         int blank, FrameScanner& scanner,
                         const Emissions& emissions,
                         const Heartbeat& heartbeat) {
  const int64_t frames = emissions.frames;
  const int64_t length = std::max<int64_t>(
      std::sqrt(frames), kMaxCellsKept / graph.states().size());
  Trellis trellis(graph, blank, scanner.classes());
  std::vector<Row> starts((frames + length - 1) / length);
  starts[0].scores = {0};
  trellis.Restore(starts[0]);
  for (size_t segment = 1; segment < starts.size(); ++segment) {
    const int64_t end = segment * length;
    ForEachFrame(scanner, emissions, end - length, end, heartbeat,
                 [&](int64_t time, const Frame& frame) {
                   trellis.Step(frame, band.low(time), band.high(time));
                 });
    if (trellis.IsDead()) return {{}, end - 1};
    trellis.Save(starts[segment]);
  }

  std::vector<int32_t> path(frames);
  std::vector<Row> rows(std::min(length, frames));
  int32_t state = 0;
  for (int64_t segment = starts.size() - 1; segment >= 0; --segment) {
    const int64_t begin = segment * length;
    const int64_t end = std::min(begin + length, frames);
    const bool is_last = end == frames;
    // Only the states that can reach the segment's last one matter.
    const int64_t goal =
        graph.states()[is_last ? graph.first_final_state() : state].position;
    const int64_t top = is_last ? graph.last_position() : goal;
    trellis.Restore(starts[segment]);
    ForEachFrame(
        scanner, emissions, begin, end, heartbeat,
        [&](int64_t time, const Frame& frame) {
          const int64_t reach = (end - 1 - time) * graph.longest_step();
          trellis.Step(frame, std::max<int64_t>(band.low(time), goal - reach),
                       std::min<int64_t>(band.high(time), top));
          trellis.Save(rows[time - begin]);
        });
    if (is_last) {
      state = BestFinalState(graph, rows[end - 1 - begin]);
      if (rows[end - 1 - begin][state] == kImpossible) return {{}, frames - 1};
    }
    for (int64_t time = end - 1; time >= begin; --time) {
      path[time] = state;
      state =
          BestSource(graph, state,
                     time > begin ? rows[time - 1 - begin] : starts[segment]);
    }
  }
  return {std::move(path)};
}

}  // namespace tfal::ctc
