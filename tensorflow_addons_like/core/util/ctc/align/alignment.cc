#include "tensorflow_addons_like/core/util/ctc/align/alignment.h"

#include <algorithm>
#include <limits>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/align/anchors.h"
#include "tensorflow_addons_like/core/util/ctc/align/viterbi.h"

namespace tfal::ctc {
namespace {

constexpr int32_t kMargin = 96;
// Between anchors that are no further apart, every path is tried.
constexpr int32_t kMaxOpenLetters = 1024;
// The share of the shorter side that anchors must cover to be believed.
constexpr double kMinAnchored = 0.1;

// Between two anchors, or an anchor and an end.
struct Stretch {
  int32_t heard_begin, heard_end;
  int32_t written_begin, written_end;

  int32_t heard() const { return heard_end - heard_begin; }
  int32_t written() const { return written_end - written_begin; }
  // Whether one side has a passage of its own.
  bool IsLopsided() const {
    const int32_t fewer = std::min(heard(), written());
    return std::max(heard(), written()) - fewer > std::max(kMaxDrift, fewer);
  }
};

class Aligner {
 public:
  Aligner(const Keys& keys, const Script& script, const Emissions& emissions,
          InputType input_type, const Heartbeat& heartbeat)
      : keys_(keys),
        labels_(keys.labels()),
        script_(script),
        emissions_(emissions),
        heartbeat_(heartbeat),
        graph_(keys, script),
        scanner_(labels_.size(), labels_.blank(), input_type) {
    if (!emissions.top_classes) {
      labels_.CheckClasses(emissions.classes, emissions.frames);
    }
    if (emissions.frames > std::numeric_limits<int32_t>::max()) {
      throw InvalidArgument("an alignment takes fewer than 2^31 frames");
    }
    if (graph_.fewest_frames() > emissions.frames) {
      throw InvalidArgument(Concat(
          "the text is too long for the emissions: it needs at least ",
          graph_.fewest_frames(), " frames, but there are ", emissions.frames));
    }
  }

  Alignment Align(const AlignmentEffort& effort) {
    const int64_t frames = emissions_.frames;
    if (frames == 0) return {};
    Band band(frames, graph_.last_position());
    if (frames * static_cast<int64_t>(graph_.states().size()) <=
        effort.exact_cells) {
      band.Cover({0, 0}, {frames, graph_.last_position()}, 0);
    } else {
      CoverAnchors(band);
    }
    band.Smooth();
    int64_t cells_left = effort.cells_per_frame * frames - CountCells(band);
    for (int64_t margin = 4 * kMargin;; margin *= 2) {
      const ViterbiPath path = FindBestPath(graph_, band, labels_.blank(),
                                            scanner_, emissions_, heartbeat_);
      const bool widened = Widen(path, margin, band);
      cells_left -= CountCells(band);
      if (!path.states.empty() && (!widened || cells_left < 0)) {
        Alignment alignment = Describe(path);
        alignment.settled = !widened;
        return alignment;
      }
    }
  }

  std::vector<Mismatch> FindMismatches() {
    const std::vector<Stretch> stretches = FindStretches();
    std::vector<Mismatch> mismatches;
    if (!AreBelieved(stretches)) return mismatches;
    for (const Stretch& stretch : stretches) {
      if (!stretch.IsLopsided()) continue;
      const Band::Point first = Before(stretch), last = After(stretch);
      mismatches.push_back({static_cast<int32_t>(first.frame),
                            static_cast<int32_t>(last.frame),
                            static_cast<int32_t>(first.position),
                            static_cast<int32_t>(last.position),
                            stretch.written() > stretch.heard()});
    }
    return mismatches;
  }

 private:
  template <typename Visit>
  void ForAllFrames(Visit visit) {
    ForEachFrame(scanner_, emissions_, 0, emissions_.frames, heartbeat_, visit);
  }

  std::vector<Stretch> FindStretches() {
    int previous = labels_.blank();
    ForAllFrames([&](int64_t time, const Frame& frame) {
      const int best =
          std::max_element(frame.logits, frame.logits + labels_.size()) -
          frame.logits;
      if (std::exchange(previous, best) == best) return;
      for (const char byte : keys_.OfLabel(best)) heard_.Add(byte, time);
    });
    // Of several pronunciations, the first stands for all.
    for (size_t at = 0; at < script_.bytes.size(); at = script_.After(at + 1)) {
      if (script_.bytes[at] != Script::kOpen)
        written_.Add(script_.bytes[at], at);
    }
    std::vector<Stretch> stretches = {{0, heard_.size(), 0, written_.size()}};
    for (const Anchor& anchor : FindAnchors(heard_, written_, heartbeat_)) {
      stretches.back().heard_end = anchor.heard;
      stretches.back().written_end = anchor.written;
      stretches.push_back({anchor.heard + anchor.size, heard_.size(),
                           anchor.written + anchor.size, written_.size()});
    }
    return stretches;
  }

  // Whether the anchors between them cover enough not to be there by chance.
  bool AreBelieved(const std::vector<Stretch>& stretches) const {
    int64_t anchored = written_.size();
    for (const Stretch& stretch : stretches) anchored -= stretch.written();
    return anchored >= kMaxDrift &&
           anchored >= kMinAnchored * std::min(heard_.size(), written_.size());
  }

  // Where these letters begin, and where those before them end.
  Band::Point At(int32_t heard, int32_t written) const {
    return {heard < heard_.size() ? heard_.places[heard] : emissions_.frames,
            written < written_.size() ? written_.places[written]
                                      : graph_.last_position()};
  }
  Band::Point Before(const Stretch& stretch) const {
    return {
        stretch.heard_begin ? heard_.places[stretch.heard_begin - 1] + 1 : 0,
        stretch.written_begin ? written_.places[stretch.written_begin - 1] + 1
                              : 0};
  }
  Band::Point After(const Stretch& stretch) const {
    return At(stretch.heard_end, stretch.written_end);
  }

  // Anchors are followed letter by letter, as one can be an hour long.
  void CoverAnchors(Band& band) {
    Band::Point last = {0, 0};
    const auto go_to = [&](Band::Point next) {
      band.Cover(last, next, kMargin);
      last = next;
    };
    std::vector<Stretch> stretches = FindStretches();
    // A chance anchor may leave a long text no room, and then the band would
    // grow until it held a large share of all cells.
    const auto is_squeezed = [](const Stretch& stretch) {
      return stretch.written() - stretch.heard() > kMaxOpenLetters &&
             stretch.IsLopsided();
    };
    if (!AreBelieved(stretches) &&
        std::any_of(stretches.begin(), stretches.end(), is_squeezed)) {
      stretches = {{0, heard_.size(), 0, written_.size()}};
    }
    int32_t heard = 0, written = 0;
    for (const Stretch& stretch : stretches) {
      while (heard < stretch.heard_begin) go_to(At(heard++, written++));
      if (stretch.written() > kMaxOpenLetters) {
        CoverEvenly(stretch, go_to);
      }
      go_to(After(stretch));
      heard = stretch.heard_end;
      written = stretch.written_end;
    }
  }

  // Spreads the text over the letters heard or, if they are few, the frames.
  template <typename GoTo>
  void CoverEvenly(const Stretch& stretch, GoTo go_to) const {
    const int64_t start = Before(stretch).frame, end = After(stretch).frame;
    const int64_t size = stretch.written();
    for (int64_t i = 0; i < size; ++i) {
      Band::Point point = At(stretch.heard_begin + i * stretch.heard() / size,
                             stretch.written_begin + i);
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
    std::vector<Band::Point> tight;
    if (path.states.empty()) {
      tight.push_back({path.dead_end, band.low(path.dead_end)});
    }
    for (int64_t time = 0; time < static_cast<int64_t>(path.states.size());
         ++time) {
      const Band::Point point = {time,
                                 graph_.states()[path.states[time]].position};
      if (band.IsNearEdge(point, kMargin / 2 + graph_.longest_step())) {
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
    ForAllFrames([&](int32_t time, const Frame& frame) {
      const SpellingGraph::State& state = graph_.states()[path.states[time]];
      const float gain = frame.LogProbability(
          state.label == SpellingGraph::kGap     ? frame.peak
          : state.label == SpellingGraph::kBlank ? frame.logits[labels_.blank()]
                                                 : frame.logits[state.label]);
      alignment.score += gain;
      if (gain < std::min(frame.LogProbability(frame.peak),
                          alignment.worst_discard.log_probability)) {
        alignment.worst_discard = {time, gain};
      }
      if (state.label < 0) return;
      alignment.guessed_frames += !emissions_.Has(time, state.label);
      AppendToken({state.label, time, time + 1, gain}, alignment.tokens);
      alignment.letters.resize(alignment.tokens.size(),
                               {state.letters_begin, state.letters_end});
    });
    return alignment;
  }

  const Keys& keys_;
  const Labels& labels_;
  const Script& script_;
  const Emissions& emissions_;
  const Heartbeat& heartbeat_;
  const SpellingGraph graph_;
  FrameScanner scanner_;
  Letters heard_;
  Letters written_;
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
  return Aligner(keys, script, emissions, input_type, heartbeat)
      .FindMismatches();
}

}  // namespace tfal::ctc
