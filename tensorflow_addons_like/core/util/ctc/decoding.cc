#include "tensorflow_addons_like/core/util/ctc/decoding.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/lattice/lattice_builder.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"

namespace tfal::ctc {
namespace {

constexpr size_t kWorkPerHeartbeat = 1 << 15;
// Frames this wide push what the search knows of each label out of the cache.
// Fetching a whole block's labels at once lets those misses overlap.
constexpr int kFewestLabelsToPrefetch = 512;

// What a frame's probabilities lack of 1, if that may be its best class.
// RightToLeft takes labels out so, and a text must still pay for dropping them.
float Withheld(const Frame& frame, int classes) {
  if (frame.LogProbability(frame.peak) >= std::log(0.5f)) return 0;
  float rest = 1;
  for (int label = 0; label < classes; ++label) {
    rest -= std::exp(frame.LogProbability(frame.logits[label]));
  }
  return rest;
}

}  // namespace

Decoding::Decoding(const Labels& labels, const SearchOptions& options,
                   const Policy* policy)
    : labels_(labels),
      options_(options),
      scanner_(labels.size(), labels.blank(), options.input_type,
               options.selection),
      open_(labels, options.beam_width) {
  if (policy)
    guided_.emplace(*policy, labels, options.beam_width, options.selection);
}

void Decoding::Begin(std::shared_ptr<const Scorer> scorer, Goal goal,
                     bool records) {
  scorer_ = std::move(scorer);
  scanner_.set_guess({options_.input_type});
  flush_after_.reset();
  frames_ = silent_frames_ = 0;
  flushes_.clear();
  best_classes_.Clear();
  const bool has_margin = options_.beam_margin >= 0;
  const bool selects =
      options_.selection.size > 0 || options_.selection.margin >= 0;
  // What is to replace a penalised phrase may lie that much further down.
  const float penalty = scorer_->traits().penalty;
  LabelSelection selection = options_.selection;
  if (selection.margin >= 0) selection.margin += penalty;
  scanner_.Select(selection);
  PrefixSearch::Pruning pruning;
  pruning.margin = has_margin ? options_.beam_margin + penalty : -kImpossible;
  using Recombining = PrefixSearch::Recombining;
  pruning.recombining = !has_margin            ? Recombining::kNone
                        : goal != Goal::kNbest ? Recombining::kAll
                        : scorer_->traits().has_segmentations
                            ? Recombining::kSegmentationsOfOneText
                            : Recombining::kNone;
  pruning.horizon =
      has_margin && goal == Goal::kNbest ? kNbestHorizon : kHorizon;
  pruning.always_settles = goal != Goal::kNbest || has_margin || selects;
  LatticeRecorder* const recorder = records ? &recorder_ : nullptr;
  // An n-best list also wants texts that lack a label which is beyond doubt.
  const float label_margin =
      goal == Goal::kBest && has_margin && selection.margin >= 0
          ? selection.margin
          : -kImpossible;
  guided_ ? guided_->Begin(*scorer_, pruning, label_margin, recorder)
          : open_.Begin(*scorer_, pruning, label_margin, recorder);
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
  Lattice lattice = BuildLattice(
      graph_, scorer, respeller,
      {lexicon, lm_weight, margin, static_cast<size_t>(options_.beam_width)},
      pacer);
  if (guided_) lattice.CountDiscards(best_classes_);
  return lattice;
}

void Decoding::CheckShape(const Emissions& chunk) const {
  if (!chunk.top_classes) labels_.CheckClasses(chunk.classes, chunk.frames);
  CheckFrameCount(frames_ + chunk.frames);
}

void Decoding::Check(const Emissions& chunk, const Heartbeat& heartbeat) {
  CheckShape(chunk);
  const FrameScanner::Guess guess = scanner_.guess();
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  try {
    for (int64_t begin = 0; begin < chunk.frames;) {
      const int frames = scanner_.Scan(chunk, begin, frames_);
      pacer.Advance(frames * chunk.classes / 16 + frames);
      // The guided search reads all the classes, which are not kept.
      if (!guided_) checked_.Keep(scanner_, begin, frames);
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
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  const auto advance = [&](ScannedFrame& frame) {
    const bool is_silent = flush_after_ && IsSilent(frame);
    open_.Advance(frame, pacer);
    if (flush_after_) CountSilence(is_silent, pacer);
  };
  for (int64_t begin = checked_.HandOut(advance); begin < chunk.frames;) {
    const int frames = scanner_.Scan(chunk, begin, frames_);
    pacer.Advance(frames * chunk.classes / 16 + frames);
    if (!guided_ && labels_.size() >= kFewestLabelsToPrefetch) {
      const auto [labels, count] = scanner_.Selected(frames);
      open_.PrefetchLabels(labels, count);
    }
    for (int i = 0; i < frames; ++i, ++begin) {
      Frame frame = scanner_.Get(i);
      if (!guided_) {
        advance(frame);
        continue;
      }
      const bool lists_all =
          chunk.top_classes && std::isinf(scanner_.UnlistedLogit(i));
      best_classes_.AddFrame(frame,
                             lists_all ? Withheld(frame, labels_.size()) : 0);
      const float best =
          frame.count > 0 ? frame.selected[0] : frame.peak - scanner_.margin();
      guided_->Advance({frame, best, scanner_.UnlistedLogit(i)},
                       !flush_after_ && frame.logits == chunk.Frame(begin),
                       pacer);
      if (flush_after_) CountSilence(IsSilent(frame), pacer);
    }
  }
  frames_ += chunk.frames;
}

void Decoding::Finish(const Heartbeat& heartbeat) {
  Pacer pacer(heartbeat, kWorkPerHeartbeat);
  if (guided_) guided_->Finish(pacer);
}

const char* Decoding::Warning() const {
  if (guided_ && guided_->lookahead().lost_exactness()) {
    return "a word stayed in doubt for so long that the search "
           "had to prune; the result may not be the best allowed text";
  }
  return scanner_.Warning(guided_ && guided_->lookahead().lacks_classes());
}

// Some models put a word's separator well into the pause after it.
bool Decoding::IsSilent(const ScannedFrame& frame) const {
  return frame.count == 0 || frame.selected[0] <= frame.blank_logit ||
         labels_.spelling(frame.labels[0]).find_first_not_of(' ') ==
             std::string::npos;
}

void Decoding::CountSilence(bool is_silent, Pacer& pacer) {
  silent_frames_ = is_silent ? silent_frames_ + 1 : 0;
  if (is_silent && *flush_after_ > 0 && silent_frames_ % *flush_after_ == 0) {
    Flush(pacer);
  }
}

void Decoding::Flush(Pacer& pacer) {
  if (!search().Flush(pacer)) return;
  const std::vector<Token>& tokens = search().committed();
  if (!flushes_.empty() && flushes_.back().tokens == tokens.size()) return;
  flushes_.push_back({tokens.size(), tokens.empty() ? Token() : tokens.back(),
                      search().settled_frames()});
}

}  // namespace tfal::ctc
