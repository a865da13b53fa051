#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/frames/kept_frames.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"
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
  // kBestAndRivals is kBest without the shortcuts that a pattern allows.
  enum class Goal { kBest, kBestAndRivals, kNbest };

  // Under a pattern any label may be needed, however unlikely, and to allow for
  // that is slow. So a short input first gets trials, which look only at the
  // alignments within some depth of the best path. A result that lies well
  // within the depth cannot be beaten by what was left out.
  static const std::array<float, 4> kTrialDepths;
  static constexpr float kNoTrial = std::numeric_limits<float>::infinity();
  static constexpr int32_t kMaxTrialFrames = 256;

  // `labels` must outlive the decoding.
  Decoding(const Labels& labels, const SearchOptions& options);

  // Starts on a new input, in the memory of the last.
  void Begin(std::shared_ptr<const Scorer> scorer, Goal goal,
             float depth = kNoTrial);
  // Begin and Advance for a whole input, with any trials first.
  void Run(const std::shared_ptr<const Scorer>& scorer, Goal goal,
           const Emissions& emissions, const Heartbeat& heartbeat);
  // Throws InvalidArgument if Advance would, and then changes nothing.
  // Otherwise the next Advance must be of this chunk.
  void Check(const Emissions& chunk, const Heartbeat& heartbeat);
  // After an exception, the decoding may only be destroyed.
  void Advance(const Emissions& chunk, const Heartbeat& heartbeat);

  // After Begin, makes the input live: its silence is counted, and each
  // `flush_after` frames of it cause a flush, unless that is 0.
  void Listen(int64_t flush_after) { flush_after_ = flush_after; }
  // The last frames in a row whose best class writes nothing but a space.
  int32_t silent_frames() const { return silent_frames_; }
  void Flush();
  // The text at a flush. Its last token may sound on, but that is too late.
  struct Flushed {
    size_t tokens;
    Token last;
  };
  // Without those that added no token.
  const std::vector<Flushed>& flushes() const { return flushes_; }

  const char* InputWarning() const { return scanner_.Warning(); }

  // Whether a trial of this depth is worth making.
  bool HasTrial(const Scorer& scorer, Goal goal, float depth) const;
  // Whether the trial's results stand, were the input to end here.
  bool IsConclusive() const;

  PrefixSearch& search() { return search_; }
  // Whether the next inputs keep what a lattice needs.
  void set_records(bool records) { records_ = records; }
  // If so, after the search's Results.
  Lattice FinishLattice(const Scorer& scorer, const LexiconTables* lexicon,
                        double lm_weight, const Respeller& respeller,
                        double most_lag, const Heartbeat& heartbeat);
  // Whether it holds so much memory that it should not be kept for reuse.
  bool IsLarge() const { return search_.IsLarge() || recorder_.IsLarge(); }

 private:
  PatternGuide::Limits PatternLimits(float depth) const;
  void CheckShape(const Emissions& chunk) const;
  void AdvanceLive(ScannedFrame& frame, Pacer& pacer);

  const Labels& labels_;
  const SearchOptions options_;
  std::shared_ptr<const Scorer> scorer_;
  double conclusive_score_ = 0;
  FrameScanner scanner_;
  KeptFrames checked_{scanner_};
  PrefixSearch search_;
  std::optional<int64_t> flush_after_;  // Only for a live input.
  int32_t silent_frames_ = 0;
  std::vector<Flushed> flushes_;
  bool records_ = false;
  LatticeRecorder recorder_{options_.beam_width};
  TokenGraph graph_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
