#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_OPEN_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_OPEN_SEARCH_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {

// The textbook CTC prefix search, with a scorer. Whole inputs and streams both
// go Begin, Advance for each frame, Results.
class OpenSearch final : public PrefixSearch {
 public:
  OpenSearch(const Labels& labels, uint32_t beam_width)
      : PrefixSearch(labels, beam_width) {}

  // The blank is dropped where it is more than `blank_margin` under the best.
  void Begin(const Scorer& scorer, const Pruning& pruning, float blank_margin,
             LatticeRecorder* recorder) {
    PrefixSearch::Begin(scorer, pruning, recorder);
    blank_margin_ = blank_margin;
  }

  // May change `frame`.
  void Advance(ScannedFrame& frame, Pacer& pacer) {
    if (frame.count > 0) {
      Step(frame, pacer);
    } else if (!all_on_blank_) {
      PassBlank();
    }
    EndFrame(frame.log_sum);
  }

  // A hint that the next frames select these labels.
  void PrefetchLabels(const int32_t* labels, int count) const;

 private:
  void Step(ScannedFrame& frame, Pacer& pacer);
  double KeepPrefixes(const ScannedFrame& frame);
  void TryLabels(const ScannedFrame& frame, double least_gap, Pacer& pacer);
  void TryLabel(int32_t label, double score, double floor);
  const float* GapsBefore(Move move);
  void AddChildren(Move move, double score, uint32_t parents, bool recombines);

  // Shortcuts, which give the same beam sooner.
  void PassBlank();
  bool FollowLoneLabel(const ScannedFrame& frame);
  void ProlongLabel(const ScannedFrame& frame);
  uint32_t DropOutranked(const float* gaps, Move move, double score,
                         uint32_t parents);
  void RecordOutranked(Move move, double score, uint32_t parents, double floor,
                       uint64_t spared_text);

  const simd::Kernels& kernels_ = simd::ActiveKernels();
  float blank_margin_ = 0;
  // Each rank in the beam less the leading one, and the same before one move.
  std::vector<float> gaps_;
  std::vector<float> gaps_before_;
  // The parents of one move.
  std::vector<int32_t> parent_places_;
  std::vector<ContextId> parent_contexts_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_OPEN_SEARCH_H_
