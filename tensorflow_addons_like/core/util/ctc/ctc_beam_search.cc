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
  if (capacity_ == 0) Reserve(1);
  beam_->size = 1;
  beam_->prefix[0] = {tree_.kRoot, kNoNode, blank_};
  beam_->total[0] = beam_->on_blank[0] = 0;
  beam_->on_label[0] = kImpossible;
  offset_ = 0;
  LinkPrefixes();

  int64_t compact_at = kMinNodesToCompact;
  for (int64_t begin = 0; begin < logits.frames;) {
    if (heartbeat) heartbeat();
    const int frames = scanner_.Scan(logits, begin);
    for (int i = 0; i < frames; ++i) {
      Step(scanner_.Get(i));
      if (beam_->size >= kWideBeam && heartbeat) heartbeat();
      if (tree_.size() >= compact_at) {
        CompactTree();
        compact_at = kMinNodesToCompact + int64_t{2} * tree_.size();
      }
    }
    begin += frames;
  }

  std::vector<Path> paths(std::min<int64_t>(options_.top_paths, beam_->size));
  for (size_t i = 0; i < paths.size(); ++i) {
    std::vector<int32_t> labels = tree_.Labels(beam_->prefix[i].node);
    if (options_.merge_repeated) {
      labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    }
    paths[i] = {std::move(labels), offset_ + beam_->total[i]};
  }
  return paths;
}

void BeamSearch::CompactTree() {
  std::vector<NodeId> nodes(beam_->size);
  for (int i = 0; i < beam_->size; ++i) nodes[i] = beam_->prefix[i].node;
  tree_.Compact(nodes.data(), beam_->size, /*keep_trunk=*/true);
  for (int i = 0; i < beam_->size; ++i) {
    beam_->prefix[i].node = nodes[i];
    beam_->prefix[i].parent_node = tree_[nodes[i]].parent;
  }
}

void BeamSearch::Step(const Frame& frame) {
  UpdatePrefixes(frame);
  ExtendPrefixes(frame, ListLabels(frame));
  if (KeepUnchanged()) return;
  KeepBest(frame);
  LinkPrefixes();
}

void BeamSearch::Reserve(int size) {
  capacity_ = size + size / 2;
  const auto resize = [this](auto&... columns) {
    (columns.resize(capacity_ + 1 + simd::kPadding), ...);
  };
  for (Beam& beam : beams_) {
    resize(beam.prefix, beam.total, beam.on_blank, beam.on_label);
  }
  resize(source_, first_child_, next_sibling_, inflow_, logit_, new_on_blank_,
         new_total_, barred_, places_, new_places_);
}

inline simd::BeamColumns BeamSearch::Columns() {
  return {inflow_.data(),       logit_.data(),          beam_->total.data(),
          new_on_blank_.data(), beam_->on_label.data(), new_total_.data()};
}

void BeamSearch::LinkPrefixes() {
  const Beam& beam = *beam_;
  const int size = beam.size;
  // The extra element stands for every parent that is not in the beam.
  std::fill_n(first_child_.begin(), size + 1, -1);
  const float* const parts[] = {beam.total.data(), beam.on_blank.data()};
  for (int i = 0; i < size; ++i) {
    const NodeId parent_node = beam.prefix[i].parent_node;
    const int place = std::min(tree_[std::max(parent_node, 0)].payload, size);
    const int parent =
        size - (size - place) * (beam.prefix[place].node == parent_node);
    source_[i] =
        parts[beam.prefix[i].last_label == beam.prefix[parent].last_label] +
        parent;
    next_sibling_[i] = std::exchange(first_child_[parent], i);
  }
}

// Starts the pool with the old prefixes. Extending them needs their old `total`
// and `on_blank`, so the new ones go elsewhere.
inline void BeamSearch::UpdatePrefixes(const Frame& frame) {
  Beam& beam = *beam_;
  const int size = beam.size;
  pool_.set_size(0);
  copies_ = 0;
  beam.total[size] = beam.on_blank[size] = kImpossible;
  const float* const logits = frame.logits;
  for (int i = 0; i < size; ++i) {
    inflow_[i] = *source_[i];
    logit_[i] = logits[beam.prefix[i].last_label];
    barred_[i] = false;
  }
  const float lowest = kernels_.advance(
      Columns(), size, {frame.peak, frame.log_sum},
      frame.LogProbability(frame.blank_logit), pool_.Reserve(size));
  pool_.set_size(size);
  pool_.set_bound(size == options_.beam_width ? lowest : kImpossible);
}

// Returns the best score among the labels listed.
inline float BeamSearch::ListLabels(const Frame& frame) {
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
  return kernels_.normalize(label_scores_.data(), label_count_,
                            {frame.peak, frame.log_sum});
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
  const Beam& beam = *beam_;
  const int size = beam.size;
  for (int parent = 0; parent < size; ++parent) {
    const float total = beam.total[parent];
    if (!(total + best_label_score > pool_.bound())) break;
    if (labels.count == 1) return ExtendByOneLabel(frame, parent);
    if (barred_[parent]) continue;

    // Parents get worse and the bound rises, so a label that fails once is
    // dropped for the frame.
    const int first_appended = pool_.size();
    const simd::CandidateColumns pool = pool_.Reserve(labels.count);
    const int32_t last_id = VisitOrder(frame, beam.prefix[parent].last_label);
    pool_.set_size(kernels_.append_children(
        {parent, total, last_id, beam.on_blank[parent]}, pool_.bound(), labels,
        pool, first_appended));
    if (first_child_[parent] >= 0) {
      ReconcileChildren(frame, parent, first_appended, best_label_score);
    }
    pool_.ThinIfCrowded(kCeiling);
  }
}

// So it is for most of a wide beam, and vectors would not pay. The pool can at
// most double, so the bound is left as it is.
inline void BeamSearch::ExtendByOneLabel(const Frame& frame, int first_parent) {
  const Beam& beam = *beam_;
  const int size = beam.size;
  const int32_t id = labels_[0];
  const int32_t label = best_first_ ? frame.labels[id] : id;
  const float label_score = label_scores_[0], bound = pool_.bound();
  const simd::CandidateColumns pool = pool_.Reserve(size);
  int count = pool_.size();
  for (int parent = first_parent;
       parent < size && beam.total[parent] + label_score > bound; ++parent) {
    if (barred_[parent]) continue;
    const float score =
        label_score + Choose(beam.prefix[parent].last_label == label,
                             beam.on_blank[parent], beam.total[parent]);
    const int place = count;
    pool.scores[place] = score;
    pool.sources[place] = parent;
    pool.labels[place] = id;
    count += score > bound;
    if (first_child_[parent] >= 0) {
      pool_.set_size(count);
      ReconcileChildren(frame, parent, place, label_score);
    }
  }
  pool_.set_size(count);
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
    const int32_t order = VisitOrder(frame, beam_->prefix[child].last_label);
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
    if (!(beam_->total[child] + best_label_score > pool_.bound())) continue;
    barred_[child] =
        VisitOrder(frame, beam_->prefix[child].last_label) != kNeverVisited &&
        pool_.Excludes(new_total_[child], places_[child], first_appended);
  }
}

// Most blank frames admit no child and change no place. Returns whether this
// was one.
inline bool BeamSearch::KeepUnchanged() {
  const int size = beam_->size;
  if (pool_.size() != size + copies_ || pool_.was_thinned() ||
      !kernels_.rebase_if_sorted(Columns(), size, beam_->on_blank.data())) {
    return false;
  }
  offset_ += new_total_[0];
  return true;
}

void BeamSearch::KeepBest(const Frame& frame) {
  const int size = pool_.Rank(kCeiling);
  if (size > capacity_) Reserve(size);
  const simd::CandidateColumns pool = pool_.columns();
  const int32_t* const order = pool_.order();
  std::swap(beam_, next_);
  const Beam& old = *next_;
  Beam& beam = *beam_;
  beam.size = size;
  const float best = pool.scores[order[0]];
  offset_ += best;
  // All are first taken for old prefixes, which needs no branch.
  uint32_t children = 0;
  for (int i = 0; i < size; ++i) {
    const int at = order[i];
    const int source = pool.sources[at];
    beam.prefix[i] = old.prefix[source];
    beam.total[i] = pool.scores[at] - best;
    beam.on_blank[i] = new_on_blank_[source] - best;
    beam.on_label[i] = old.on_label[source] - best;
    AppendIf<uint32_t>(pool.labels[at] != simd::kUnextended, i,
                       new_places_.data(), children);
  }
  for (uint32_t child = 0; child < children; ++child) {
    const int i = new_places_[child];
    const int32_t visit = pool.labels[order[i]];
    const int32_t label = best_first_ ? frame.labels[visit] : visit;
    bool added;
    const NodeId parent = beam.prefix[i].node;
    beam.prefix[i] = {tree_.Child(parent, label, &added), parent, label};
    beam.on_blank[i] = kImpossible;
    beam.on_label[i] = beam.total[i];
  }
  for (int i = 0; i < size; ++i) tree_[beam.prefix[i].node].payload = i;
}

}  // namespace tfal::ctc
