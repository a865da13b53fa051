#include "tensorflow_addons_like/core/util/ctc/search/pattern_guide.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tfal::ctc {
namespace {

// The best label of a group may be the one just read, which needs a blank.
constexpr int kLeastSelected = 2;

// Under a flat scorer only the sums over alignments can change the order within
// a group or a state. So of those that are far from the best of all, which only
// the pattern keeps in the search, a few will do.
constexpr int kFew = 3;

// The share of their best one's deficit that is forgiven to the hypotheses at
// one distance from a match. With all of it, those that have rushed furthest
// ahead would fill the beam, as they are the most.
constexpr double kForgiven = 0.75;

}  // namespace

void PatternGuide::Begin(const Scorer& scorer, const Limits& limits) {
  scorer_ = &scorer;
  tables_ = scorer.traits().pattern;
  limits_ = limits;
  groups_.resize(tables_->group_count());
  first_parents_.resize(scorer.labels().size());
  is_last_label_.resize(scorer.labels().size());
}

ScannedFrame PatternGuide::Select(const ScannedFrame& frame, const Entry* beam,
                                  uint32_t size, const ContextArena& contexts) {
  for (const uint32_t group : allowed_groups_) groups_[group] = {};
  allowed_groups_.clear();
  parents_.clear();
  for (uint32_t place = size; place-- > 0;) {
    is_last_label_[beam[place].last_label()] = true;
    for (const auto arc : tables_->automaton().ArcsOf(
             scorer_->PatternState(contexts[beam[place].context]))) {
      int32_t& first = groups_[arc.symbol].first_parent;
      if (first < 0) allowed_groups_.push_back(arc.symbol);
      parents_.push_back({place, std::exchange(first, parents_.size())});
    }
  }

  labels_.clear();
  logits_.clear();
  for (int i = 0; i < frame.count; ++i) {
    const int32_t label = frame.labels[i];
    const float logit = frame.selected[i];
    Group& group = groups_[tables_->GroupOf(label)];
    bool is_selected = false;
    if (group.first_parent >= 0) {
      if (group.selected == 0) group.best_logit = logit;
      const float best = limits_.wants_few && group.selected >= kFew
                             ? frame.peak
                             : group.best_logit;
      is_selected = group.selected < kLeastSelected ||
                    (group.selected < limits_.selection_size &&
                     logit >= best - limits_.selection_margin);
      group.selected += is_selected;
    }
    // A label that is only repeated has no parents.
    if (!is_selected && !is_last_label_[label]) continue;
    first_parents_[label] = is_selected ? group.first_parent : -1;
    labels_.push_back(label);
    logits_.push_back(logit);
  }
  for (uint32_t place = 0; place < size; ++place) {
    is_last_label_[beam[place].last_label()] = false;
  }

  ScannedFrame narrowed = frame;
  narrowed.count = labels_.size();
  narrowed.labels = labels_.data();
  narrowed.selected = logits_.data();
  return narrowed;
}

bool PatternGuide::Prune(Candidates& candidates, const ContextArena& contexts) {
  rivals_.clear();
  for (uint32_t place = 0; place < candidates.size(); ++place) {
    const Entry& entry = candidates[place];
    if (entry.rank == kImpossible || entry.leading().best < limits_.floor) {
      candidates.Drop(place);
      continue;
    }
    rivals_.push_back({place, scorer_->PatternState(contexts[entry.context]),
                       entry.rank, Rival::kFollows, 0});
  }
  // Just above a floor, there is little that a margin could drop.
  const bool is_shallow = limits_.floor >= -1.25 * limits_.margin;
  if (rivals_.size() > (is_shallow ? limits_.width : kFew)) {
    PruneWithinStates(candidates);
    if (limits_.wants_few) KeepFewOfEachState(candidates);
    if (rivals_.size() > Capacity(limits_.width)) CutToCapacity(candidates);
  }
  return !rivals_.empty();
}

template <typename KeyOf>
void PatternGuide::FindLeaders(KeyOf key_of) {
  const uint32_t count = rivals_.size();
  table_.Reset(count);
  for (uint32_t i = 0; i < count; ++i) {
    uint32_t& leader = table_.FindOrAdd(key_of(rivals_[i]), i);
    if (rivals_[i].rank > rivals_[leader].rank) leader = i;
  }
  leaders_.resize(count);
  for (uint32_t i = 0; i < count; ++i) {
    leaders_[i] = table_.FindOrAdd(key_of(rivals_[i]), i);
  }
}

// A leader cannot go straight on with its own last label. So it has a deputy,
// the best at that, who stays whatever the margin.
void PatternGuide::PruneWithinStates(Candidates& candidates) {
  FindLeaders([](const Rival& rival) { return rival.state; });
  const uint32_t count = rivals_.size();
  const auto entry = [&](uint32_t i) -> const Entry& {
    return candidates[rivals_[i].place];
  };
  deputies_ = leaders_;
  for (uint32_t i = 0; i < count; ++i) {
    const int32_t label = entry(leaders_[i]).last_label();
    uint32_t& deputy = deputies_[leaders_[i]];
    if (entry(i).RankBefore(label) > entry(deputy).RankBefore(label)) {
      deputy = i;
    }
  }
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t leader = leaders_[i];
    if (i == leader || i == deputies_[leader]) {
      rivals_[i].standing = Rival::kLeadsState;
    } else if (rivals_[i].rank < rivals_[leader].rank - limits_.margin) {
      candidates.Drop(rivals_[i].place);
    }
  }
  ForgetDropped(candidates);
}

void PatternGuide::KeepFewOfEachState(Candidates& candidates) {
  std::sort(rivals_.begin(), rivals_.end(), [](const Rival& a, const Rival& b) {
    return std::tie(a.state, b.rank, a.place) <
           std::tie(b.state, a.rank, b.place);
  });
  for (uint32_t i = kFew; i < rivals_.size(); ++i) {
    const Rival& rival = rivals_[i];
    if (rival.state == rivals_[i - kFew].state &&
        rival.standing == Rival::kFollows &&
        rival.rank < candidates.best_rank() - limits_.margin) {
      candidates.Drop(rival.place);
    }
  }
  ForgetDropped(candidates);
}

void PatternGuide::ForgetDropped(const Candidates& candidates) {
  const auto is_dropped = [&](const Rival& rival) {
    return candidates[rival.place].rank == kImpossible;
  };
  rivals_.erase(std::remove_if(rivals_.begin(), rivals_.end(), is_dropped),
                rivals_.end());
}

// The width's number of the best stay, as without a pattern. The others are
// measured against those that are as many labels short of a match.
void PatternGuide::CutToCapacity(Candidates& candidates) {
  const auto put_first = [this](uint32_t count, const auto& key) {
    std::nth_element(
        rivals_.begin(), rivals_.begin() + count, rivals_.end(),
        [&](const Rival& a, const Rival& b) { return key(a) < key(b); });
  };
  const auto distance = [this](const Rival& rival) {
    return tables_->Distance(rival.state);
  };
  put_first(limits_.width, [](const Rival& rival) {
    return std::pair(-rival.rank, rival.place);
  });
  FindLeaders(distance);
  uint32_t nearest = leaders_[0];
  for (uint32_t i = 0; i < rivals_.size(); ++i) {
    Rival& rival = rivals_[i];
    rival.merit = rival.rank - kForgiven * rivals_[leaders_[i]].rank;
    if (leaders_[i] == i) {
      rival.standing = Rival::kLeadsDistance;
      rival.merit = rival.rank;
      if (distance(rival) < distance(rivals_[nearest])) nearest = i;
    }
    if (i < limits_.width) rival.standing = Rival::kSafe;
  }
  rivals_[nearest].standing = Rival::kSafe;

  const uint32_t capacity = Capacity(limits_.width);
  put_first(capacity, [](const Rival& rival) {
    return std::tuple(rival.standing, -rival.merit, rival.place);
  });
  for (uint32_t i = capacity; i < rivals_.size(); ++i) {
    candidates.Drop(rivals_[i].place);
  }
}

}  // namespace tfal::ctc
