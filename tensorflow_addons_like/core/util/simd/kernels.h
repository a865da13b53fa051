// The loops that run over a whole frame or a whole beam, once per instruction
// set. Scores are natural logs, and may be -inf.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_SIMD_KERNELS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_SIMD_KERNELS_H_

#include <cstdint>
#include <vector>

namespace tfal::ctc::simd {

// Arrays marked "padded" need room for this many elements past their count.
// Kernels may read and overwrite the padding.
inline constexpr int kPadding = 16;

struct ScanRequest {
  const float* logits;
  int64_t frame_stride;  // In floats.
  int frames;
  int classes;
  int blank;
  // Non-blank labels within `margin` of a frame's best are selected. It may be
  // infinite, and a negative one selects nothing.
  float margin;
  // If positive, labels that are not among this many best may be left out.
  int wanted;
};

struct ScanResult {
  // One per frame, padded. A frame that cannot be normalised has a NaN sum.
  float* peak;     // The largest logit.
  float* log_sum;  // log(sum(exp(logit - peak))).
  int32_t* end;    // Where the frame's selected labels end, exclusive.
  // One per selected label, padded; in index order within a frame.
  int32_t* labels;
  float* logits;
  float* scratch;  // For a quarter of the classes.
};

struct ValueSummary {
  float min;
  float sum;
  float max;
};

// What turns a frame's logits into log-probabilities.
struct Normalizer {
  float peak;
  float log_sum;
};

// A beam's parts, one element per prefix, all padded.
struct BeamColumns {
  const float* inflow;  // Mass of the parent that may go on to this prefix.
  const float* logit;   // Of the prefix's last label in this frame.
  float* total;
  float* on_blank;  // Written.
  float* on_label;  // Read and written.
  float* new_total;
};

// A candidate's label when it is an old prefix, not a child of one.
inline constexpr int32_t kUnextended = -1;

// Candidates for the next beam, one element each, all padded.
struct CandidateColumns {
  float* scores;
  int32_t* sources;
  int32_t* labels;
};

// The labels that may still give a candidate in a frame. The arrays are padded.
struct LabelColumns {
  int32_t* ids;
  float* scores;
  int count;
};

// A prefix that is being extended.
struct Parent {
  int32_t place;
  float total;
  // The label with this id may only follow the alignments that end in a blank.
  int32_t last_id;
  float on_blank;
};

struct Cut {
  float threshold;
  int above;  // How many scores are.
};

struct Kernels {
  const char* name;
  // The largest count for which `count_higher` beats a sort.
  int rank_limit;

  void (*widen_float16)(const uint16_t* values, int count, float* out);
  void (*widen_bfloat16)(const uint16_t* values, int count, float* out);
  ValueSummary (*summarize)(const float* values, int count);
  // For values in [0, 2^64]. `out` is padded, and may be `values`.
  void (*log)(const float* values, int count, float* out);
  void (*scan)(const ScanRequest& request, const ScanResult& result);
  // Lists the non-blank logits that are at least `floor`; returns how many.
  int (*select)(const float* logits, int classes, int blank, float floor,
                int32_t* labels, float* selected);

  // In place, and returns the highest. `logits` is padded.
  float (*normalize)(float* logits, int count, Normalizer frame);
  // Moves each prefix one frame on, and makes a candidate of it. Returns the
  // lowest new total.
  float (*advance)(const BeamColumns& beam, int count, Normalizer frame,
                   float blank_score, const CandidateColumns& candidates);
  // If the new totals are possible and none is above the one before, takes the
  // first off every score, and leaves them in `total`, `on_label` and the given
  // `on_blank`.
  bool (*rebase_if_sorted)(const BeamColumns& beam, int count, float* on_blank);
  // `scores` is padded in the next five.
  int (*count_above)(const float* scores, int count, float threshold);
  // Lists the places of the scores that reach `floor`, and are not -inf.
  // `places` is padded. Returns how many.
  int (*list_reaching)(const float* scores, int count, float floor,
                       int32_t* places);
  // Bisects for a threshold that `wanted` scores are above, or `slack` more.
  // If it finds none, more are. If too few are above `low`, that is returned.
  Cut (*bisect)(const float* scores, int count, float low, float high,
                int wanted, int slack);
  // For each score, how many are strictly higher. `higher` is padded.
  void (*count_higher)(const float* scores, int count, int32_t* higher);
  // Drops the other candidates, keeping the order; returns how many are left.
  int (*keep_above)(const CandidateColumns& candidates, int count,
                    float threshold);
  // Appends the parent's children that score above `bound`, in the labels'
  // order, and returns the new count. Drops the labels that are too low for the
  // parent's total.
  int (*append_children)(Parent parent, float bound, LabelColumns& labels,
                         const CandidateColumns& candidates, int count);
  // `ids` is padded.
  int (*count_below)(const int32_t* ids, int count, int32_t id);
};

// The sets that this processor runs, fastest first.
std::vector<const Kernels*> SupportedKernels();

// The fastest set, or the supported one that TFAL_INSTRUCTION_SET names.
const Kernels& ActiveKernels();

}  // namespace tfal::ctc::simd

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_SIMD_KERNELS_H_
