#include "tensorflow_addons_like/core/util/ctc/lattice/lattice_builder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/base/log_add.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/arc_bounds.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/arc_writer.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/path_allowance.h"

namespace tfal::ctc {
namespace {

// So many still lie in the processor's cache when the past is forgotten.
constexpr size_t kStubsBetweenForgetting = 1 << 11;

bool HasToken(const TokenGraph::Edge& edge) {
  return edge.move != Entry::kNoMove;
}

// What the scorer gives a prefix, or a difference of two such.
struct Shares {
  double bias = 0;
  double lm_score = 0;
  double hotword_score = 0;
  double pronunciation_score = 0;

  Shares operator+(const Shares& other) const {
    return {bias + other.bias, lm_score + other.lm_score,
            hotword_score + other.hotword_score,
            pronunciation_score + other.pronunciation_score};
  }
  Shares operator-(const Shares& other) const {
    return {bias - other.bias, lm_score - other.lm_score,
            hotword_score - other.hotword_score,
            pronunciation_score - other.pronunciation_score};
  }
};

class Builder {
 public:
  Builder(const TokenGraph& graph, const Scorer& scorer,
          const Respeller& respeller, const LatticeOptions& options)
      : graph_(graph),
        scorer_(scorer),
        labels_(scorer.labels()),
        options_(options),
        has_forms_(respeller.has_forms()),
        writer_(options.lexicon, respeller),
        stub_allowance_(kStubsAllowed * options.width),
        arc_allowance_(kArcsAllowed * options.width),
        end_state_(graph.nodes.size() + 1),
        oldest_node_(graph.nodes.size() - 1) {}

  Lattice Build(Pacer& pacer);

 private:
  struct Position {
    ContextId context;
    Tail tail;
    bool after_separator;
  };
  struct Crossing {
    bool begins_arc = false;
    bool after_space = false;
  };
  // A node of the token graph, reached with one recombination key.
  struct State {
    Position position;
    float lag;
    int32_t first_stub = 0;
    int32_t end_stub = 0;
    int32_t node = -1;  // In the lattice, once an arc begins here.
    std::optional<Shares> shares = {};  // Once they are asked for.
  };
  // An arc that is not finished.
  struct Stub {
    int32_t state;
    int32_t source;
    int32_t last_token;
    float lag;
    bool after_space;
    double acoustic_score;
    Shares shares;  // Less those of the state.
  };

  Shares SharesOf(ContextId context) const;
  const Shares& SharesOf(State& state) const;
  void VisitNode(int32_t node);
  void Follow(const TokenGraph::Edge& edge, int32_t from, int32_t node);
  Crossing Cross(const TokenGraph::Edge& edge, Position& position);
  int32_t FindState(int32_t first, Position position) const;
  void KeepBestStubs(int32_t first_stub, float lag_to_end);
  void PruneFrame(int32_t frame);
  void FinishArcs(const State& state, int32_t target, const Shares& shares,
                  double acoustic_score, float lag);
  void ForgetPast(int32_t node);
  void FreeDeadTokens();
  void Trim();

  const TokenGraph& graph_;
  const Scorer& scorer_;
  const Labels& labels_;
  const LatticeOptions options_;
  const bool has_forms_;
  ArcWriter writer_;  // Of the edge that is being followed.
  PathAllowance stub_allowance_;
  PathAllowance arc_allowance_;
  // Of the best path through each that this frame has added.
  std::vector<float> stub_lags_;
  std::vector<float> arc_lags_;
  ContextArena contexts_;
  LargeVector<State> states_;
  std::vector<ArcWriter> writers_;  // By state, if there are written forms.
  // A node's states are from end_state_[node + 1] up to end_state_[node].
  std::vector<int32_t> end_state_;
  LargeVector<Stub> stubs_;
  int32_t oldest_node_;  // Of those whose states are still kept.
  // What FreeDeadTokens has not seen yet starts here. The rest stays for good.
  int32_t first_new_token_ = 0;
  size_t first_new_arc_ = 0;
  std::vector<int32_t> new_names_;
  Lattice lattice_;
};

// As if the word ended here, but not the sentence. Along a path only the
// differences count, so where nothing can end any other value will do.
Shares Builder::SharesOf(ContextId context) const {
  const TextScores scores = scorer_.End(contexts_[context]);
  const double end = scores.sentence_end_score;
  return {scores.bias == kImpossible
              ? contexts_[context].bias - scores.pronunciation_score
              : scores.bias - options_.lm_weight * end,
          scores.lm_score - end, scores.hotword_score,
          scores.pronunciation_score};
}

const Shares& Builder::SharesOf(State& state) const {
  if (!state.shares) state.shares = SharesOf(state.position.context);
  return *state.shares;
}

Lattice Builder::Build(Pacer& pacer) {
  if (graph_.edges.empty()) return {};
  lattice_.lexicon = options_.lexicon;
  lattice_.arcs.reserve(graph_.edges.size() / 3);
  lattice_.tokens.reserve(2 * graph_.edges.size());
  states_.push_back(
      {{contexts_.Reset(scorer_), Tail::kNothing, true}, 0, 0, 1});
  if (has_forms_) writers_.push_back(writer_);
  stubs_.push_back({0, 0, -1, 0, false, 0, {}});
  // The last node is the start, from which a rival may also join.
  end_state_[graph_.nodes.size() - 1] = 1;
  size_t forget_at = kStubsBetweenForgetting;
  for (int32_t node = graph_.nodes.size() - 2; node > 0; --node) {
    const size_t stubs = stubs_.size();
    VisitNode(node);
    pacer.Advance(4 + stubs_.size() - stubs);
    const int32_t frame = graph_.nodes[node].frame;
    if (node > 1 && graph_.nodes[node - 1].frame == frame) continue;
    PruneFrame(frame);
    if (stubs_.size() < forget_at) continue;
    ForgetPast(node);
    FreeDeadTokens();
    forget_at = 2 * stubs_.size() + kStubsBetweenForgetting;
  }
  const int32_t end = lattice_.nodes++;
  for (int32_t i = 0; i < graph_.nodes[0].end_edge; ++i) {
    const TokenGraph::Edge& edge = graph_.edges[i];
    for (int32_t from = end_state_[edge.source + 1];
         from < end_state_[edge.source]; ++from) {
      const TextScores scores =
          scorer_.End(contexts_[states_[from].position.context]);
      FinishArcs(states_[from], end,
                 {scores.bias, scores.lm_score, scores.hotword_score,
                  scores.pronunciation_score},
                 edge.acoustic_score, edge.lag);
    }
  }
  Trim();
  return std::move(lattice_);
}

void Builder::VisitNode(int32_t node) {
  const int32_t first_stub = stubs_.size();
  for (int32_t i = graph_.nodes[node].first_edge;
       i < graph_.nodes[node].end_edge; ++i) {
    const TokenGraph::Edge& edge = graph_.edges[i];
    for (int32_t from = end_state_[edge.source + 1];
         from < end_state_[edge.source]; ++from) {
      Follow(edge, from, node);
    }
  }
  end_state_[node] = states_.size();
  KeepBestStubs(first_stub, graph_.nodes[node].lag_to_end);
}

inline void Builder::Follow(const TokenGraph::Edge& edge, int32_t from,
                            int32_t node) {
  const double room =
      options_.margin - graph_.nodes[node].lag_to_end - edge.lag;
  if (states_[from].lag > room) return;
  if (states_[from].first_stub == states_[from].end_stub) return;
  Position next = states_[from].position;
  if (has_forms_) writer_ = writers_[from];
  const Crossing crossing = HasToken(edge) ? Cross(edge, next) : Crossing();
  if (contexts_[next.context].bias == kImpossible) return;

  const float lag = states_[from].lag + edge.lag;
  const int32_t first_state = end_state_[node + 1];
  const int32_t to = FindState(first_state, next);
  Shares shift;
  if (to < static_cast<int32_t>(states_.size())) {
    shift =
        (HasToken(edge) ? SharesOf(next.context) : SharesOf(states_[from])) -
        SharesOf(states_[to]);
    states_[to].lag = std::min(states_[to].lag, lag);
  } else if (size_t(to - first_state) < options_.width || lag == 0) {
    states_.push_back({next, lag});
    if (has_forms_) writers_.push_back(writer_);
  } else {
    return;
  }

  const auto add = [&](Stub stub) {
    if (HasToken(edge)) {
      lattice_.tokens.push_back({edge.token(), stub.last_token});
      stub.last_token = lattice_.tokens.size() - 1;
    }
    stub.state = to;
    stub.lag += edge.lag;
    stub.acoustic_score += edge.acoustic_score;
    stub.shares = stub.shares + shift;
    stubs_.push_back(stub);
  };
  State& state = states_[from];
  if (crossing.begins_arc) {
    if (state.node < 0) {
      state.node = lattice_.nodes++;
      FinishArcs(state, state.node, SharesOf(state), 0,
                 graph_.nodes[edge.source].lag_to_end);
    }
    add({to, state.node, -1, state.lag, crossing.after_space, 0,
         Shares() - *state.shares});
    return;
  }
  for (int32_t i = state.first_stub; i < state.end_stub; ++i) {
    if (stubs_[i].lag <= room) add(stubs_[i]);
  }
}

// Moves `position`, and any `writer_`, over the edge's token.
inline Builder::Crossing Builder::Cross(const TokenGraph::Edge& edge,
                                        Position& position) {
  const int32_t label = LabelOf(edge.move);
  const std::string& spelling = labels_.spelling(label);
  const bool is_separator = label == labels_.separator();
  // To the search, a doubled separator is a repeat.
  if (!(is_separator && position.after_separator)) {
    const ContextId parent = position.context;
    position.context = contexts_.Extend(scorer_, edge.move, &parent, 1);
    if (contexts_[position.context].bias == kImpossible) return {};
  }
  position.after_separator = is_separator;
  Crossing crossing;
  crossing.after_space = position.tail == Tail::kWordAndSpace ||
                         (labels_.has_boundary() && spelling[0] == ' ');
  if (options_.lexicon == nullptr) {
    crossing.begins_arc = BeginsArc(labels_, position.tail, spelling);
    position.tail = TailAfter(labels_, position.tail, spelling);
  } else if (!is_separator) {
    crossing.begins_arc = position.tail == Tail::kWholeWord;
    position.tail = WayOf(edge.move) > 0 ? Tail::kWholeWord : Tail::kOpenWord;
  }
  if (has_forms_) {
    crossing.begins_arc &= !writer_.is_holding();
    WordSplitter unused(options_.lexicon ? *options_.lexicon->word_labels()
                                         : labels_);
    std::vector<Word> words;
    writer_.Add(edge.token(), unused, words);
  }
  return crossing;
}

// The state from `first` on that would go on alike, or else the end of them.
inline int32_t Builder::FindState(int32_t first, Position position) const {
  const uint64_t key = contexts_[position.context].recombination_key;
  const int32_t end = states_.size();
  for (int32_t i = first; i < end; ++i) {
    const Position& other = states_[i].position;
    if (contexts_[other.context].recombination_key == key &&
        other.tail == position.tail &&
        (!has_forms_ || writers_[i].is_holding() == writer_.is_holding())) {
      return i;
    }
  }
  return end;
}

// Doubts within a word multiply, so without a limit one long word could have
// any number of spellings.
void Builder::KeepBestStubs(int32_t first_stub, float lag_to_end) {
  const int32_t end_stub = stubs_.size();
  const auto precedes = [](const Stub& a, const Stub& b) {
    return std::tie(a.state, a.lag, a.last_token) <
           std::tie(b.state, b.lag, b.last_token);
  };
  std::sort(stubs_.begin() + first_stub, stubs_.end(), precedes);
  int32_t kept = first_stub;
  for (int32_t i = first_stub; i < end_stub; ++i) {
    State& state = states_[stubs_[i].state];
    if (state.end_stub == 0) state.first_stub = kept;
    if (size_t(kept - state.first_stub) == options_.width) continue;
    stub_lags_.push_back(stubs_[i].lag + lag_to_end);
    stubs_[kept] = stubs_[i];
    state.end_stub = ++kept;
  }
  stubs_.resize(kept);
}

// Keeps those of the frame's stubs and arcs that it can pay for.
void Builder::PruneFrame(int32_t frame) {
  float cutoff = stub_allowance_.Cutoff(frame, stub_lags_);
  int32_t kept = stubs_.size() - stub_lags_.size(), i = kept;
  for (const float lag : stub_lags_) {
    State& state = states_[stubs_[i].state];
    if (i == state.first_stub) state.first_stub = kept;
    if (lag < cutoff) stubs_[kept++] = stubs_[i];
    if (++i == state.end_stub) state.end_stub = kept;
  }
  stubs_.resize(kept);
  stub_lags_.clear();

  std::vector<Lattice::Arc>& arcs = lattice_.arcs;
  cutoff = arc_allowance_.Cutoff(frame, arc_lags_);
  kept = i = arcs.size() - arc_lags_.size();
  for (const float lag : arc_lags_) {
    if (lag < cutoff) arcs[kept++] = arcs[i];
    ++i;
  }
  arcs.resize(kept);
  arc_lags_.clear();
}

// `lag` is the least with which a path goes on from the state.
void Builder::FinishArcs(const State& state, int32_t target,
                         const Shares& shares, double acoustic_score,
                         float lag) {
  for (int32_t i = state.first_stub; i < state.end_stub; ++i) {
    const Stub& stub = stubs_[i];
    if (stub.lag + lag > options_.margin) continue;
    arc_lags_.push_back(stub.lag + lag);
    const Shares gain = stub.shares + shares;
    const double acoustic =
        stub.acoustic_score + acoustic_score + gain.pronunciation_score;
    lattice_.arcs.push_back({stub.source, target, stub.last_token,
                             stub.after_space, acoustic + gain.bias, acoustic,
                             gain.lm_score, gain.hotword_score, 0});
  }
}

// Drops the states of the oldest nodes, as far as all edges from them have been
// followed. `node` is the last that was visited.
void Builder::ForgetPast(int32_t node) {
  while (graph_.nodes[oldest_node_].first_leaving >=
         graph_.nodes[node].first_edge) {
    --oldest_node_;
  }
  const int32_t states = end_state_[oldest_node_ + 1];
  const int32_t stubs = std::partition_point(stubs_.begin(), stubs_.end(),
                                             [=](const Stub& stub) {
                                               return stub.state < states;
                                             }) -
                        stubs_.begin();
  states_.erase(states_.begin(), states_.begin() + states);
  stubs_.erase(stubs_.begin(), stubs_.begin() + stubs);
  if (has_forms_) writers_.erase(writers_.begin(), writers_.begin() + states);
  for (int32_t i = node; i <= oldest_node_ + 1; ++i) end_state_[i] -= states;
  for (Stub& stub : stubs_) stub.state -= states;
  for (State& state : states_) {
    state.first_stub -= stubs;
    state.end_stub -= stubs;
  }
  contexts_.Compact(states_.size(), [this](const auto& keep) {
    for (State& state : states_) keep(state.position.context);
  });
  contexts_.ForgetOthers(scorer_);
}

// Those of the stubs that were dropped. Without a model, that is nearly all.
void Builder::FreeDeadTokens() {
  auto& tokens = lattice_.tokens;
  const int32_t first = first_new_token_, end = tokens.size();
  const auto for_each_last_token = [&](const auto& visit) {
    for (Stub& stub : stubs_) visit(stub.last_token);
    for (size_t i = first_new_arc_; i < lattice_.arcs.size(); ++i) {
      visit(lattice_.arcs[i].last_token);
    }
  };
  // First whether each token is live, and then its new name.
  new_names_.assign(end - first, 0);
  const auto mark = [&](int32_t token, int32_t is_live = 1) {
    if (token >= first) new_names_[token - first] |= is_live;
  };
  for_each_last_token(mark);
  for (int32_t id = end - 1; id >= first; --id) {
    mark(tokens[id].previous, new_names_[id - first]);
  }
  const auto rename = [&](int32_t& token) {
    if (token >= first) token = new_names_[token - first];
  };
  int32_t kept = first;
  for (int32_t id = first; id < end; ++id) {
    rename(tokens[id].previous);
    tokens[kept] = tokens[id];
    kept += std::exchange(new_names_[id - first], kept);
  }
  for_each_last_token(rename);
  tokens.resize(first_new_token_ = kept);
  first_new_arc_ = lattice_.arcs.size();
}

// Removes what is on no path, and gives the other arcs their probabilities.
void Builder::Trim() {
  const LogAdder& log_add = LogAdder::Get();
  std::vector<Lattice::Arc>& arcs = lattice_.arcs;
  std::vector<double> to_end(lattice_.nodes, kImpossible);
  to_end.back() = 0;
  for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc) {
    to_end[arc->source] =
        log_add(to_end[arc->source], arc->score + to_end[arc->target]);
  }
  std::vector<int32_t> renamed(lattice_.nodes);
  std::vector<double> sums(lattice_.nodes);
  lattice_.nodes = 1;
  size_t kept = 0;
  for (Lattice::Arc arc : arcs) {
    const double onward = arc.score + to_end[arc.target];
    const bool is_reached = arc.source == 0 || renamed[arc.source] != 0;
    if (onward == kImpossible || !is_reached) continue;
    arc.probability = std::exp(onward - to_end[arc.source]);
    if (renamed[arc.target] == 0) renamed[arc.target] = lattice_.nodes++;
    arc.source = renamed[arc.source];
    arc.target = renamed[arc.target];
    sums[arc.source] += arc.probability;
    arcs[kept++] = arc;
  }
  arcs.resize(kept);
  // The table's small errors would add up over a long input.
  for (Lattice::Arc& arc : arcs) arc.probability /= sums[arc.source];
}

}  // namespace

Lattice BuildLattice(const TokenGraph& graph, const Scorer& scorer,
                     const Respeller& respeller, const LatticeOptions& options,
                     Pacer& pacer) {
  return Builder(graph, scorer, respeller, options).Build(pacer);
}

}  // namespace tfal::ctc
