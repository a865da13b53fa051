#include "tensorflow_addons_like/core/util/ctc/align/spelling_graph.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

constexpr size_t kMaxScriptBytes = 1 << 24;

std::vector<bool> Flags(const std::vector<int32_t>& positions, size_t size) {
  std::vector<bool> flags(size);
  for (const int32_t position : positions) flags.at(position) = true;
  return flags;
}

}  // namespace

// Lists the labels that fit at each position which a path can reach.
class SpellingGraph::Matcher {
 public:
  Matcher(const Keys& keys, const Script& script,
          const std::vector<bool>& optional)
      : keys_(keys),
        script_(script),
        bytes_(script.bytes),
        optional_(optional),
        breaks_(Flags(script.breaks, bytes_.size() + 1)),
        reached_(bytes_.size() + 1) {}

  // Each reached position also gets an arc for its filler.
  std::vector<Arc> Run() && {
    reached_[0] = true;
    for (int32_t from = 0; from <= size(); ++from) {
      if (!reached_[from]) continue;
      arcs_.push_back({from, {kBlank, from, 0, 0}});
      Walk(arcs_.back());
    }
    return std::move(arcs_);
  }

 private:
  using Trie = Keys::Trie;

  int32_t size() const { return bytes_.size(); }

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
      if (bytes_[at] == Script::kOpen) {
        Fork(parent, next);
        continue;
      }
      next.state.position = script_.After(at + 1);
      // No label reaches across a space that it does not spell.
      if (optional_[at] && (bytes_[at] != ' ' || parent == Trie::kRoot)) {
        pending_.push_back({parent, next});
      }
      if (bytes_[at] != ' ') {
        if (next.state.letters_end == 0) next.state.letters_begin = at;
        next.state.letters_end = at + 1;
      }
      Take(parent, bytes_[at], next);
    }
  }

  void Fork(Trie::Node parent, Arc arc) {
    for (int32_t at = arc.state.position;
         at < size() && bytes_[at] != Script::kClose; ++at) {
      if (bytes_[at] != Script::kOpen && bytes_[at] != Script::kOr) continue;
      arc.state.position = at + 1;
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

  const Keys& keys_;
  const Script& script_;
  const std::string_view bytes_;
  const std::vector<bool>& optional_;
  const std::vector<bool> breaks_;
  std::vector<bool> reached_;
  std::vector<std::pair<Trie::Node, Arc>> pending_;
  std::vector<Arc> arcs_;
};

SpellingGraph::SpellingGraph(const Keys& keys, const Script& script) {
  const size_t size = script.bytes.size();
  if (size > kMaxScriptBytes) {
    throw InvalidArgument(Concat("the text has ", size,
                                 " bytes, past the limit of ", kMaxScriptBytes,
                                 " for one alignment"));
  }
  const std::vector<bool> optional = Flags(script.optional, size);
  std::vector<bool> gaps = Flags(script.gaps, size + 1);
  // A path that leaves a byte out waits before it.
  for (size_t at = size; at-- > 0;) {
    if (optional[at] && gaps[at + 1]) gaps[at] = true;
  }

  std::vector<Arc> arcs = Matcher(keys, script, optional).Run();
  std::stable_sort(arcs.begin(), arcs.end(), [](const Arc& a, const Arc& b) {
    return a.state.position < b.state.position;
  });
  first_state_.assign(size + 2, 0);
  states_.reserve(arcs.size());
  for (auto [from, state] : arcs) {
    if (state.label == kBlank && gaps[from]) state.label = kGap;
    states_.push_back(state);
    ++first_state_[state.position + 1];
    longest_step_ = std::max(longest_step_, state.position - from);
  }
  std::partial_sum(first_state_.begin(), first_state_.end(),
                   first_state_.begin());
  size_t end = size;
  while (end > 0 && optional[end - 1]) --end;
  first_final_state_ = first_state_[end];
  if (first_final_state_ == first_state_.back()) {
    throw InvalidArgument(Concat(
        "the labels cannot spell the text from \"",
        RepairUtf8(script.bytes.substr(states_.back().position, 30)), "\""));
  }
  Connect(arcs);
  CountFewestFrames();
}

// Equal labels need the filler between them, so neither is the other's source.
void SpellingGraph::Connect(const std::vector<Arc>& arcs) {
  source_offsets_.push_back(0);
  for (size_t state = 0; state < arcs.size(); ++state) {
    const int32_t from = arcs[state].from;
    for (int32_t source = first_state_[from]; source < first_state_[from + 1];
         ++source) {
      if (states_[source].label != states_[state].label) {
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
  fewest_frames_ =
      *std::min_element(frames.begin() + first_final_state_, frames.end());
}

}  // namespace tfal::ctc
