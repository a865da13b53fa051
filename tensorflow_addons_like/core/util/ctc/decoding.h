#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/frames/kept_frames.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/open_search.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/guided_search.h"
#include "tensorflow_addons_like/core/util/ctc/text/discards.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

struct SearchOptions {
  int64_t beam_width = 1;
  // Drops what is this far under the best hypothesis; negative is off.
  double beam_margin = -1;
  LabelSelection selection;
  InputType input_type = InputType::kAuto;
};

// One input's way from emissions, through the frame pass, into the search.
// Nothing that it decides depends on where the chunks end.
class Decoding {
 public:
  enum class Goal { kBest, kNbest };

  // `labels` must outlive the decoding, and so must `policy`, which is null
  // without a constraint.
  Decoding(const Labels& labels, const SearchOptions& options,
           const Policy* policy);

  // Starts on a new input, in the memory of the last. It `records` what a
  // lattice needs if asked to.
  void Begin(std::shared_ptr<const Scorer> scorer, Goal goal,
             bool records = false);
  // Throws InvalidArgument if Advance would, and then changes nothing.
  // Otherwise the next Advance must be of this chunk.
  void Check(const Emissions& chunk, const Heartbeat& heartbeat);
  // After an exception, the decoding may only be destroyed.
  // Unless the input is live, the chunk must last until Finish.
  void Advance(const Emissions& chunk, const Heartbeat& heartbeat);
  // Comes between the last chunk and the search's Results.
  void Finish(const Heartbeat& heartbeat);

  // After Begin, makes the input live: its silence is counted, and each
  // `flush_after` frames of it cause a flush, unless that is 0.
  void Listen(int64_t flush_after) { flush_after_ = flush_after; }
  // The last frames in a row whose best class writes nothing but a space.
  int32_t silent_frames() const { return silent_frames_; }
  void Flush(Pacer& pacer);
  // The text at a flush. Its last token may sound on, but that is too late.
  struct Flushed {
    size_t tokens;
    Token last;
    int32_t frames;
  };
  // Without those that added no token.
  const std::vector<Flushed>& flushes() const { return flushes_; }

  // Null without a constraint.
  const BestClasses* best_classes() const {
    return guided_ ? &best_classes_ : nullptr;
  }

  // About the input, or empty.
  const char* Warning() const;

  PrefixSearch& search() {
    return guided_ ? static_cast<PrefixSearch&>(*guided_) : open_;
  }
  // If it records, after the search's Results.
  Lattice FinishLattice(const Scorer& scorer, const LexiconTables* lexicon,
                        double lm_weight, const Respeller& respeller,
                        double most_lag, const Heartbeat& heartbeat);
  // Whether it holds so much memory that it should not be kept for reuse.
  bool IsLarge() { return search().IsLarge() || recorder_.IsLarge(); }

 private:
  void CheckShape(const Emissions& chunk) const;
  bool IsSilent(const ScannedFrame& frame) const;
  void CountSilence(bool is_silent, Pacer& pacer);

  const Labels& labels_;
  const SearchOptions options_;
  std::shared_ptr<const Scorer> scorer_;
  int32_t frames_ = 0;
  FrameScanner scanner_;
  KeptFrames checked_;
  OpenSearch open_;
  std::optional<GuidedSearch> guided_;  // If so, it does all the searching.
  BestClasses best_classes_{labels_};
  std::optional<int64_t> flush_after_;  // Only for a live input.
  int32_t silent_frames_ = 0;
  std::vector<Flushed> flushes_;
  LatticeRecorder recorder_{options_.beam_width};
  TokenGraph graph_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
