#include "tensorflow_addons_like/core/util/ctc/search/policies/trellis.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>

namespace tfal::ctc {
namespace {

constexpr Layer::Index kNone = Layer::kNone;
// Up to this many arcs, trying each is as quick as looking labels up.
constexpr size_t kFewArcs = 128;
// A state's first cells are found by walking, and the rest by hashing.
constexpr int kLongestWalk = 4;

}  // namespace

void Layer::Start(Scorer::StatePair states, int32_t label, int32_t blank,
                  double score) {
  Clear();
  for (const Policy::State state : states) {
    if (state == ConstraintGraph::kDead) continue;
    const Index head = heads.emplace_back(cells.size());
    cells.push_back({label == blank ? score : kImpossible, state, blank, head});
    if (label == blank) continue;
    cells[head].next = head + 1;
    cells.push_back({score, state, label, head});
    // It cannot begin any later.
    cells.back().lead = kUseless;
  }
}

Layer::Index Layer::Best(const ConstraintGraph* must_match) const {
  Index best = kNone;
  double score = kImpossible;
  for (Index i = 0; i < cells.size(); ++i) {
    if (cells[i].score > score &&
        (!must_match || must_match->Matches(cells[i].state))) {
      score = cells[best = i].score;
    }
  }
  return best;
}

Viterbi::Viterbi(const Policy& policy, int32_t blank, LabelSelection selection)
    : policy_(policy),
      graph_(*policy.graph),
      blank_(blank),
      most_choices_(selection.size > 0
                        ? std::max<size_t>(selection.size, kFewestChoices)
                        : graph_.members.size()),
      choice_margin_(selection.margin < 0 ? Layer::kUseless : selection.margin),
      heads_(static_cast<Index*>(std::calloc(graph_.size(), sizeof(Index))),
             std::free) {
  if (!heads_) throw std::bad_alloc();
}

double Viterbi::Step(const Layer& from, const HeldFrame& frame,
                     const Limits& limits, Layer& to) {
  from_ = &from;
  to_ = &to;
  frame_ = &frame;
  limits_ = limits;
  threshold_ = std::max(limits.floor, std::numeric_limits<double>::lowest());
  left_out_ = kImpossible;
  blank_score_ = frame.Score(frame.blank_logit);
  ++steps_;
  to.Clear();
  crowded_.clear();
  crowded_room_ = 0;
  unfinished_.clear();
  wide_sources_.clear();
  sifted_ = -1;

  ListSources();
  const double most = frame.Score(frame.best_logit) + policy_.most_gain;
  const bool has_beam = limits.width != SIZE_MAX;
  const size_t few_arcs = policy_.selects_labels
                              ? std::max<size_t>(kFewArcs, frame.count)
                              : SIZE_MAX;
  // Under a beam the best path goes first, which raises the threshold at once.
  const auto begin = sources_.begin(), end = sources_.end();
  const auto rest = begin + (has_beam && begin != end);
  for (const auto& [first, last] :
       {std::pair(begin, rest), std::pair(rest, end)}) {
    for (auto source = first; source != last; ++source) {
      Stay(*source, /*is_kept=*/has_beam && source - begin < 2 &&
                        graph_.Matches(source->best->state));
    }
    for (auto source = first; source != last; ++source) {
      if (!Reaches(source->score + most, frame.best_logit)) continue;
      graph_.ArcsOf(source->best->state).size() <= few_arcs
          ? Leave(*source)
          : LeaveBySelected(*source);
    }
  }
  if (!wide_sources_.empty()) FinishWideSources();
  for (const auto& [source, arc] : unfinished_) BeginEarly(*source, arc);
  return left_out_;
}

void Viterbi::DropIncluded(Layer& last) {
  to_ = &last;
  for (const auto& [narrow, wide] : policy_.inclusions) {
    if (FindHead(wide) == kNone) continue;
    for (Index i = FindHead(narrow); i != kNone; i = last.cells[i].next) {
      const int32_t label = last.cells[i].label;
      const Index head = FindHead(wide);
      const Index rival = label == blank_ ? head : CellOf(head, label);
      if (last.cells[i].score <= last.cells[rival].score)
        last.cells[i].score = kImpossible;
    }
  }
}

inline Viterbi::Source Viterbi::SourceAt(const Layer& layer, Index head) const {
  Source source = {head, &layer.cells[head], nullptr, 0};
  for (Index i = source.best->next; i != kNone; i = layer.cells[i].next) {
    const Cell* cell = &layer.cells[i];
    if (cell->score > source.best->score) std::swap(cell, source.best);
    if (!source.second || cell->score > source.second->score) {
      source.second = cell;
    }
  }
  source.score = source.best->score;
  return source;
}

// Under a beam the best comes first. Then comes the best with which the input
// could end, which is never lost.
inline void Viterbi::ListSources() {
  sources_.clear();
  best_source_ = kImpossible;
  for (const Index head : from_->heads) {
    const Source& source = sources_.emplace_back() = SourceAt(*from_, head);
    best_source_ = std::max(best_source_, source.score);
  }
  if (limits_.width == SIZE_MAX || sources_.size() < 2) return;
  const auto better = [](const Source& a, const Source& b) {
    return a.score > b.score;
  };
  const auto begin = sources_.begin(), end = sources_.end();
  std::iter_swap(begin, std::min_element(begin, end, better));
  std::iter_swap(begin + 1,
                 std::min_element(begin + 1, end, [&](auto& a, auto& b) {
                   return std::pair(graph_.Matches(a.best->state), a.score) >
                          std::pair(graph_.Matches(b.best->state), b.score);
                 }));
  if (sources_.size() <= limits_.width + 2) return;
  std::nth_element(begin + 2, begin + 2 + limits_.width, end, better);
  sources_.resize(limits_.width + 2);
}

// Goes on with the blank, or with the label that is sounding.
inline void Viterbi::Stay(const Source& source, bool is_kept) {
  const auto go_on = [&](const Cell& from, int32_t label, float logit,
                         double score, float lead) {
    const Index head = HeadOf(from.state);
    to_->cells[head].link = source.head;
    const Index index = label == blank_ ? head : CellOf(head, label);
    Cell& cell = to_->cells[index];
    if (score <= cell.score) return;
    std::tie(cell.score, cell.origin, cell.lead, cell.logit) =
        std::tuple(score, from.origin, lead, logit);
    threshold_ = std::max(threshold_, score - limits_.beam);
  };
  const double rested = source.score + blank_score_;
  if (Reaches(rested, frame_->blank_logit) ||
      (is_kept && rested != kImpossible)) {
    go_on(*source.best, blank_, frame_->blank_logit, rested, 0);
  }
  for (Index i = from_->cells[source.head].next; i != kNone;
       i = from_->cells[i].next) {
    const Cell& cell = from_->cells[i];
    const float logit = frame_->logits[cell.label];
    const double own = frame_->Score(logit);
    const double score = cell.score + own;
    const float lead = cell.lead + (own - blank_score_);
    // Without a lead it is no better than blanks, and the label begun later.
    if ((lead > 0 || score >= rested - limits_.slack - RoomFor(logit)) &&
        Reaches(score, logit)) {
      go_on(cell, cell.label, logit, score, lead);
    }
  }
}

// A mark such as <s> leads nowhere, so it has to rival the blank.
inline bool Viterbi::IsWorthCrossing(const Source& source, Policy::State target,
                                     float logit) const {
  return target != source.best->state ||
         logit >= frame_->blank_logit - limits_.slack;
}

inline void Viterbi::Leave(const Source& source) {
  const float* const logits = frame_->logits;
  const int32_t* const sole_members = graph_.sole_members.data();
  const float least = LeastLogit(source.score);
  float passed_over = -Layer::kUseless;
  for (const SparseAutomaton::Arc arc : graph_.ArcsOf(source.best->state)) {
    if (const int32_t label = sole_members[arc.symbol]; label >= 0) {
      if (logits[label] < least) {
        passed_over = std::max(passed_over, logits[label]);
      } else if (IsWorthCrossing(source, arc.target, logits[label])) {
        Cross(source, arc.target, label);
      }
      continue;
    }
    const std::vector<Choice>& choices = Choose(arc.symbol);
    for (size_t i = 0; i < choices.size(); ++i) {
      const auto [logit, label] = choices[i];
      const double most = frame_->Score(logit) + policy_.most_gain;
      if (!Reaches(source.score + most, logit)) break;
      Cross(source, arc.target, label);
      if (i + 1 == kFewestChoices) unfinished_.push_back({&source, arc});
    }
  }
  Reaches(source.score + frame_->Score(passed_over), passed_over);
}

void Viterbi::CrossAll(const Source& source, SparseAutomaton::Arcs arcs,
                       Choice choice) {
  for (const SparseAutomaton::Arc arc : arcs) {
    if (IsWorthCrossing(source, arc.target, choice.logit)) {
      Cross(source, arc.target, choice.label);
    }
  }
}

// Calls `visit` with the symbol's labels that reach `least`, which it may
// raise.
template <typename Visit>
void Viterbi::ForEachReaching(uint32_t symbol, const float& least,
                              Visit visit) {
  const float* const logits = frame_->logits;
  const uint32_t begin = graph_.first_members[symbol];
  const uint32_t end = graph_.first_members[symbol + 1];
  const int classes = graph_.symbols.size();
  constexpr int kBlock = 256;
  if (end - begin < kBlock + classes / 16u) {
    for (uint32_t i = begin; i < end; ++i) {
      if (logits[graph_.members[i]] >= least) visit(graph_.members[i]);
    }
    return;
  }
  // It is quicker to sift all the classes, many at once.
  float block[kBlock + simd::kPadding] = {};
  int32_t found[kBlock + simd::kPadding];
  for (int first = 0; first < classes; first += kBlock) {
    const int size = std::min(kBlock, classes - first);
    std::copy_n(logits + first, size, block);
    const int count = kernels_.list_reaching(block, size, least, found);
    for (int i = 0; i < count; ++i) {
      const int32_t label = first + found[i];
      if (label != blank_ && graph_.symbols[label] == symbol) visit(label);
    }
  }
}

// Selects among a symbol's labels, once in each step.
const std::vector<Viterbi::Choice>& Viterbi::Choose(uint32_t symbol) {
  if (choices_.size() <= symbol) choices_.resize(symbol + 1);
  auto& [step, list] = choices_[symbol];
  if (std::exchange(step, steps_) == steps_) return list;
  const size_t most = limits_.links ? most_choices_ : kFewestChoices;
  float least = LeastLogit(best_source_);
  const auto keep_best = [&, &list = list] {
    if (list.size() <= most) return;
    std::nth_element(list.begin(), list.begin() + most - 1, list.end());
    list.resize(most);
    least = list.back().logit;
  };
  list.clear();
  ForEachReaching(symbol, least, [&, &list = list](int32_t label) {
    list.push_back({frame_->logits[label], label});
    if (list.size() > 2 * most) keep_best();
  });
  keep_best();
  std::sort(list.begin(), list.end());
  while (list.size() > kFewestChoices &&
         list.back().logit < list[0].logit - choice_margin_) {
    list.pop_back();
  }
  if (threshold_ > std::numeric_limits<double>::lowest()) {
    left_out_ = std::max(left_out_, threshold_);
  }
  return list;
}

// A label that is not among the best may still be so over several frames. But
// it need not begin now if its source does as well by waiting.
void Viterbi::BeginEarly(const Source& source, SparseAutomaton::Arc arc) {
  double waited = kImpossible;
  if (const Index head = FindHead(source.best->state); head != kNone) {
    const Cell& best = *SourceAt(*to_, head).best;
    waited = best.score;
    // That path cannot go on with its own label.
    if (best.label != blank_ && graph_.SymbolOf(best.label) == arc.symbol) {
      Cross(source, arc.target, best.label);
    }
  }
  const float third = choices_[arc.symbol].best_first[kFewestChoices - 1].logit;
  const double most = source.score + frame_->Score(third);
  if (most <= waited || !Reaches(most + policy_.most_gain, third)) return;
  const float least = std::max<double>(LeastLogit(source.score),
                                       waited - source.score + frame_->peak);
  ForEachReaching(arc.symbol, least, [&](int32_t label) {
    if (frame_->logits[label] <= third) Cross(source, arc.target, label);
  });
}

[[gnu::always_inline]] inline void Viterbi::Cross(const Source& source,
                                                  Policy::State target,
                                                  int32_t label) {
  const Cell* const from =
      source.best->label != label ? source.best : source.second;
  const float logit = frame_->logits[label];
  const double score = from->score + frame_->Score(logit);
  if (!Reaches(score + policy_.most_gain, logit)) return;
  const auto gain = [&](const std::vector<float>& scores) {
    return scores.empty() ? 0
                          : scores[target] - policy_.look_aheads[from->state];
  };
  const Policy::State exit = graph_.ExitOf(target);
  if (exit != graph_.kDead) {
    Enter(source, *from, logit, exit, label, score, gain(policy_.exit_scores));
    if (graph_.ArcsOf(target).empty()) return;
  }
  Enter(source, *from, logit, target, label, score, gain(policy_.look_aheads));
}

[[gnu::always_inline]] inline void Viterbi::Enter(const Source& source,
                                                  const Cell& from, float logit,
                                                  Policy::State target,
                                                  int32_t label, double score,
                                                  float gain) {
  if (!Reaches(score += gain, logit)) return;
  const float lead = logit - frame_->blank_logit;
  const double slack = limits_.slack + RoomFor(logit);
  const Index head = HeadOf(target);
  // As in Stay.
  if (!(lead > 0) && score < to_->cells[head].score - slack) return;
  const Index index = CellOf(head, label);
  Cell& cell = to_->cells[index];
  if (score > cell.score) {
    cell.score = score;
    cell.origin = from.origin;
    cell.lead = lead;
    cell.logit = logit;
    threshold_ = std::max(threshold_, score - limits_.beam);
  }
  if (!limits_.links || score < cell.score - slack) return;
  to_->links.emplace_back() = {source.head, cell.link, gain};
  cell.link = to_->links.size() - 1;
}

inline Layer::Index Viterbi::FindHead(Policy::State state) const {
  const Index head = heads_[state];
  return head < to_->cells.size() && to_->cells[head].state == state &&
                 to_->cells[head].head == head
             ? head
             : kNone;
}

inline Layer::Index Viterbi::HeadOf(Policy::State state) {
  if (const Index head = FindHead(state); head != kNone) return head;
  const Index head = heads_[state] = to_->cells.size();
  to_->heads.push_back(head);
  return AddCell(state, blank_, head, kNone);
}

// It is written in place. push_back would stall on reading it from the stack.
inline Layer::Index Viterbi::AddCell(Policy::State state, int32_t label,
                                     Index head, Index next) {
  Cell& cell = to_->cells.emplace_back();
  std::tie(cell.state, cell.label, cell.head, cell.next) =
      std::tuple(state, label, head, next);
  return to_->cells.size() - 1;
}

inline Layer::Index Viterbi::CellOf(Index head, int32_t label) {
  std::vector<Cell>& cells = to_->cells;
  Index last = head;
  int walked = 0;
  for (; cells[last].next != kNone && walked < kLongestWalk; ++walked) {
    last = cells[last].next;
    if (cells[last].label == label) return last;
  }
  if (walked == kLongestWalk) {
    if (const Index found = FindCrowded(head, label); found < cells.size())
      return found;
  }
  const Index added = AddCell(cells[head].state, label, head, cells[last].next);
  return cells[last].next = added;
}

// If there is no such cell, it is taken to be the next that is added.
Layer::Index Viterbi::FindCrowded(Index head, int32_t label) {
  const std::vector<Cell>& cells = to_->cells;
  const auto key = [](uint64_t head, int32_t label) {
    return head << 32 | label;
  };
  if (crowded_.size() == crowded_room_) {
    crowded_table_.Reset(crowded_room_ = 2 * crowded_room_ + 64);
    for (const Index i : crowded_) {
      crowded_table_.FindOrAdd(key(cells[i].head, cells[i].label), i);
    }
  }
  const Index found = crowded_table_.FindOrAdd(key(head, label), cells.size());
  if (found == cells.size()) crowded_.push_back(found);
  return found;
}

}  // namespace tfal::ctc
