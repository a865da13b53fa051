#include "tensorflow_addons_like/core/util/ctc/decoding.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice_builder.h"

namespace tfal::ctc {
namespace {

// In frames. An n-best list wants its alternatives for longer.
constexpr int32_t kHorizon = 256;
constexpr int32_t kNbestHorizon = 2048;

constexpr double kWidestTrialMargin = 20;

// A lexicon forbids a frame's best label to most prefixes. Their best allowed
// label lies lower, and it is from there that the margin should count.
constexpr float kLexiconAllowance = 3;

// However narrow the label margin is, a model may strike out a label this sure.
constexpr float kLeastBlankMargin = 5;

constexpr size_t kWorkPerHeartbeat = 1 << 15;

bool WantsFew(const Scorer& scorer, Decoding::Goal goal) {
  return scorer.traits().is_flat && goal == Decoding::Goal::kBest;
}

// How far within its depth a trial's result must lie. What was left out may
// make up some ground by its sum over alignments, and more by a model or
// hotwords. An n-best list needs its rivals too.
double Slack(const Scorer& scorer, Decoding::Goal goal) {
  return WantsFew(scorer, goal) ? 3.5 : 14;
}

}  // namespace

const std::array<float, 4> Decoding::kTrialDepths = {7.5, 11, 18, 36};

Decoding::Decoding(const Labels& labels, const SearchOptions& options)
    : labels_(labels),
      options_(options),
      scanner_(labels.size(), labels.blank(), options.input_type,
               options.selection),
      search_(labels, options.beam_width, options.beam_margin) {}

void Decoding::Begin(std::shared_ptr<const Scorer> scorer, Goal goal,
                     float depth) {
  scorer_ = std::move(scorer);
  scanner_.set_guess({options_.input_type});
  flush_after_.reset();
  silent_frames_ = 0;
  flushes_.clear();
  const bool has_margin = options_.beam_margin >= 0;
  const bool selects =
      options_.selection.size > 0 || options_.selection.margin >= 0;
  PrefixSearch::Pruning pruning;
  using Recombining = PrefixSearch::Recombining;
  pruning.recombining = !has_margin            ? Recombining::kNone
                        : goal != Goal::kNbest ? Recombining::kAll
                        : scorer_->traits().has_segmentations
                            ? Recombining::kSegmentationsOfOneText
                            : Recombining::kNone;
  pruning.horizon =
      has_margin && goal == Goal::kNbest ? kNbestHorizon : kHorizon;
  pruning.always_settles = goal != Goal::kNbest || has_margin || selects;
  // A constraint may forbid the label, and an n-best list wants texts without
  // it.
  if (has_margin && goal == Goal::kBest && options_.selection.margin >= 0 &&
      !scorer_->traits().constrains && !scorer_->traits().pattern) {
    pruning.blank_margin =
        std::max(options_.selection.margin, kLeastBlankMargin);
  }
  if (scorer_->traits().has_lexicon && options_.selection.margin >= 0) {
    scanner_.Select({options_.selection.size,
                     options_.selection.margin + kLexiconAllowance});
  }
  if (scorer_->traits().pattern != nullptr) {
    // The guide selects among these.
    scanner_.Select({0, depth});
    pruning.pattern_limits = PatternLimits(depth);
    pruning.pattern_limits.wants_few = has_margin && WantsFew(*scorer_, goal);
    pruning.always_settles = true;
    conclusive_score_ = Slack(*scorer_, goal) - depth;
  }
  search_.Begin(*scorer_, pruning, records_ ? &recorder_ : nullptr);
}

Lattice Decoding::FinishLattice(const Scorer& scorer,
                                const LexiconTables* lexicon, double lm_weight,
                                const Respeller& respeller, double most_lag,
                                const Heartbeat& heartbeat) {
  const double margin = options_.beam_margin < 0
                            ? -kImpossible
                            : std::min(options_.beam_margin, most_lag);
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  recorder_.BuildGraph(margin, pacer, graph_);
  return BuildLattice(
      graph_, scorer, respeller,
      {lexicon, lm_weight, margin, static_cast<size_t>(options_.beam_width)},
      pacer);
}

PatternGuide::Limits Decoding::PatternLimits(float depth) const {
  const auto [size, margin] = options_.selection;
  return {static_cast<uint32_t>(options_.beam_width),
          options_.beam_margin < 0 ? -kImpossible : options_.beam_margin,
          size > 0 ? size : labels_.size(),
          margin < 0 ? std::numeric_limits<float>::infinity() : margin,
          -depth,
          false};
}

bool Decoding::HasTrial(const Scorer& scorer, Goal goal, float depth) const {
  // A margin that is very wide, or off, asks for the whole search.
  return scorer.traits().pattern != nullptr && options_.beam_margin >= 0 &&
         options_.beam_margin <= kWidestTrialMargin &&
         depth > Slack(scorer, goal);
}

bool Decoding::IsConclusive() const {
  return search_.BestAlignmentScore() >= conclusive_score_;
}

void Decoding::Run(const std::shared_ptr<const Scorer>& scorer, Goal goal,
                   const Emissions& emissions, const Heartbeat& heartbeat) {
  for (const float depth : kTrialDepths) {
    if (emissions.frames > kMaxTrialFrames) break;
    if (!HasTrial(*scorer, goal, depth)) continue;
    Begin(scorer, goal, depth);
    Advance(emissions, heartbeat);
    if (IsConclusive()) return;
  }
  Begin(scorer, goal);
  Advance(emissions, heartbeat);
}

void Decoding::CheckShape(const Emissions& chunk) const {
  if (!chunk.top_classes) labels_.CheckClasses(chunk.classes, chunk.frames);
  if (chunk.frames >= std::numeric_limits<int32_t>::max() - search_.frames()) {
    throw InvalidArgument("the input is past the limit of 2^31 frames");
  }
}

void Decoding::Check(const Emissions& chunk, const Heartbeat& heartbeat) {
  CheckShape(chunk);
  const FrameScanner::Guess guess = scanner_.guess();
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  try {
    for (int64_t begin = 0; begin < chunk.frames;) {
      const int frames = scanner_.Scan(chunk, begin, search_.frames());
      pacer.Advance(frames * chunk.classes / 16 + frames);
      checked_.Keep(begin, frames);
      begin += frames;
    }
  } catch (...) {
    scanner_.set_guess(guess);
    checked_.Clear();
    throw;
  }
}

void Decoding::Advance(const Emissions& chunk, const Heartbeat& heartbeat) {
  CheckShape(chunk);
  const int32_t first_frame = search_.frames();
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  const auto advance = [&](ScannedFrame& frame) {
    flush_after_ ? AdvanceLive(frame, pacer) : search_.Advance(frame, pacer);
  };
  for (int64_t begin = checked_.HandOut(chunk, advance);
       begin < chunk.frames;) {
    const int frames = scanner_.Scan(chunk, begin, first_frame);
    pacer.Advance(frames * chunk.classes / 16 + frames);
    for (int i = 0; i < frames; ++i) {
      Frame frame = scanner_.Get(i);
      advance(frame);
    }
    begin += frames;
  }
}

void Decoding::AdvanceLive(ScannedFrame& frame, Pacer& pacer) {
  // Some models put a word's separator well into the pause after it.
  const bool is_silent =
      frame.count == 0 || frame.selected[0] <= frame.blank_logit ||
      labels_.spelling(frame.labels[0]).find_first_not_of(' ') ==
          std::string::npos;
  search_.Advance(frame, pacer);
  silent_frames_ = is_silent ? silent_frames_ + 1 : 0;
  if (is_silent && *flush_after_ > 0 && silent_frames_ % *flush_after_ == 0) {
    Flush();
  }
}

void Decoding::Flush() {
  if (!search_.Flush()) return;
  const std::vector<Token>& tokens = search_.committed();
  if (!flushes_.empty() && flushes_.back().tokens == tokens.size()) return;
  flushes_.push_back({tokens.size(), tokens.empty() ? Token() : tokens.back()});
}

}  // namespace tfal::ctc
