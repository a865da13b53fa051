#include "tensorflow_addons_like/core/util/ctc/search/lattice_recorder.h"

#include <algorithm>
#include <array>
#include <new>
#include <tuple>
#include <utility>

namespace tfal::ctc {
namespace {

// Keeps even a tied rival behind the path that the search chose.
constexpr double kLeastLag = 1e-6;
constexpr size_t kManyRecords = 1 << 16;

}  // namespace

void LatticeRecorder::Begin(int32_t separator) {
  separator_ = separator;
  allowance_ = PathAllowance(kRivalsAllowed * width_);
  steps_.clear();
  links_.clear();
  rivals_.clear();
  earlier_rivals_.clear();
  endings_.clear();
  step_of_trace_.assign(1, AddStep(kNone, -2, Entry::kNoMove, 0, 0));
}

inline LatticeRecorder::StepId LatticeRecorder::AddStep(StepId previous,
                                                        int32_t time, Move move,
                                                        float log_posterior,
                                                        double mass) {
  const LinkId links = links_.size();
  steps_.emplace_back() = {previous, time,  move, log_posterior,
                           mass,     links, kNone};
  return steps_.size() - 1;
}

void LatticeRecorder::AddFrame(const Beam& beam, const Traces& traces,
                               const ScannedFrame& frame, int32_t time) {
  const size_t records = std::max(steps_.size(), links_.size());
  if (records >= 1 << 30) throw std::bad_alloc();
  is_large_ |= records > kManyRecords;
  const size_t last_trace = beam.entries[beam.size - 1].on_label.trace;
  if (step_of_trace_.size() <= last_trace)
    step_of_trace_.resize(2 * last_trace);
  for (const Entry& entry : beam) {
    if (entry.on_label.sum == kImpossible) continue;
    const Traces::Step& step = traces[entry.on_label.trace];
    step_of_trace_[entry.on_label.trace] =
        AddStep(step_of_trace_[step.previous], time, entry.last_move,
                step.log_posterior, entry.on_label.sum + beam.offset);
  }
  if (!rivals_.empty()) LinkRivals(beam, frame, time);
}

void LatticeRecorder::EnterWinner(const Beam& beam, uint64_t key,
                                  uint32_t place) {
  uint32_t& best = winners_.FindOrAdd(key, place);
  if (beam.entries[place].rank > beam.entries[best].rank) best = place;
}

// Gives each rival its winner, and drops those that get no link.
void LatticeRecorder::ChooseRivals(const Beam& beam, int32_t time) {
  winners_.Reset(beam.size);
  double best_rank = kImpossible;
  for (uint32_t i = 0; i < beam.size; ++i) {
    const Entry& entry = beam.entries[i];
    best_rank = std::max(best_rank, entry.rank);
    if (entry.on_label.sum == kImpossible) continue;
    EnterWinner(beam, beam.contexts[entry.context].recombination_key, i);
  }
  for (Rival& rival : rivals_) {
    const uint32_t place = winners_.Find(rival.recombination_key, beam.size);
    if (place == beam.size) continue;
    const Entry& winner = beam.entries[place];
    const Context& context = beam.contexts[winner.context];
    // Of a text's segmentations only the best counts.
    if (context.text_hash == rival.text_hash) continue;
    rival.winner = &winner;
    rival.lag = best_rank - winner.rank + winner.total + context.bias -
                log_add_(rival.on_blank.sum, rival.on_label.sum) - rival.bias;
    lags_.push_back(rival.lag);
  }
  const float cutoff = allowance_.Cutoff(time, lags_);
  lags_.clear();
  const auto is_dropped = [cutoff](const Rival& rival) {
    return rival.winner == nullptr || rival.lag >= cutoff;
  };
  rivals_.erase(std::remove_if(rivals_.begin(), rivals_.end(), is_dropped),
                rivals_.end());
}

void LatticeRecorder::LinkRivals(const Beam& beam, const ScannedFrame& frame,
                                 int32_t time) {
  ChooseRivals(beam, time);
  const LinkId first_link = links_.size();
  for (Rival& rival : rivals_) {
    const Entry& winner = *rival.winner;
    const float log_posterior =
        steps_[step_of_trace_[winner.on_label.trace]].log_posterior;
    double best = std::max(rival.on_label.best, rival.on_blank.best);
    if (rival.on_label.best < best) {
      rival.step = step_of_trace_[rival.on_blank.trace];
    } else {
      rival.step =
          AddStep(step_of_trace_[rival.on_label.trace], time, rival.move,
                  log_posterior, rival.on_label.sum + beam.offset);
      steps_[rival.step].links_before = first_link;
    }
    // A label that lasts makes the same rival again in each of its frames. The
    // winner adds those up, and so must the rival.
    if (const Rival* earlier = FindEarlier(rival, time)) {
      const Alignments all =
          Union(earlier->on_blank, earlier->on_label, log_add_);
      const Alignments on_label =
          (LabelOf(rival.move) == separator_ ? all : earlier->on_label)
              .Plus(double{log_posterior} + frame.log_sum);
      const Alignments on_blank = all.Plus(frame.blank_logit - frame.peak);
      if (std::max(on_label.best, on_blank.best) > best) {
        rival.step = earlier->step;
      }
      rival.on_label = Union(rival.on_label, on_label, log_add_);
      rival.on_blank = Union(rival.on_blank, on_blank, log_add_);
      links_[earlier->link].replaced_by = links_.size();
      links_[earlier->link + 1].replaced_by = links_.size();
    }
    rival.link =
        AddLinks(rival.step, rival.text_hash,
                 log_add_(rival.on_blank.sum, rival.on_label.sum),
                 rival.bias - beam.contexts[winner.context].bias, winner);
  }
  earlier_rivals_.swap(rivals_);
  rivals_.clear();
  earlier_time_ = time;
  earlier_keys_.Reset(earlier_rivals_.size());
  for (uint32_t i = 0; i < earlier_rivals_.size(); ++i) {
    earlier_keys_.FindOrAdd(earlier_rivals_[i].key(), i);
  }
}

// The same rival in the frame before, unless another has taken its mass.
const LatticeRecorder::Rival* LatticeRecorder::FindEarlier(const Rival& rival,
                                                           int32_t time) {
  const uint32_t none = earlier_rivals_.size();
  if (none == 0 || earlier_time_ + 1 != time) return nullptr;
  const uint32_t found = earlier_keys_.Find(rival.key(), none);
  if (found == none) return nullptr;
  const Rival& earlier = earlier_rivals_[found];
  return links_[earlier.link].replaced_by == kNever &&
                 earlier.bias == rival.bias
             ? &earlier
             : nullptr;
}

// Adds two, since either of the winner's best alignments may be the one that
// goes on. `bias` is the rival's less the winner's.
LatticeRecorder::LinkId LatticeRecorder::AddLinks(StepId source,
                                                  uint64_t text_hash,
                                                  double total, double bias,
                                                  const Entry& winner) {
  const LinkId first = links_.size();
  const double lag = std::max(winner.total - total - bias, kLeastLag);
  for (const Alignments& end : {winner.on_blank, winner.on_label}) {
    LinkId previous = kNone;
    if (end.sum != kImpossible) {
      previous = std::exchange(steps_[step_of_trace_[end.trace]].last_link,
                               links_.size());
    }
    const StepId steps = steps_.size();
    links_.push_back({source, previous, steps, kNever, float(-lag - bias),
                      float(lag), text_hash});
  }
  return first;
}

// A long pause may part rivals whose recombination keys still differ. Any
// prefix with the same last label sounds the same from here on, and after a
// blank any at all.
void LatticeRecorder::AddDropped(const std::vector<Entry>& dropped,
                                 const Beam& beam) {
  if (dropped.empty()) return;
  const auto keys = [&beam](const Entry& entry) {
    return std::array<uint64_t, 3>{
        beam.contexts[entry.context].recombination_key,
        uint64_t(entry.last_label()),
        entry.on_label.sum == kImpossible ? ~uint64_t{0}
                                          : uint64_t(entry.last_label())};
  };
  winners_.Reset(3 * beam.size);
  for (uint32_t i = 0; i < beam.size; ++i) {
    for (const uint64_t key : keys(beam.entries[i])) EnterWinner(beam, key, i);
  }
  for (const Entry& rival : dropped) {
    for (const uint64_t key : keys(rival)) {
      const uint32_t place = winners_.Find(key, beam.size);
      if (place == beam.size || beam.entries[place].rank < rival.rank) continue;
      const Context& context = beam.contexts[rival.context];
      const Context& other = beam.contexts[beam.entries[place].context];
      if (context.text_hash != other.text_hash) {
        AddLinks(step_of_trace_[rival.leading().trace], context.text_hash,
                 rival.total, context.bias - other.bias, beam.entries[place]);
      }
      break;
    }
  }
}

void LatticeRecorder::BeforeRenaming(const Beam& beam) {
  renaming_.clear();
  for (const Entry& entry : beam) {
    for (const Alignments& end : {entry.on_blank, entry.on_label}) {
      if (end.sum != kImpossible)
        renaming_.push_back(step_of_trace_[end.trace]);
    }
  }
}

void LatticeRecorder::AfterRenaming(const Beam& beam) {
  const StepId* step = renaming_.data();
  for (const Entry& entry : beam) {
    for (const Alignments& end : {entry.on_blank, entry.on_label}) {
      if (end.sum != kImpossible) step_of_trace_[end.trace] = *step++;
    }
  }
}

void LatticeRecorder::AddEnding(TraceId trace, uint64_t text_hash,
                                double acoustic_score, double score) {
  endings_.push_back({step_of_trace_[trace], text_hash, acoustic_score, score});
}

// Goes backwards from the endings, so it meets only what leads to one.
void LatticeRecorder::BuildGraph(double margin, Pacer& pacer,
                                 TokenGraph& graph) {
  graph.nodes.clear();
  graph.edges.clear();
  frontier_.clear();
  StampedTable& texts = winners_;
  texts.Reset(endings_.size());
  for (uint32_t i = 0; i < endings_.size(); ++i) {
    uint32_t& best = texts.FindOrAdd(endings_[i].text_hash, i);
    if (endings_[i].score > endings_[best].score) best = i;
  }
  for (const Ending& ending : endings_) {
    if (&ending != &endings_[texts.FindOrAdd(ending.text_hash, 0)]) continue;
    const float lag =
        graph.edges.empty()
            ? 0
            : std::max(endings_[0].score - ending.score, kLeastLag);
    if (lag > margin) continue;
    AddEdge({kNone, Entry::kNoMove, 0, 0, 0, lag, ending.acoustic_score},
            ending.step, links_.size(), 0, graph);
  }
  graph.nodes.push_back({0, static_cast<int32_t>(graph.edges.size()), 0, 0, 0});
  PathAllowance allowance(kReadsAllowed * width_);
  while (!frontier_.empty()) {
    Junction junction = frontier_[0];
    while (!frontier_.empty() && frontier_[0].order == junction.order) {
      graph.edges[frontier_[0].edge].source = graph.nodes.size();
      junction.edge = std::min(junction.edge, frontier_[0].edge);
      junction.lag_to_end =
          std::min(junction.lag_to_end, frontier_[0].lag_to_end);
      std::pop_heap(frontier_.begin(), frontier_.end());
      frontier_.pop_back();
    }
    const int32_t first_edge = graph.edges.size();
    const int32_t frame = steps_[junction.steps_before() - 1].frame;
    // A label that lasts is read again for each path that leaves it. Time runs
    // backwards here.
    if (allowance.Left(-frame) > 0 || junction.lag_to_end == 0) {
      const int64_t records = AddEdgesTo(junction, margin, graph);
      allowance.Spend(records);
      pacer.Advance(4 * records);
    }
    graph.nodes.push_back({first_edge, int32_t(graph.edges.size()),
                           junction.edge, junction.lag_to_end, frame});
  }
  if (!is_large_) return;
  // Makes room for the lattice.
  steps_ = LargeVector<Step>();
  links_ = LargeVector<Link>();
}

// `edge` comes with the acoustic score of all that is before its end.
void LatticeRecorder::AddEdge(TokenGraph::Edge edge, StepId source,
                              LinkId link_limit, float lag_to_end,
                              TokenGraph& graph) {
  LinkId link = steps_[source].last_link;
  while (link >= link_limit) link = links_[link].previous;
  const uint64_t steps = link == kNone ? source + 1 : links_[link].steps_before;
  frontier_.push_back({steps << 32 | (link + 1), source, link,
                       int32_t(graph.edges.size()), lag_to_end + edge.lag});
  std::push_heap(frontier_.begin(), frontier_.end());
  edge.acoustic_score -= steps_[source].mass;
  graph.edges.push_back(edge);
}

// Adds the token that ends there, and the rivals that joined while it lasted.
// Returns how many steps and links it read.
int64_t LatticeRecorder::AddEdgesTo(const Junction& junction, double margin,
                                    TokenGraph& graph) {
  const Step& last = steps_[junction.step];
  const LinkId limit = std::max(junction.link + 1, last.links_before);
  gathered_.clear();
  int64_t records = 0;
  const auto gather = [&](LinkId link, LinkId before) {
    for (++records; link != kNone; link = links_[link].previous, ++records) {
      if (link < before && links_[link].replaced_by >= limit &&
          junction.lag_to_end + links_[link].lag <= margin) {
        gathered_.push_back(link);
      }
    }
  };
  gather(junction.link, limit);
  if (last.previous != kNone) {
    const Step* first = &last;
    float peak = last.log_posterior;
    while (steps_[first->previous].frame + 1 == first->frame &&
           LabelOf(steps_[first->previous].move) == LabelOf(last.move)) {
      gather(steps_[first->previous].last_link, first->links_before);
      first = &steps_[first->previous];
      peak = std::max(peak, first->log_posterior);
    }
    AddEdge(
        {kNone, first->move, first->frame, last.frame + 1, peak, 0, last.mass},
        first->previous, first->links_before, junction.lag_to_end, graph);
  }
  std::sort(gathered_.begin(), gathered_.end(), [this](LinkId a, LinkId b) {
    return std::tie(links_[a].text_hash, links_[a].lag, a) <
           std::tie(links_[b].text_hash, links_[b].lag, b);
  });
  for (size_t i = 0; i < gathered_.size(); ++i) {
    const Link& link = links_[gathered_[i]];
    if (i > 0 && links_[gathered_[i - 1]].text_hash == link.text_hash) continue;
    AddEdge(
        {kNone, Entry::kNoMove, 0, 0, 0, link.lag, last.mass + link.log_ratio},
        link.source, gathered_[i], junction.lag_to_end, graph);
  }
  return records;
}

}  // namespace tfal::ctc
