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

Speller::Speller(std::shared_ptr<const Labels> labels)
    : labels_(std::move(labels)), next_alike_(labels_->size(), kNone) {
  std::vector<std::string_view> keys;
  for (int label = 0; label < labels_->size(); ++label) {
    keys.push_back(labels_->spelling(label));
  }
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  const std::vector<Trie::Node> ends = trie_.Build(keys);
  for (int label = labels_->size() - 1; label >= 0; --label) {
    const std::string_view key = labels_->spelling(label);
    if (key.empty()) continue;
    const auto found = std::lower_bound(keys.begin(), keys.end(), key);
    next_alike_[label] =
        std::exchange(trie_[ends[found - keys.begin()]].label, label);
  }
}

bool Speller::CanSpell(std::string_view bytes) const {
  std::vector<bool> reached(bytes.size() + 1);
  reached[0] = true;
  for (size_t from = 0; from < bytes.size(); ++from) {
    Trie::Node node = Trie::kRoot;
    for (size_t at = from; reached[from] && at < bytes.size(); ++at) {
      node = trie_.Child(node, bytes[at]);
      if (node == Trie::kRoot) break;
      if (trie_[node].label != kNone) reached[at + 1] = true;
    }
  }
  return reached.back();
}

// Lists the labels that fit at each position which a path can reach.
class SpellingGraph::Matcher {
 public:
  Matcher(const Speller& speller, std::string_view bytes,
          const std::vector<bool>& optional)
      : speller_(speller),
        bytes_(bytes),
        optional_(optional),
        reached_(bytes.size() + 1) {}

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
  using Trie = Speller::Trie;

  int32_t size() const { return bytes_.size(); }

  void Walk(Arc start) {
    pending_.push_back({Trie::kRoot, start});
    while (!pending_.empty()) {
      auto [parent, next] = pending_.back();
      pending_.pop_back();
      const int32_t at = next.state.position;
      if (speller_.labels().has_boundary() &&
          (at == 0 || bytes_[at - 1] == ' ')) {
        Take(parent, ' ', next);
      }
      if (at == size()) continue;
      next.state.position = at + 1;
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

  void Take(Trie::Node parent, char byte, Arc arc) {
    const Trie::Node node = speller_.trie_.Child(parent, byte);
    if (node == Trie::kRoot) return;
    pending_.push_back({node, arc});
    for (arc.state.label = speller_.trie_[node].label;
         arc.state.label != Speller::kNone;
         arc.state.label = speller_.next_alike_[arc.state.label]) {
      arcs_.push_back(arc);
      reached_[arc.state.position] = true;
    }
  }

  const Speller& speller_;
  const std::string_view bytes_;
  const std::vector<bool>& optional_;
  std::vector<bool> reached_;
  std::vector<std::pair<Trie::Node, Arc>> pending_;
  std::vector<Arc> arcs_;
};

SpellingGraph::SpellingGraph(const Speller& speller, const Script& script) {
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

  std::vector<Arc> arcs = Matcher(speller, script.bytes, optional).Run();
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
