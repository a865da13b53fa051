#include "tensorflow_addons_like/core/util/ctc/align/spelling_graph.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

constexpr float kNever = std::numeric_limits<float>::infinity();
// In one frame. It keeps the arcs over a row of skips few.
constexpr int kMaxSkips = 3;
// A clear letter that is taken for a blank costs about 10. A misheard word
// seldom has more than two to spare, so a true text keeps its best path.
constexpr float kOmissionCost = 25;
// It is less, or a first "I" would go to any earlier one and leave a hole.
constexpr float kOmissionCostAtEnd = 15;

std::vector<bool> Flags(const std::vector<int32_t>& positions, size_t size) {
  std::vector<bool> flags(size);
  for (const int32_t position : positions) flags.at(position) = true;
  return flags;
}

bool BeginsEarlier(const Script::Skip& a, const Script::Skip& b) {
  return a.from < b.from;
}

std::vector<Script::Skip> SortedSkips(const Script& script) {
  std::vector<Script::Skip> skips = script.skips;
  for (const auto [from, to, cost] : skips) {
    if (from < 0 || to <= from ||
        static_cast<size_t>(to) > script.bytes.size()) {
      throw InvalidArgument("a skip does not lead forwards in the script");
    }
  }
  std::stable_sort(skips.begin(), skips.end(), BeginsEarlier);
  return skips;
}

// For each of `size` values and one more, the first item that has at least it.
template <typename Items, typename Value>
std::vector<int32_t> FirstWithEach(const Items& items, size_t size, Value of) {
  std::vector<int32_t> first(size + 1);
  for (const auto& item : items) ++first[of(item) + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  return first;
}

}  // namespace

// Lists the labels that fit at each position which a path can reach.
class SpellingGraph::Matcher {
 public:
  Matcher(const Keys& keys, const Script& script, const ScriptLayout& layout,
          bool may_omit)
      : may_omit_(may_omit),
        keys_(keys),
        layout_(layout),
        bytes_(script.bytes),
        optional_(Flags(script.optional, bytes_.size())),
        breaks_(Flags(script.breaks, bytes_.size() + 1)),
        gaps_(Flags(script.gaps, bytes_.size() + 1)),
        skips_(SortedSkips(script)),
        first_skip_(FirstWithEach(skips_, bytes_.size() + 1,
                                  [](const auto& skip) { return skip.from; })),
        reached_(bytes_.size() + 1) {
    // A path that leaves a byte out waits before it.
    for (int32_t at = size(); at-- > 0;) {
      if (optional_[at] && gaps_[at + 1]) gaps_[at] = true;
    }
  }

  // Each reached position also gets arcs for its fillers.
  std::vector<Arc> Run() {
    reached_[0] = true;
    for (int32_t from = 0; from <= size(); ++from) {
      if (!reached_[from]) continue;
      const Arc wait = {from, {FillerAt(from), from, 0, 0}};
      arcs_.push_back(wait);
      if (may_omit_ && !gaps_[from] && IsBetweenWords(from)) {
        const bool at_end = from == 0 || from + optional_[size() - 1] >= size();
        arcs_.push_back({from,
                         {kOmission, from, 0, 0,
                          at_end ? kOmissionCostAtEnd : kOmissionCost}});
      }
      Walk(wait);
    }
    return std::move(arcs_);
  }

  std::vector<float> CostsToEnd() const {
    std::vector<float> costs(size() + 1, kNever);
    costs.back() = 0;
    for (int32_t at = size(); at-- > 0;) {
      if (optional_[at]) costs[at] = costs[layout_.After(at + 1)];
      for (int32_t i = first_skip_[at]; i < first_skip_[at + 1]; ++i) {
        costs[at] = std::min(
            costs[at], skips_[i].cost + costs[layout_.After(skips_[i].to)]);
      }
    }
    return costs;
  }

 private:
  using Trie = Keys::Trie;

  int32_t size() const { return bytes_.size(); }

  int32_t FillerAt(int32_t at) const {
    if (gaps_[at]) return kGap;
    const bool is_edge =
        IsBetweenWords(at) || bytes_[at] == ' ' || bytes_[at - 1] == ' ';
    return is_edge ? kBlank : kHold;
  }

  // A separator is a label of its own, and the place is after it.
  bool IsBetweenWords(int32_t at) const {
    return at == 0 || at == size() || breaks_[at] ||
           (bytes_[at] == ' ' &&
            (optional_[at] || keys_.labels().has_pieces()));
  }

  void Walk(Arc start) {
    pending_.push_back({Trie::kRoot, start});
    while (!pending_.empty()) {
      auto [parent, next] = pending_.back();
      pending_.pop_back();
      const int32_t at = next.state.position;
      if (keys_.labels().has_boundary() &&
          (at == 0 || bytes_[at - 1] == ' ' || breaks_[at])) {
        Take(parent, ' ', next);
      }
      if (at == size()) continue;
      if (next.skips < kMaxSkips) Skip(parent, next);
      if (bytes_[at] == Script::kOpen) {
        Fork(parent, next);
        continue;
      }
      next.state.position = layout_.After(at + 1);
      const bool is_space = bytes_[at] == ' ';
      // The space after skipped first words would lead the text.
      const bool is_optional =
          optional_[at] || (is_space && next.from == 0 && next.skips > 0);
      // No label reaches across a space that it does not spell.
      if (is_optional && (!is_space || parent == Trie::kRoot)) {
        pending_.push_back({parent, next});
      }
      if (!is_space) {
        if (next.state.letters_end == 0) next.state.letters_begin = at;
        next.state.letters_end = at + 1;
      }
      Take(parent, bytes_[at], next);
    }
  }

  void Skip(Trie::Node parent, const Arc& before) {
    const int32_t at = before.state.position;
    for (int32_t i = first_skip_[at]; i < first_skip_[at + 1]; ++i) {
      const int32_t to = layout_.After(skips_[i].to);
      // No label has letters on both sides of a skip.
      const bool has_letters = before.state.letters_end != 0;
      if (has_letters && (to == size() || bytes_[to] != ' ')) continue;
      Arc arc = before;
      arc.state.position = to;
      arc.state.cost += skips_[i].cost;
      ++arc.skips;
      pending_.push_back({parent, arc});
      if (parent != Trie::kRoot) continue;
      arc.state.label = FillerAt(to);
      arcs_.push_back(arc);
      reached_[to] = true;
    }
  }

  void Fork(Trie::Node parent, Arc arc) {
    for (int32_t at = arc.state.position; bytes_[at] != Script::kClose;
         at = layout_.NextMark(at)) {
      arc.state.position = layout_.After(at + 1);
      pending_.push_back({parent, arc});
    }
  }

  void Take(Trie::Node parent, char byte, Arc arc) {
    const Trie::Node node = keys_.trie().Child(parent, byte);
    if (node == Trie::kRoot) return;
    pending_.push_back({node, arc});
    for (arc.state.label = keys_.trie()[node].label;
         arc.state.label != Keys::kNoLabel;
         arc.state.label = keys_.NextAlike(arc.state.label)) {
      arcs_.push_back(arc);
      reached_[arc.state.position] = true;
    }
  }

  const bool may_omit_;
  const Keys& keys_;
  const ScriptLayout& layout_;
  const std::string_view bytes_;
  const std::vector<bool> optional_, breaks_;
  std::vector<bool> gaps_;
  const std::vector<Script::Skip> skips_;
  const std::vector<int32_t> first_skip_;  // By position.
  std::vector<bool> reached_;
  std::vector<std::pair<Trie::Node, Arc>> pending_;
  std::vector<Arc> arcs_;
};

SpellingGraph::SpellingGraph(const Keys& keys, const Script& script,
                             const ScriptLayout& layout, bool may_omit)
    : layout_(layout) {
  Matcher matcher(keys, script, layout, may_omit);
  std::vector<Arc> arcs = matcher.Run();
  costs_to_end_ = matcher.CostsToEnd();
  std::stable_sort(arcs.begin(), arcs.end(), [](const Arc& a, const Arc& b) {
    return a.state.position < b.state.position;
  });
  states_.reserve(arcs.size());
  for (const Arc& arc : arcs) {
    states_.push_back(arc.state);
    longest_step_ = std::max(longest_step_, layout.Depth(arc.state.position) -
                                                layout.Depth(arc.from));
  }
  first_at_depth_ = FirstWithEach(
      states_, last_depth() + 1,
      [&](const State& state) { return layout.Depth(state.position); });
  const int32_t count = states_.size();
  while (first_final_state_ < count &&
         CostToEnd(first_final_state_) == kNever) {
    ++first_final_state_;
  }
  if (first_final_state_ == count) {
    throw InvalidArgument(Concat(
        "the labels cannot spell the text from \"",
        RepairUtf8(script.bytes.substr(states_.back().position, 30)), "\""));
  }
  Connect(arcs);
  CountFewestFrames();
}

// Equal labels need the filler between them, so neither is the other's source.
void SpellingGraph::Connect(const std::vector<Arc>& arcs) {
  const std::vector<int32_t> first_at =
      FirstWithEach(states_, costs_to_end_.size(),
                    [](const State& state) { return state.position; });
  source_offsets_.push_back(0);
  for (int32_t state = 0; state < static_cast<int32_t>(arcs.size()); ++state) {
    const int32_t from = arcs[state].from, label = states_[state].label;
    const bool is_skip = label < 0 && from != states_[state].position;
    for (int32_t source = first_at[from]; source < first_at[from + 1];
         ++source) {
      if (states_[source].label != label || is_skip) {
        sources_.push_back(source);
      }
    }
    source_offsets_.push_back(sources_.size());
  }
}

// The later sources of a state are doubled spaces, which shorten no path.
void SpellingGraph::CountFewestFrames() {
  std::vector<int64_t> frames(states_.size(),
                              std::numeric_limits<int32_t>::max());
  frames[0] = 0;
  for (size_t state = 1; state < states_.size(); ++state) {
    for (int64_t i = source_offsets_[state]; i < source_offsets_[state + 1];
         ++i) {
      frames[state] = std::min(frames[state], frames[sources_[i]] + 1);
    }
  }
  fewest_frames_ = std::numeric_limits<int32_t>::max();
  for (size_t state = first_final_state_; state < states_.size(); ++state) {
    if (CostToEnd(state) == kNever) continue;
    fewest_frames_ = std::min(fewest_frames_, frames[state]);
  }
}

}  // namespace tfal::ctc
