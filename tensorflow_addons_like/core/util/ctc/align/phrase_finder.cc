#include "tensorflow_addons_like/core/util/ctc/align/phrase_finder.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

namespace tfal::ctc {
namespace {

// An arc with less than this share of the threshold is not read.
constexpr double kNegligible = 1e-4;

// Less than this share is what is left of a subtraction.
constexpr double kRounding = 1e-9;
constexpr int32_t kNoPhrase = -1;
// Before a bond's key. No phrase's key begins with it, nor is it read there.
constexpr char kBond = ' ';

// The spelling as results show it.
std::string WithJoiner(const HotwordKeys& keys, std::string_view spelling) {
  std::vector<Token> tokens;
  for (const int32_t label : keys.LabelsOf(spelling)) {
    tokens.emplace_back().label = label;
  }
  std::string draft;
  ExtendDraft(keys.labels(), tokens, draft);
  return draft;
}

}  // namespace

PhraseFinder::PhraseFinder(const std::vector<Hotword>& phrases,
                           const HotwordKeys& keys)
    : keys_(keys) {
  std::vector<std::pair<std::string, int32_t>> entries;
  for (size_t i = 0; i < phrases.size(); ++i) {
    // For a bond, `value` is whether it binds.
    const auto add = [&](std::string_view text, bool is_bond, int32_t value) {
      const auto add_key = [&](const std::string& loose) {
        const std::string key = CollapseSpaces(loose) + ' ';
        if (key != " ")
          entries.emplace_back(is_bond ? kBond + key : key, value);
      };
      // Results may have words that no labels spell, as under a lexicon.
      add_key(keys.OfText(text));
      for (const std::string& spelling : SpellPhrase(keys.cased(), text)) {
        add_key(keys.OfSpelling(spelling));
        if (keys.labels().joiner().empty()) continue;
        add_key(keys.OfText(WithJoiner(keys, spelling)));
      }
    };
    add(phrases[i].phrase, false, i);
    for (const std::string& alike : SoundsOf(phrases[i])) add(alike, false, i);
    for (const Bond& bond : BondsOf(phrases[i]))
      add(bond.words, true, bond.binds);
  }
  std::sort(entries.begin(), entries.end());
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::vector<std::string_view> distinct;
  std::vector<Phrases> ranges;
  for (const auto& [key, value] : entries) {
    if (distinct.empty() || distinct.back() != key) {
      distinct.push_back(key);
      ranges.push_back({static_cast<int32_t>(phrases_.size()), 0, {}});
    }
    if (key[0] == kBond) {
      ranges.back().binds = value;
      continue;
    }
    phrases_.push_back(value);
    ranges.back().end = phrases_.size();
  }
  const std::vector<Trie::Node> ends = trie_.Build(distinct);
  for (size_t i = 0; i < ends.size(); ++i) trie_[ends[i]] = ranges[i];
  first_of_bonds_ = trie_.Child(Trie::kRoot, kBond);
}

void PhraseFinder::Cross(const Nodes& bonds, Match& match) {
  for (const Trie::Node bond : bonds) match.crossings.push_back({bond});
}

// Begins a phrase and a bond on all the paths, which have `probability`.
void PhraseFinder::BeginAtEdge(int32_t start, double probability,
                               Matches& matches) const {
  double unbonded = probability;
  for (size_t i = 0, count = matches.size(); i < count; ++i) {
    if (matches[i].start != kNoPhrase) continue;
    unbonded -= matches[i].probability;
    matches.push_back({Trie::kRoot, start, matches[i].probability});
    Cross(matches[i].bonds, matches.back());
  }
  const bool has_bonds = first_of_bonds_ != Trie::kRoot;
  if (unbonded > kRounding * probability) {
    matches.push_back({Trie::kRoot, start, unbonded});
    if (has_bonds) matches.push_back({Trie::kRoot, kNoPhrase, unbonded});
  }
  for (Match& match : matches) {
    if (has_bonds && match.end < 0) match.bonds.push_back(first_of_bonds_);
  }
}

// Returns whether the match is still open.
bool PhraseFinder::Advance(char byte, Match& match) const {
  size_t kept = 0;
  for (const Trie::Node before : match.bonds) {
    const Trie::Node node = trie_.Child(before, byte);
    if (node != Trie::kRoot) match.bonds[kept++] = node;
  }
  match.bonds.resize(std::exchange(kept, 0));
  if (match.start == kNoPhrase) return !match.bonds.empty();
  for (const auto [before, binds] : match.crossings) {
    const Trie::Node node = trie_.Child(before, byte);
    if (node != Trie::kRoot) {
      match.crossings[kept++] = {node, trie_[node].binds.value_or(binds)};
    } else if (binds) {
      return false;
    }
  }
  match.crossings.resize(kept);
  if (match.end >= 0) return true;
  match.node = trie_.Child(match.node, byte);
  return match.node != Trie::kRoot;
}

// Carries `matches` over the word, and begins new ones, with `probability`.
void PhraseFinder::Read(const Word& word, double probability, Matches& matches,
                        std::vector<Hit>& hits) const {
  bool after_space = true;
  Matches whole;
  for (const char byte : keys_.OfText(word.text) + ' ') {
    if (std::exchange(after_space, byte == ' ')) {
      if (byte == ' ') continue;
      BeginAtEdge(word.start, probability, matches);
    }
    size_t kept = 0;
    for (Match& match : matches) {
      if (!Advance(byte, match)) continue;
      if (match.end >= 0 && match.crossings.empty()) {
        Note(match, hits);
        continue;
      }
      if (match.end < 0 && trie_[match.node].end > 0) {
        Match& copy = whole.emplace_back(match);
        copy.end = word.end;
        Cross(std::exchange(copy.bonds, {}), copy);
      }
      std::swap(matches[kept++], match);
    }
    matches.resize(kept);
    for (Match& match : std::exchange(whole, {})) {
      if (match.crossings.empty()) {
        Note(match, hits);
      } else {
        matches.push_back(std::move(match));
      }
    }
  }
}

void PhraseFinder::Note(const Match& match, std::vector<Hit>& hits) const {
  for (int32_t i = trie_[match.node].begin; i < trie_[match.node].end; ++i) {
    hits.push_back({phrases_[i], match.start, match.end, match.probability});
  }
}

std::vector<Hit> PhraseFinder::Find(const Lattice& lattice, double threshold,
                                    const Heartbeat& heartbeat) const {
  CheckThreshold(threshold);
  Pacer pacer(heartbeat, 1 << 12);
  std::vector<double> through(lattice.nodes);
  through[0] = 1;
  std::vector<Matches> arriving(lattice.nodes);
  Matches matches;
  std::vector<Hit> hits;
  for (const Lattice::Arc& arc : lattice.arcs) {
    pacer.Advance(1);
    const double probability = through[arc.source] * arc.probability;
    through[arc.target] += probability;
    if (probability < kNegligible * threshold) continue;
    matches = arriving[arc.source];
    for (Match& match : matches) match.probability *= arc.probability;
    const Lattice::Said said =
        lattice.Read(arc, keys_.labels(), Respeller(keys_, {}));
    for (const Word& word : said.words) Read(word, probability, matches, hits);
    Matches& onward = arriving[arc.target];
    for (const Match& match : matches) {
      const auto same =
          std::find_if(onward.begin(), onward.end(), [&](const Match& other) {
            return other.node == match.node && other.start == match.start &&
                   other.end == match.end && other.bonds == match.bonds &&
                   other.crossings == match.crossings;
          });
      if (same == onward.end()) {
        onward.push_back(match);
      } else {
        same->probability += match.probability;
      }
    }
  }
  for (const Match& match : arriving.back()) {
    const bool is_bound =
        std::any_of(match.crossings.begin(), match.crossings.end(),
                    [](const Crossing& crossing) { return crossing.binds; });
    if (match.end >= 0 && !is_bound) Note(match, hits);
  }
  return SumHits(std::move(hits), threshold);
}

}  // namespace tfal::ctc
