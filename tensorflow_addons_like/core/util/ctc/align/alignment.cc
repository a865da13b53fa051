#include "tensorflow_addons_like/core/util/ctc/align/alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/align/comparison.h"
#include "tensorflow_addons_like/core/util/ctc/align/viterbi.h"

namespace tfal::ctc {
namespace {

constexpr int32_t kMargin = 96;
// Between anchors that are no further apart, every path is tried.
constexpr int32_t kMaxOpenLetters = 1024;

class Aligner {
 public:
  Aligner(const Keys& keys, const Script& script, const Emissions& emissions,
          InputType input_type, const Heartbeat& heartbeat)
      : keys_(keys),
        labels_(keys.labels()),
        script_(script),
        emissions_(emissions),
        heartbeat_(heartbeat),
        survey_(labels_, emissions, input_type, heartbeat),
        layout_(script),
        graph_(keys, script, layout_, survey_.is_clear()) {
    if (graph_.fewest_frames() > emissions.frames) {
      throw InvalidArgument(Concat(
          "the text is too long for the emissions: it needs at least ",
          graph_.fewest_frames(), " frames, but there are ", emissions.frames));
    }
  }

  Alignment Align(const AlignmentEffort& effort) {
    const int64_t frames = emissions_.frames;
    if (frames == 0) return {};
    Band band(frames, graph_.last_depth());
    if (frames * static_cast<int64_t>(graph_.states().size()) <=
        effort.exact_cells) {
      band.Cover({0, 0}, {frames, graph_.last_depth()}, 0);
    } else {
      CoverAnchors(band);
    }
    band.Smooth();
    int64_t cells_left = effort.cells_per_frame * frames - CountCells(band);
    for (int64_t margin = 4 * kMargin;; margin *= 2) {
      const ViterbiPath path = FindBestPath(graph_, band, survey_);
      const bool widened = Widen(path, margin, band);
      cells_left -= CountCells(band);
      if (!path.states.empty() && (!widened || cells_left < 0)) {
        Alignment alignment = Describe(path);
        alignment.settled = !widened;
        return alignment;
      }
    }
  }

 private:
  // Anchors are followed letter by letter, as one can be an hour long.
  void CoverAnchors(Band& band) {
    const Comparison sides(keys_, script_, layout_, survey_, heartbeat_);
    std::vector<Stretch> stretches = sides.stretches();
    // A chance anchor may leave a long text no room, and then the band would
    // grow until it held a large share of all cells.
    const auto is_squeezed = [&](const Stretch& stretch) {
      return stretch.written() - stretch.heard() > kMaxOpenLetters &&
             sides.IsUnspoken(stretch);
    };
    if (!sides.IsBelieved() &&
        std::any_of(stretches.begin(), stretches.end(), is_squeezed)) {
      stretches = {sides.whole()};
    }
    std::vector<Region> wide;
    for (const Stretch& stretch : stretches) {
      if (stretch.written() <= kMaxOpenLetters) continue;
      wide.push_back(
          {PointOf(sides.Before(stretch)), PointOf(sides.After(stretch))});
    }
    const auto trails = Scout(graph_, wide, kMargin, survey_);
    auto trail = trails.begin();

    Band::Point last = {0, 0};
    const auto go_to = [&](Band::Point next) {
      band.Cover(last, next, kMargin);
      last = next;
    };
    int32_t heard = 0, written = 0;
    for (const Stretch& stretch : stretches) {
      while (heard < stretch.heard_begin) {
        go_to(PointOf(sides.At(heard++, written++)));
      }
      if (stretch.written() > kMaxOpenLetters) {
        if (trail->empty()) CoverEvenly(sides, stretch, go_to);
        for (const Band::Point point : *trail++) go_to(point);
      }
      go_to(PointOf(sides.After(stretch)));
      heard = stretch.heard_end;
      written = stretch.written_end;
    }
  }

  Band::Point PointOf(Comparison::Place place) const {
    return {place.frame, layout_.Depth(place.position)};
  }

  // Spreads the text over the letters heard or, if they are few, the frames.
  template <typename GoTo>
  void CoverEvenly(const Comparison& sides, const Stretch& stretch,
                   GoTo go_to) const {
    const int64_t start = sides.Before(stretch).frame;
    const int64_t end = sides.After(stretch).frame;
    const int64_t size = stretch.written();
    for (int64_t i = 0; i < size; ++i) {
      Band::Point point =
          PointOf(sides.At(stretch.heard_begin + i * stretch.heard() / size,
                           stretch.written_begin + i));
      if (stretch.heard() < size / 2) {
        point.frame = start + i * (end - start) / size;
      }
      go_to(point);
    }
  }

  int64_t CountCells(const Band& band) const {
    int64_t cells = 0;
    for (int64_t time = 0; time < emissions_.frames; ++time) {
      cells += graph_.FirstStateAt(band.high(time) + 1) -
               graph_.FirstStateAt(band.low(time));
    }
    return cells;
  }

  // Returns whether the band's edge may have been in the path's way.
  bool Widen(const ViterbiPath& path, int64_t margin, Band& band) const {
    // A skip may be of any length, but the anchors leave room for those.
    const int32_t near = kMargin / 2 + std::min(graph_.longest_step(),
                                                ScriptLayout::kMaxChoiceDepth);
    std::vector<Band::Point> tight;
    if (path.states.empty()) {
      tight.push_back({path.dead_end, band.low(path.dead_end)});
    }
    for (int64_t time = 0; time < static_cast<int64_t>(path.states.size());
         ++time) {
      const Band::Point point = {time, graph_.DepthOf(path.states[time])};
      if (band.IsNearEdge(point, near)) {
        tight.push_back(point);
        time += Band::kBlockFrames;
      }
    }
    for (const Band::Point& point : tight) band.Cover(point, point, margin);
    band.Smooth();
    return !tight.empty();
  }

  Alignment Describe(const ViterbiPath& path) {
    Alignment alignment;
    const auto describe = [&](int32_t time, const Frame& frame) {
      const SpellingGraph::State& state = graph_.states()[path.states[time]];
      const bool is_gap = state.label == SpellingGraph::kGap;
      const int label = is_gap            ? survey_.BestLabel(time)
                        : state.label < 0 ? labels_.blank()
                                          : state.label;
      const float gain = frame.LogProbability(frame.logits[label]);
      alignment.score += gain;
      if (gain < std::min(frame.LogProbability(frame.peak),
                          alignment.worst_discard.log_probability)) {
        alignment.worst_discard = {time, gain};
      }
      // A gap may leave its separators to the states beside it.
      if (is_gap ? label != labels_.blank()
                 : state.label >= 0 && state.letters_end == 0) {
        AppendToken({label, time, time + 1, gain}, alignment.in_gaps);
      }
      if (state.label < 0) return;
      alignment.guessed_frames += !emissions_.Has(time, state.label);
      AppendToken({state.label, time, time + 1, gain}, alignment.tokens);
      alignment.letters.resize(alignment.tokens.size(),
                               {state.letters_begin, state.letters_end});
    };
    survey_.ForEachFrame(0, emissions_.frames, describe);
    return alignment;
  }

  const Keys& keys_;
  const Labels& labels_;
  const Script& script_;
  const Emissions& emissions_;
  const Heartbeat& heartbeat_;
  Survey survey_;
  const ScriptLayout layout_;
  const SpellingGraph graph_;
};

}  // namespace

Alignment Align(const Keys& keys, const Script& script,
                const Emissions& emissions, InputType input_type,
                const AlignmentEffort& effort, const Heartbeat& heartbeat) {
  return Aligner(keys, script, emissions, input_type, heartbeat).Align(effort);
}

std::vector<Mismatch> FindMismatches(const Keys& keys, const Script& script,
                                     const Emissions& emissions,
                                     InputType input_type,
                                     const Heartbeat& heartbeat) {
  const Survey survey(keys.labels(), emissions, input_type, heartbeat);
  const ScriptLayout layout(script);
  const Comparison sides(keys, script, layout, survey, heartbeat);
  std::vector<Mismatch> mismatches;
  if (!sides.IsBelieved()) return mismatches;
  for (const Stretch& stretch : sides.stretches()) {
    const bool unspoken = sides.IsUnspoken(stretch);
    if (!unspoken && !sides.IsUnwritten(stretch)) continue;
    const auto first = sides.Before(stretch), last = sides.After(stretch);
    mismatches.push_back({first.frame, last.frame, first.position,
                          last.position, stretch.heard(), unspoken});
  }
  return mismatches;
}

}  // namespace tfal::ctc
