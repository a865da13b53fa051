#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();
constexpr int32_t kNeverVisited = -1;
// A candidate's label when it is an old prefix, not a child of one.
constexpr int32_t kUnextended = -1;
// Above any score, which is relative to the previous frame's best prefix.
constexpr float kCeiling = 1;
constexpr NodeId kMinNodesToCompact = 1 << 16;
// From here on, a whole block of frames is too long between heartbeats.
constexpr int kWideBeam = 1 << 10;

const BeamSearchOptions& Checked(const BeamSearchOptions& options,
                                 int64_t classes) {
  options.Check(classes);
  return options;
}

template <typename... Columns>
void ReserveColumns(int count, Columns&... columns) {
  const auto reserve = [count](auto& column) {
    if (static_cast<int>(column.size()) < count + simd::kPadding) {
      column.resize(count + count / 2 + simd::kPadding);
    }
  };
  (reserve(columns), ...);
}

}  // namespace

void BeamSearchOptions::Check(int64_t classes) const {
  CheckClassCount(classes);
  CheckBeamWidth(beam_width);
  if (top_paths < 1 || top_paths > beam_width) {
    throw InvalidArgument(Concat("top_paths is ", top_paths,
                                 ", but must be between 1 and beam_width, ",
                                 beam_width));
  }
  selection.Check();
  ResolveBlank(blank, classes);
}

void BeamSearch::Beam::Reserve(int count) {
  ReserveColumns(count, node, last_label, total, on_blank, on_label);
}

BeamSearch::BeamSearch(const BeamSearchOptions& options, int64_t classes,
                       const simd::Kernels& kernels)
    : options_(Checked(options, classes)),
      kernels_(kernels),
      classes_(static_cast<int>(classes)),
      blank_(ResolveBlank(options.blank, classes)),
      best_first_(options.selection.size > 0 &&
                  options.selection.size < classes),
      scanner_(best_first_ ? FrameScanner(classes_, blank_, InputType::kLogits,
                                          options.selection, kernels)
                           : FrameScanner(classes_, blank_, InputType::kLogits,
                                          kernels)),
      pool_(static_cast<int>(options.beam_width), kernels),
      labels_(classes + simd::kPadding),
      label_scores_(classes + simd::kPadding),
      label_places_(best_first_ ? classes : 0) {}

std::vector<Path> BeamSearch::Decode(const Emissions& logits,
                                     const Heartbeat& heartbeat) {
  // No child has the blank as its label, so it serves as the root's.
  tree_.Reset(blank_, 0);
  beam_.Reserve(1);
  beam_.size = 1;
  beam_.node[0] = tree_.kRoot;
  beam_.last_label[0] = blank_;
  beam_.total[0] = beam_.on_blank[0] = 0;
  beam_.on_label[0] = kImpossible;
  offset_ = 0;

  int64_t compact_at = kMinNodesToCompact;
  for (int64_t begin = 0; begin < logits.frames;) {
    if (heartbeat) heartbeat();
    const int frames = scanner_.Scan(logits, begin);
    for (int i = 0; i < frames; ++i) {
      Step(scanner_.Get(i));
      if (beam_.size >= kWideBeam && heartbeat) heartbeat();
      if (tree_.size() >= compact_at) {
        tree_.Compact(beam_.node.data(), beam_.size, /*keep_trunk=*/true);
        compact_at = kMinNodesToCompact + int64_t{2} * tree_.size();
      }
    }
    begin += frames;
  }

  std::vector<Path> paths(std::min<int64_t>(options_.top_paths, beam_.size));
  for (size_t i = 0; i < paths.size(); ++i) {
    std::vector<int32_t> labels = tree_.Labels(beam_.node[i]);
    if (options_.merge_repeated) {
      labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    }
    paths[i] = {std::move(labels), offset_ + beam_.total[i]};
  }
  return paths;
}

void BeamSearch::Step(const Frame& frame) {
  UpdatePrefixes(frame);
  ExtendPrefixes(frame, ListLabels(frame));
  KeepBest();
}

// Starts the pool with the old prefixes. Extending them needs their old `total`
// and `on_blank`, so the new ones go elsewhere.
void BeamSearch::UpdatePrefixes(const Frame& frame) {
  const int size = beam_.size;
  ReserveColumns(size, inflow_, emission_, new_on_blank_, new_total_,
                 first_child_, next_sibling_, barred_);
  pool_.set_size(0);
  const simd::CandidateColumns pool = pool_.Reserve(size);
  for (int i = 0; i < size; ++i) {
    first_child_[i] = -1;
    barred_[i] = false;
    pool.sources[i] = i;
    pool.labels[i] = kUnextended;
  }
  // The extra element stands for every parent that is not in the beam.
  beam_.total[size] = beam_.on_blank[size] = kImpossible;
  const float* const parts[] = {beam_.total.data(), beam_.on_blank.data()};
  for (int i = 0; i < size; ++i) {
    const NodeId parent_node = tree_[beam_.node[i]].parent;
    const int place = std::min(tree_[std::max(parent_node, 0)].payload, size);
    const int parent = beam_.node[place] == parent_node ? place : size;
    const int32_t label = beam_.last_label[i];
    inflow_[i] = parts[label == beam_.last_label[parent]][parent];
    emission_[i] = frame.LogProbability(frame.logits[label]);
    next_sibling_[i] = first_child_[parent];
    first_child_[parent] = i;
  }
  const float lowest = kernels_.advance(
      {inflow_.data(), emission_.data(), beam_.total.data(),
       new_on_blank_.data(), beam_.on_label.data(), new_total_.data()},
      size, frame.LogProbability(frame.logits[blank_]));
  std::copy_n(new_total_.data(), size, pool.scores);
  pool_.set_size(size);
  pool_.set_bound(size == options_.beam_width ? lowest : kImpossible);
}

// Returns the best score among the labels listed.
float BeamSearch::ListLabels(const Frame& frame) {
  if (best_first_) {
    label_count_ = frame.count;
    for (int i = 0; i < frame.count; ++i) {
      labels_[i] = frame.labels[i];
      label_scores_[i] = frame.selected[i];
      label_places_[frame.labels[i]] = i;
    }
  } else {
    const float margin = options_.selection.margin;
    margin_floor_ = margin < 0 ? kImpossible : frame.peak - margin;
    // The best prefix scores 0, so a label under the bound gives no candidate.
    // The slack covers rounding.
    const float useful = frame.peak + (pool_.bound() * 1.0001f - 0.001f);
    label_count_ = kernels_.select(frame.logits, classes_, blank_,
                                   std::max(margin_floor_, useful),
                                   labels_.data(), label_scores_.data());
  }
  float best = kImpossible;
  for (int i = 0; i < label_count_; ++i) {
    label_scores_[i] = frame.LogProbability(label_scores_[i]);
    best = std::max(best, label_scores_[i]);
  }
  return best;
}

int32_t BeamSearch::VisitOrder(const Frame& frame, int32_t label) const {
  if (!best_first_) {
    return frame.logits[label] >= margin_floor_ ? label : kNeverVisited;
  }
  const int32_t place = label_places_[label];
  return place < frame.count && frame.labels[place] == label ? place
                                                             : kNeverVisited;
}

void BeamSearch::ExtendPrefixes(const Frame& frame, float best_label_score) {
  int32_t* const labels = labels_.data();
  float* const label_scores = label_scores_.data();
  int label_count = label_count_;
  for (int parent = 0; parent < beam_.size; ++parent) {
    const float total = beam_.total[parent];
    const float bound = pool_.bound();
    if (!(total + best_label_score > bound)) break;
    if (barred_[parent]) continue;

    // Parents get worse and the bound rises, so a label that fails once is
    // dropped for the frame.
    const simd::CandidateColumns pool = pool_.Reserve(label_count);
    const int first_appended = pool_.size();
    const int32_t last_label = beam_.last_label[parent];
    const float parts[] = {total, beam_.on_blank[parent]};
    int size = first_appended;
    int kept = 0;
    for (int i = 0; i < label_count; ++i) {
      const int32_t label = labels[i];
      const float label_score = label_scores[i];
      labels[kept] = label;
      label_scores[kept] = label_score;
      kept += total + label_score > bound;
      const float score = parts[label == last_label] + label_score;
      pool.scores[size] = score;
      pool.sources[size] = parent;
      pool.labels[size] = label;
      size += score > bound;
    }
    label_count = kept;
    pool_.set_size(size);
    if (first_child_[parent] >= 0) {
      ReconcileChildren(frame, parent, first_appended, best_label_score);
    }
    pool_.ThinIfCrowded(kCeiling);
  }
}

// Deals with those children of `parent` that were in the beam already. They
// must not enter the pool twice, and one that is out by now is barred.
void BeamSearch::ReconcileChildren(const Frame& frame, int parent,
                                   int first_appended, float best_label_score) {
  const simd::CandidateColumns pool = pool_.columns();
  const int size = pool_.size();
  const auto position_of = [&](int32_t order) {
    return static_cast<int>(
        std::partition_point(pool.labels + first_appended, pool.labels + size,
                             [&](int32_t label) {
                               return (best_first_ ? label_places_[label]
                                                   : label) < order;
                             }) -
        pool.labels);
  };
  for (int child = first_child_[parent]; child >= 0;
       child = next_sibling_[child]) {
    if (new_total_[child] < pool_.bound()) continue;  // Its copy is no better.
    const int32_t label = beam_.last_label[child];
    const int at = position_of(VisitOrder(frame, label));
    if (at < size && pool.labels[at] == label) pool.scores[at] = kImpossible;
  }
  for (int child = first_child_[parent]; child > parent;
       child = next_sibling_[child]) {
    if (!(beam_.total[child] + best_label_score > pool_.bound())) continue;
    const int32_t order = VisitOrder(frame, beam_.last_label[child]);
    barred_[child] =
        order != kNeverVisited &&
        (new_total_[child] < pool_.bound() ||
         pool_.Excludes(new_total_[child], position_of(order), first_appended));
  }
}

void BeamSearch::KeepBest() {
  const int size = pool_.Rank(kCeiling);
  const simd::CandidateColumns pool = pool_.columns();
  const int32_t* const order = pool_.order();
  next_.Reserve(size);
  next_.size = size;
  const float best = pool.scores[order[0]];
  offset_ += best;
  for (int i = 0; i < size; ++i) {
    const int source = pool.sources[order[i]];
    const int32_t label = pool.labels[order[i]];
    const float total = pool.scores[order[i]] - best;
    NodeId node = beam_.node[source];
    if (label == kUnextended) {
      next_.last_label[i] = beam_.last_label[source];
      next_.on_blank[i] = new_on_blank_[source] - best;
      next_.on_label[i] = beam_.on_label[source] - best;
    } else {
      bool added;
      node = tree_.Child(node, label, &added);
      next_.last_label[i] = label;
      next_.on_blank[i] = kImpossible;
      next_.on_label[i] = total;
    }
    next_.node[i] = node;
    next_.total[i] = total;
    tree_[node].payload = i;
  }
  std::swap(beam_, next_);
}

}  // namespace tfal::ctc
