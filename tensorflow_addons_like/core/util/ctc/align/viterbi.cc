#include "tensorflow_addons_like/core/util/ctc/align/viterbi.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tfal::ctc {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr float kLowestLogProbability = -1e6;
// A filler's best label costs this much, so that the text keeps its own frames.
constexpr double kGapPenalty = 0.7;
// Up to here the scores of all frames are kept, which saves a pass.
constexpr int64_t kMaxCellsKept = 1 << 20;

// A scout moves its band this often.
constexpr int kScoutFrames = 4;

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
  Trellis(const SpellingGraph& graph, const Survey& survey)
      : graph_(graph),
        survey_(survey),
        labels_(kFillers, survey.blank()),
        now_(graph.states().size(), kImpossible),
        next_(now_) {
    std::vector<int32_t> column_of(survey.classes(), 0);
    for (const SpellingGraph::State& state : graph.states()) {
      costs_.push_back(state.cost);
      if (state.label < 0) {
        columns_.push_back(ColumnOf(state.label));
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

  // Both depths are included.
  void Step(int32_t time, const Frame& frame, int32_t low, int32_t high) {
    for (size_t i = 0; i < labels_.size(); ++i) {
      gains_[i] = std::max(frame.LogProbability(frame.logits[labels_[i]]),
                           kLowestLogProbability);
    }
    gains_[ColumnOf(SpellingGraph::kHold)] -= survey_.HoldCost(time);
    gains_[ColumnOf(SpellingGraph::kGap)] =
        gains_[ColumnOf(SpellingGraph::kOmission)] =
            std::max(gains_[0], -frame.log_sum - kGapPenalty);

    const int32_t begin = graph_.FirstStateAt(low);
    const int32_t end = std::max(begin, graph_.FirstStateAt(high + 1));
    const int32_t* const sources = graph_.sources().data();
    const int64_t* const offsets = graph_.source_offsets().data();
    const double* const now = now_.data();
    for (int32_t state = begin; state < end; ++state) {
      double best = kImpossible;
      for (int64_t i = offsets[state]; i < offsets[state + 1]; ++i) {
        best = std::max(best, now[sources[i]]);
      }
      next_[state] =
          std::max(now[state], best - costs_[state]) + gains_[columns_[state]];
    }
    std::fill(now_.begin() + begin_, now_.begin() + end_, kImpossible);
    now_.swap(next_);
    begin_ = begin;
    end_ = end;
  }

  int32_t BestState() const {
    return std::max_element(now_.begin() + begin_, now_.begin() + end_) -
           now_.begin();
  }

  bool IsDead() const {
    return std::all_of(now_.begin() + begin_, now_.begin() + end_,
                       [](double score) { return score == kImpossible; });
  }

 private:
  static constexpr int32_t kFillers = 4;
  static int32_t ColumnOf(int32_t filler) { return -1 - filler; }

  const SpellingGraph& graph_;
  const Survey& survey_;
  std::vector<int32_t> labels_;   // By column: only those that the text uses.
  std::vector<double> gains_;     // By column.
  std::vector<int32_t> columns_;  // By state.
  std::vector<float> costs_;      // By state.
  // Impossible everywhere, but for `now_` from `begin_` up to `end_`.
  std::vector<double> now_;
  std::vector<double> next_;
  int32_t begin_ = 0;
  int32_t end_ = 0;
};

int32_t BestSource(const SpellingGraph& graph, int32_t state, const Row& row) {
  int32_t best = state;
  double most = row[state];
  for (int64_t i = graph.source_offsets()[state];
       i < graph.source_offsets()[state + 1]; ++i) {
    const double score = row[graph.sources()[i]] - graph.states()[state].cost;
    if (score > most) best = graph.sources()[i], most = score;
  }
  return best;
}

// Or -1, if no path can end.
int32_t BestFinalState(const SpellingGraph& graph, const Row& row) {
  int32_t best = -1;
  double most = kImpossible;
  for (size_t state = graph.first_final_state(); state < graph.states().size();
       ++state) {
    const double score = row[state] - graph.CostToEnd(state);
    if (score > most) best = state, most = score;
  }
  return best;
}

}  // namespace

Band::Band(int64_t frames, int32_t last_depth)
    : last_depth_(last_depth),
      lows_(frames / kBlockFrames + 1, last_depth),
      highs_(lows_.size(), 0) {}

void Band::Cover(Point first, Point last, int64_t margin) {
  const int32_t low = std::max<int64_t>(first.depth - margin, 0);
  const int32_t high = std::min<int64_t>(last.depth + margin, last_depth_);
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
  return (below > 0 && point.depth - below < distance) ||
         (above < last_depth_ && above - point.depth < distance);
}

// A forward pass keeps the scores at the start of each segment of frames. Then
// each segment, last first, is scored again and traced back.
ViterbiPath FindBestPath(const SpellingGraph& graph, const Band& band,
                         Survey& survey) {
  const int64_t frames = survey.frames();
  const int64_t length = std::max<int64_t>(
      std::sqrt(frames), kMaxCellsKept / graph.states().size());
  Trellis trellis(graph, survey);
  std::vector<Row> starts((frames + length - 1) / length);
  starts[0].scores = {0};
  trellis.Restore(starts[0]);
  for (size_t segment = 1; segment < starts.size(); ++segment) {
    const int64_t end = segment * length;
    survey.ForEachFrame(
        end - length, end, [&](int64_t time, const Frame& frame) {
          trellis.Step(time, frame, band.low(time), band.high(time));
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
        graph.DepthOf(is_last ? graph.first_final_state() : state);
    const int64_t top = is_last ? graph.last_depth() : goal;
    trellis.Restore(starts[segment]);
    survey.ForEachFrame(begin, end, [&](int64_t time, const Frame& frame) {
      const int64_t reach = (end - 1 - time) * graph.longest_step();
      trellis.Step(time, frame, std::max<int64_t>(band.low(time), goal - reach),
                   std::min<int64_t>(band.high(time), top));
      trellis.Save(rows[time - begin]);
    });
    if (is_last) {
      state = BestFinalState(graph, rows[end - 1 - begin]);
      if (state < 0) return {{}, frames - 1};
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

std::vector<std::vector<Band::Point>> Scout(const SpellingGraph& graph,
                                            const std::vector<Region>& regions,
                                            int32_t margin, Survey& survey) {
  std::vector<std::vector<Band::Point>> trails;
  if (regions.empty()) return trails;
  Trellis trellis(graph, survey);
  for (const Region& region : regions) {
    std::vector<Band::Point>& trail = trails.emplace_back();
    const int64_t last = region.last.depth;
    int64_t depth = region.first.depth;
    const auto low = [&] { return std::max<int64_t>(depth - margin, 0); };
    const auto high = [&] {
      return std::min<int64_t>(depth + margin, graph.last_depth());
    };
    const int32_t begin = graph.FirstStateAt(low());
    trellis.Restore(
        {begin, std::vector<double>(graph.FirstStateAt(depth + 1) - begin)});
    survey.ForEachFrame(region.first.frame, region.last.frame,
                        [&](int64_t time, const Frame& frame) {
                          trellis.Step(time, frame, low(), high());
                          if (time % kScoutFrames != 0 || trellis.IsDead())
                            return;
                          depth = std::clamp<int64_t>(
                              graph.DepthOf(trellis.BestState()), depth, last);
                          trail.push_back({time, depth});
                        });
    if (depth + margin < last) trail.clear();
  }
  return trails;
}

}  // namespace tfal::ctc
