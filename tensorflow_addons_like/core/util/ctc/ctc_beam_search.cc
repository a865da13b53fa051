#include "tensorflow_addons_like/core/util/ctc/ctc_beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/branch_free.h"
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
  ReserveColumns(count, node, parent_node, last_label, total, on_blank,
                 on_label);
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
  beam_.parent_node[0] = kNoNode;
  beam_.last_label[0] = blank_;
  beam_.total[0] = beam_.on_blank[0] = 0;
  beam_.on_label[0] = kImpossible;
  offset_ = 0;
  LinkPrefixes();

  int64_t compact_at = kMinNodesToCompact;
  for (int64_t begin = 0; begin < logits.frames;) {
    if (heartbeat) heartbeat();
    const int frames = scanner_.Scan(logits, begin);
    for (int i = 0; i < frames; ++i) {
      Step(scanner_.Get(i));
      if (beam_.size >= kWideBeam && heartbeat) heartbeat();
      if (tree_.size() >= compact_at) {
        tree_.Compact(beam_.node.data(), beam_.size, /*keep_trunk=*/true);
        for (int place = 0; place < beam_.size; ++place) {
          beam_.parent_node[place] = tree_[beam_.node[place]].parent;
        }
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
  if (KeepUnchanged()) return;
  KeepBest(frame);
  LinkPrefixes();
}

void BeamSearch::LinkPrefixes() {
  const int size = beam_.size;
  if (static_cast<int>(parent_.size()) < size + simd::kPadding) {
    ReserveColumns(size, parent_, first_child_, next_sibling_, inflow_,
                   emission_, new_on_blank_, new_total_, barred_, places_);
  }
  std::fill_n(first_child_.begin(), size + 1, -1);
  for (int i = 0; i < size; ++i) {
    const NodeId parent_node = beam_.parent_node[i];
    const int place = std::min(tree_[std::max(parent_node, 0)].payload, size);
    const int parent = Choose(beam_.node[place] == parent_node, place, size);
    parent_[i] = parent;
    next_sibling_[i] = std::exchange(first_child_[parent], i);
  }
}

// Starts the pool with the old prefixes. Extending them needs their old `total`
// and `on_blank`, so the new ones go elsewhere.
void BeamSearch::UpdatePrefixes(const Frame& frame) {
  const int size = beam_.size;
  pool_.set_size(0);
  copies_ = 0;
  const simd::CandidateColumns pool = pool_.Reserve(size);
  // The extra element stands for every parent that is not in the beam.
  beam_.total[size] = beam_.on_blank[size] = kImpossible;
  const float* const parts[] = {beam_.total.data(), beam_.on_blank.data()};
  const Frame own = frame;  // No store can then change it.
  for (int i = 0; i < size; ++i) {
    const int parent = parent_[i];
    const int32_t label = beam_.last_label[i];
    inflow_[i] = parts[label == beam_.last_label[parent]][parent];
    emission_[i] = own.LogProbability(own.logits[label]);
    barred_[i] = false;
    pool.sources[i] = i;
    pool.labels[i] = kUnextended;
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
      labels_[i] = i;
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
  simd::LabelColumns labels = {labels_.data(), label_scores_.data(),
                               label_count_};
  for (int parent = 0; parent < beam_.size; ++parent) {
    const float total = beam_.total[parent];
    if (!(total + best_label_score > pool_.bound())) break;
    if (barred_[parent]) continue;

    // Parents get worse and the bound rises, so a label that fails once is
    // dropped for the frame.
    const int first_appended = pool_.size();
    const simd::CandidateColumns pool = pool_.Reserve(labels.count);
    const int32_t last_id = VisitOrder(frame, beam_.last_label[parent]);
    const float on_blank = beam_.on_blank[parent];
    if (labels.count == 1) {
      // So it is for most of a wide beam, and vectors would not pay.
      const float score =
          Choose(labels.ids[0] == last_id, on_blank, total) + labels.scores[0];
      pool.scores[first_appended] = score;
      pool.sources[first_appended] = parent;
      pool.labels[first_appended] = labels.ids[0];
      pool_.set_size(first_appended + (score > pool_.bound()));
    } else {
      pool_.set_size(kernels_.append_children(
          {parent, total, last_id, on_blank}, pool_.bound(), labels, pool,
          first_appended));
    }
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
  const int32_t* const ids = pool.labels + first_appended;
  const int count = size - first_appended;
  for (int child = first_child_[parent]; child >= 0;
       child = next_sibling_[child]) {
    const int32_t order = VisitOrder(frame, beam_.last_label[child]);
    const int at =
        first_appended + (count <= 1 ? count & (ids[0] < order)
                                     : kernels_.count_below(ids, count, order));
    const bool is_copy = (at < size) & (pool.labels[at] == order);
    pool.scores[at] = Choose(is_copy, kImpossible, pool.scores[at]);
    copies_ += is_copy;
    places_[child] = at;
  }
  for (int child = first_child_[parent]; child > parent;
       child = next_sibling_[child]) {
    if (!(beam_.total[child] + best_label_score > pool_.bound())) continue;
    barred_[child] =
        VisitOrder(frame, beam_.last_label[child]) != kNeverVisited &&
        pool_.Excludes(new_total_[child], places_[child], first_appended);
  }
}

// Most blank frames admit no child and change no place. Returns whether this
// was one.
bool BeamSearch::KeepUnchanged() {
  const int size = beam_.size;
  if (pool_.size() != size + copies_ || pool_.was_thinned()) return false;
  const float* const totals = new_total_.data();
  int out_of_order = totals[size - 1] == kImpossible;
  for (int i = 1; i < size; ++i) out_of_order += totals[i - 1] < totals[i];
  if (out_of_order > 0) return false;
  const float best = totals[0];
  offset_ += best;
  for (int i = 0; i < size; ++i) {
    beam_.total[i] = totals[i] - best;
    beam_.on_blank[i] = new_on_blank_[i] - best;
    beam_.on_label[i] -= best;
  }
  return true;
}

void BeamSearch::KeepBest(const Frame& frame) {
  const int size = pool_.Rank(kCeiling);
  const simd::CandidateColumns pool = pool_.columns();
  const int32_t* const order = pool_.order();
  next_.Reserve(size);
  ReserveColumns(size, new_places_);
  next_.size = size;
  const float best = pool.scores[order[0]];
  offset_ += best;
  // All are first taken for old prefixes, which needs no branch.
  uint32_t children = 0;
  for (int i = 0; i < size; ++i) {
    const int at = order[i];
    const int source = pool.sources[at];
    next_.node[i] = beam_.node[source];
    next_.parent_node[i] = beam_.parent_node[source];
    next_.last_label[i] = beam_.last_label[source];
    next_.total[i] = pool.scores[at] - best;
    next_.on_blank[i] = new_on_blank_[source] - best;
    next_.on_label[i] = beam_.on_label[source] - best;
    AppendIf<uint32_t>(pool.labels[at] != kUnextended, i, new_places_.data(),
                       children);
  }
  for (uint32_t child = 0; child < children; ++child) {
    const int i = new_places_[child];
    const int32_t visit = pool.labels[order[i]];
    const int32_t label = best_first_ ? frame.labels[visit] : visit;
    bool added;
    next_.parent_node[i] = next_.node[i];
    next_.node[i] = tree_.Child(next_.node[i], label, &added);
    next_.last_label[i] = label;
    next_.on_blank[i] = kImpossible;
    next_.on_label[i] = next_.total[i];
  }
  for (int i = 0; i < size; ++i) tree_[next_.node[i]].payload = i;
  std::swap(beam_, next_);
}

}  // namespace tfal::ctc
