#include "tensorflow_addons_like/core/util/ctc/search/lattice.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/log_add.h"

namespace tfal::ctc {
namespace {

// What the arc that is being spelled holds so far.
enum class Tail : uint8_t { kNothing, kOpenWord, kWholeWord, kWordAndSpace };

// Whether `text`, which is not empty, starts with a word of one character.
bool StartsUnspaced(std::string_view text) {
  const uint8_t lead = text[0];
  // A byte piece may stop after such a byte, which begins U+4000 to U+9FFF.
  return lead >= 0x80 && ((lead >= 0xe4 && lead <= 0xe9) ||
                          IsUnspaced(TakeCharacter(text).code));
}

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

bool BeginsArc(const Labels& labels, Tail tail, std::string_view spelling) {
  if (tail == Tail::kNothing || spelling.empty()) return false;
  if (!labels.has_boundary()) return !IsContinuation(spelling[0]);
  if (spelling[0] == ' ') return spelling.size() > 1;
  return tail != Tail::kOpenWord || StartsUnspaced(spelling);
}

Tail TailAfter(const Labels& labels, Tail tail, std::string_view spelling) {
  if (spelling.empty()) return tail;
  if (!labels.has_boundary()) return Tail::kWholeWord;
  if (spelling.back() == ' ') {
    return tail == Tail::kNothing && spelling.size() == 1 ? tail
                                                          : Tail::kWordAndSpace;
  }
  size_t last = spelling.size() - 1;
  while (last > 0 && IsContinuation(spelling[last])) --last;
  spelling.remove_prefix(last);
  return spelling.size() > 1 && !EndsMidCharacter(spelling) &&
                 StartsUnspaced(spelling)
             ? Tail::kWholeWord
             : Tail::kOpenWord;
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

// From tokens to words, through any lexicon and written forms.
class Writer {
 public:
  Writer(const LexiconTables* lexicon, Respeller respeller)
      : respeller_(std::move(respeller)) {
    if (lexicon != nullptr) reader_.emplace(*lexicon);
  }

  bool is_holding() const { return respeller_.is_holding(); }
  // Returns the label that it wrote, or -1.
  int32_t Add(const Token& token, WordSplitter& out, std::vector<Word>& words) {
    const std::optional<Token> read = reader_ ? reader_->Add(token) : token;
    if (read) respeller_.Add(*read, out, words);
    return read ? read->label : -1;
  }
  void Finish(WordSplitter& out, std::vector<Word>& words) {
    respeller_.Flush(out, words);
    out.EndWord(words);
  }

 private:
  std::optional<WordReader> reader_;
  Respeller respeller_;
};

class Builder {
 public:
  Builder(const TokenGraph& graph, const Scorer& scorer,
          const Respeller& respeller, const LatticeOptions& options)
      : graph_(graph),
        scorer_(scorer),
        labels_(scorer.labels()),
        options_(options),
        end_state_(graph.nodes.size() + 1) {
    if (respeller.has_forms())
      writers_.emplace_back(options.lexicon, respeller);
  }

  Lattice Build(Pacer& pacer);

 private:
  // A node of the token graph, reached with one future.
  struct State {
    ContextId context;
    Tail tail;
    bool after_separator;
    bool has_shares;
    float lag;
    int32_t first_stub;
    int32_t end_stub;
    int32_t node;  // In the lattice, once an arc begins here; until then -1.
    Shares shares;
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
  void KeepBestStubs(int32_t first_stub);
  void FinishArcs(const State& state, int32_t target, const Shares& shares,
                  double acoustic_score, float lag);
  void Trim();

  const TokenGraph& graph_;
  const Scorer& scorer_;
  const Labels& labels_;
  const LatticeOptions options_;
  ContextArena contexts_;
  std::vector<State> states_;
  std::vector<Writer> writers_;  // By state, if there are written forms.
  // A node's states are from end_state_[node + 1] up to end_state_[node].
  std::vector<int32_t> end_state_;
  std::vector<Stub> stubs_;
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
  if (!std::exchange(state.has_shares, true)) {
    state.shares = SharesOf(state.context);
  }
  return state.shares;
}

Lattice Builder::Build(Pacer& pacer) {
  if (graph_.edges.empty()) return {};
  lattice_.lexicon = options_.lexicon;
  states_.reserve(graph_.nodes.size() + 16);
  stubs_.reserve(2 * graph_.edges.size());
  lattice_.tokens.reserve(2 * graph_.edges.size());
  states_.push_back(
      {contexts_.Reset(scorer_), Tail::kNothing, true, false, 0, 0, 1, -1, {}});
  stubs_.push_back({0, 0, -1, 0, false, 0, {}});
  // The last node is the start, from which a rival may also join.
  end_state_[graph_.nodes.size() - 1] = 1;
  for (int32_t node = graph_.nodes.size() - 2; node > 0; --node) {
    const size_t stubs = stubs_.size();
    VisitNode(node);
    pacer.Advance(4 + stubs_.size() - stubs);
  }
  const int32_t end = lattice_.nodes++;
  for (int32_t i = 0; i < graph_.nodes[0].end_edge; ++i) {
    const TokenGraph::Edge& edge = graph_.edges[i];
    for (int32_t from = end_state_[edge.source + 1];
         from < end_state_[edge.source]; ++from) {
      const TextScores scores = scorer_.End(contexts_[states_[from].context]);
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
  KeepBestStubs(first_stub);
}

void Builder::Follow(const TokenGraph::Edge& edge, int32_t from, int32_t node) {
  const double room =
      options_.margin - graph_.nodes[node].lag_to_end - edge.lag;
  if (states_[from].lag > room) return;
  State next = {states_[from].context,
                states_[from].tail,
                states_[from].after_separator,
                false,
                states_[from].lag + edge.lag,
                0,
                0,
                -1,
                {}};
  const bool has_token = edge.move != Entry::kNoMove;
  bool begins_arc = false;
  bool after_space = false;
  std::optional<Writer> writer;
  if (!writers_.empty()) writer = writers_[from];
  if (has_token) {
    const std::string& spelling = labels_.spelling(edge.token.label);
    const bool is_separator = edge.token.label == labels_.separator();
    // To the search, a doubled separator is a repeat.
    if (!(is_separator && next.after_separator)) {
      const ContextId parent = next.context;
      next.context = contexts_.Extend(scorer_, edge.move, &parent, 1);
      if (contexts_[next.context].bias == kImpossible) return;
    }
    after_space = next.tail == Tail::kWordAndSpace ||
                  (labels_.has_boundary() && spelling[0] == ' ');
    next.after_separator = is_separator;
    if (options_.lexicon == nullptr) {
      begins_arc = BeginsArc(labels_, next.tail, spelling);
      next.tail = TailAfter(labels_, next.tail, spelling);
    } else if (!is_separator) {
      begins_arc = next.tail == Tail::kWholeWord;
      next.tail = edge.token.way > 0 ? Tail::kWholeWord : Tail::kOpenWord;
    }
    if (writer) {
      begins_arc &= !writer->is_holding();
      WordSplitter unused(options_.lexicon ? *options_.lexicon->word_labels()
                                           : labels_);
      std::vector<Word> words;
      writer->Add(edge.token, unused, words);
    }
  }

  const int32_t first_state = end_state_[node + 1];
  const int32_t end_state = states_.size();
  const uint64_t future = contexts_[next.context].future;
  int32_t to = first_state;
  while (to < end_state &&
         (contexts_[states_[to].context].future != future ||
          states_[to].tail != next.tail ||
          (writer && writers_[to].is_holding() != writer->is_holding()))) {
    ++to;
  }
  Shares shift;
  if (to < end_state) {
    shift = SharesOf(has_token ? next : states_[from]) - SharesOf(states_[to]);
    states_[to].lag = std::min(states_[to].lag, next.lag);
  } else if (size_t(end_state - first_state) < options_.width ||
             next.lag == 0) {
    states_.push_back(next);
    if (writer) writers_.push_back(std::move(*writer));
  } else {
    return;
  }

  const auto add = [&](Stub stub) {
    if (has_token) {
      lattice_.tokens.push_back({edge.token, stub.last_token});
      stub.last_token = lattice_.tokens.size() - 1;
    }
    stub.state = to;
    stub.lag += edge.lag;
    stub.acoustic_score += edge.acoustic_score;
    stub.shares = stub.shares + shift;
    stubs_.push_back(stub);
  };
  State& state = states_[from];
  if (begins_arc) {
    if (state.node < 0) {
      state.node = lattice_.nodes++;
      FinishArcs(state, state.node, SharesOf(state), 0, 0);
    }
    add({to, state.node, -1, state.lag, after_space, 0,
         Shares() - state.shares});
    return;
  }
  for (int32_t i = state.first_stub; i < state.end_stub; ++i) {
    if (stubs_[i].lag <= room) add(stubs_[i]);
  }
}

// Doubts within a word multiply, so without a limit one long word could have
// any number of spellings.
void Builder::KeepBestStubs(int32_t first_stub) {
  const int32_t end_stub = stubs_.size();
  if (end_stub - first_stub > 1) {
    std::sort(stubs_.begin() + first_stub, stubs_.end(),
              [](const Stub& a, const Stub& b) {
                return std::tie(a.state, a.lag, a.last_token) <
                       std::tie(b.state, b.lag, b.last_token);
              });
  }
  int32_t kept = first_stub;
  for (int32_t i = first_stub; i < end_stub; ++i) {
    State& state = states_[stubs_[i].state];
    if (state.end_stub == 0) state.first_stub = kept;
    if (size_t(kept - state.first_stub) == options_.width) continue;
    stubs_[kept++] = stubs_[i];
    state.end_stub = kept;
  }
  stubs_.resize(kept);
}

void Builder::FinishArcs(const State& state, int32_t target,
                         const Shares& shares, double acoustic_score,
                         float lag) {
  for (int32_t i = state.first_stub; i < state.end_stub; ++i) {
    const Stub& stub = stubs_[i];
    if (stub.lag + lag > options_.margin) continue;
    const Shares gain = stub.shares + shares;
    const double acoustic =
        stub.acoustic_score + acoustic_score + gain.pronunciation_score;
    lattice_.arcs.push_back({stub.source, target, stub.last_token,
                             stub.after_space, acoustic + gain.bias, acoustic,
                             gain.lm_score, gain.hotword_score, 0});
  }
}

// Removes what leads nowhere, and gives the other arcs their probabilities.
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
    if (onward == kImpossible) continue;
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

Lattice::Said Lattice::Read(const Arc& arc, const Labels& labels,
                            Respeller respeller) const {
  Said said;
  for (int32_t i = arc.last_token; i >= 0; i = tokens[i].previous) {
    said.tokens.push_back(tokens[i].token);
  }
  std::reverse(said.tokens.begin(), said.tokens.end());
  WordSplitter splitter(labels);
  Writer writer(lexicon, std::move(respeller));
  int32_t first = -1;
  for (const Token& token : said.tokens) {
    const int32_t label = writer.Add(token, splitter, said.words);
    if (first < 0) first = label;
  }
  writer.Finish(splitter, said.words);
  said.after_space = lexicon == nullptr
                         ? arc.after_space
                         : first >= 0 && labels.spelling(first)[0] == ' ';
  said.text = FinishDraft(labels, splitter.draft());
  return said;
}

Lattice BuildLattice(const TokenGraph& graph, const Scorer& scorer,
                     const Respeller& respeller, const LatticeOptions& options,
                     Pacer& pacer) {
  return Builder(graph, scorer, respeller, options).Build(pacer);
}

}  // namespace tfal::ctc
