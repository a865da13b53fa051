// The beam search that gives TensorFlow's answers.
//
// It is not the textbook search. Every prefix in the beam is updated first.
// Then the old prefixes are visited best first, and their labels in index order
// (best first under a selection size), and each child that is admitted pushes
// the worst out. A prefix that is already out when its parent reaches its label
// is not extended in that frame.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/base/prefix_tree.h"
#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search_candidates.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {

struct BeamSearchOptions {
  int64_t beam_width = 100;
  int64_t top_paths = 1;
  // Drops adjacent equal labels from the finished paths.
  bool merge_repeated = false;
  // Limits which labels start new prefixes, and nothing else.
  LabelSelection selection;
  int64_t blank = -1;

  // Throws InvalidArgument.
  void Check(int64_t classes) const;
};

struct Path {
  std::vector<int32_t> labels;
  double log_probability;
};

// Decodes any number of items, one at a time, and reuses its memory.
class BeamSearch {
 public:
  // Throws InvalidArgument.
  BeamSearch(const BeamSearchOptions& options, int64_t classes,
             const simd::Kernels& kernels = simd::ActiveKernels());

  BeamSearch(const BeamSearch&) = delete;

  // The `top_paths` best, or as many as are possible, best first. Throws
  // InvalidArgument for a bad frame.
  std::vector<Path> Decode(const Emissions& logits,
                           const Heartbeat& heartbeat = {});

 private:
  // Aligned, so that one instruction moves it.
  struct alignas(16) Prefix {
    NodeId node;
    NodeId parent_node;
    int32_t last_label;
  };
  // One element per prefix, best first. Scores are relative to `offset_`.
  struct Beam {
    int size = 0;
    std::vector<Prefix> prefix;
    std::vector<float> total;
    std::vector<float> on_blank;  // The alignments that end in a blank,
    std::vector<float> on_label;  // and those that end in the last label.
  };

  void Reserve(int size);
  simd::BeamColumns Columns();
  void CompactTree();
  void Step(const Frame& frame);
  void LinkPrefixes();
  void UpdatePrefixes(const Frame& frame);
  float ListLabels(const Frame& frame);
  void ExtendPrefixes(const Frame& frame, float best_label_score);
  void ExtendByOneLabel(const Frame& frame, int first_parent);
  void ReconcileChildren(const Frame& frame, int parent, int first_appended,
                         float best_label_score);
  bool KeepUnchanged();
  void KeepBest(const Frame& frame);
  // When the label is visited; kNeverVisited if selection bars it. It stands
  // for the label in the pool.
  int32_t VisitOrder(const Frame& frame, int32_t label) const;

  const BeamSearchOptions options_;
  const simd::Kernels& kernels_;
  const int classes_;
  const int blank_;
  const bool best_first_;
  FrameScanner scanner_;
  // The payload is the prefix's place in the beam, if `Prefix::node` agrees.
  PrefixTree<int32_t> tree_;
  CandidatePool pool_;
  Beam beams_[2];
  Beam* beam_ = &beams_[0];
  Beam* next_ = &beams_[1];
  int capacity_ = 0;  // Of each column that is per prefix.
  double offset_ = 0;

  // Per prefix. They last until the beam changes.
  std::vector<const float*> source_;  // Of its inflow.
  std::vector<int32_t> first_child_;  // A place in the beam, or -1.
  std::vector<int32_t> next_sibling_;

  // The rest lasts for one frame. First, per prefix:
  std::vector<float> inflow_;
  std::vector<float> logit_;
  std::vector<float> new_on_blank_;
  std::vector<float> new_total_;
  std::vector<int32_t> barred_;
  std::vector<int32_t> places_;  // In the pool, when its parent reached it.
  std::vector<uint32_t> new_places_;
  int copies_ = 0;  // Children in the pool that were struck out as such.
  // The labels that may still give a candidate, in visiting order.
  int label_count_ = 0;
  std::vector<int32_t> labels_;
  std::vector<float> label_scores_;
  float margin_floor_ = 0;
  // Per class, its place in `Frame::labels`, if that agrees.
  std::vector<int32_t> label_places_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_CTC_BEAM_SEARCH_H_
