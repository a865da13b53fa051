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
    const auto add = [&](const std::string& phrase) {
      // Results may have words that no labels spell, as under a lexicon.
      entries.emplace_back(CollapseSpaces(keys.OfText(phrase)), i);
      for (const std::string& spelling : SpellPhrase(keys.cased(), phrase)) {
        entries.emplace_back(CollapseSpaces(keys.OfSpelling(spelling)), i);
        if (keys.labels().joiner().empty()) continue;
        entries.emplace_back(
            CollapseSpaces(keys.OfText(WithJoiner(keys, spelling))), i);
      }
    };
    add(phrases[i].phrase);
    for (const std::string& alike : phrases[i].sounds_like) add(alike);
  }
  for (auto& entry : entries) entry.first += ' ';
  std::sort(entries.begin(), entries.end());
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::vector<std::string_view> distinct;
  std::vector<Phrases> ranges;
  for (const auto& [key, phrase] : entries) {
    if (key == " ") continue;
    if (distinct.empty() || distinct.back() != key) {
      distinct.push_back(key);
      ranges.push_back({static_cast<int32_t>(phrases_.size()), 0});
    }
    phrases_.push_back(phrase);
    ranges.back().end = phrases_.size();
  }
  const std::vector<Trie::Node> ends = trie_.Build(distinct);
  for (size_t i = 0; i < ends.size(); ++i) trie_[ends[i]] = ranges[i];
}

// Carries `matches` over the word, and begins new ones, with `probability`.
void PhraseFinder::Read(const Word& word, double probability,
                        std::vector<Match>& matches,
                        std::vector<Hit>& hits) const {
  bool after_space = true;
  for (const char byte : keys_.OfText(word.text) + ' ') {
    if (std::exchange(after_space, byte == ' ')) {
      if (byte == ' ') continue;
      matches.push_back({Trie::kRoot, word.start, probability});
    }
    size_t kept = 0;
    for (Match match : matches) {
      match.node = trie_.Child(match.node, byte);
      if (match.node == Trie::kRoot) continue;
      matches[kept++] = match;
      for (int32_t i = trie_[match.node].begin; i < trie_[match.node].end;
           ++i) {
        hits.push_back({phrases_[i], match.start, word.end, match.probability});
      }
    }
    matches.resize(kept);
  }
}

std::vector<Hit> PhraseFinder::Find(const Lattice& lattice, double threshold,
                                    const Heartbeat& heartbeat) const {
  CheckThreshold(threshold);
  Pacer pacer(heartbeat, 1 << 12);
  std::vector<double> through(lattice.nodes);
  through[0] = 1;
  std::vector<std::vector<Match>> arriving(lattice.nodes);
  std::vector<Match> matches;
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
    std::vector<Match>& onward = arriving[arc.target];
    for (const Match& match : matches) {
      const auto same =
          std::find_if(onward.begin(), onward.end(), [&](const Match& other) {
            return other.node == match.node && other.start == match.start;
          });
      if (same == onward.end()) {
        onward.push_back(match);
      } else {
        same->probability += match.probability;
      }
    }
  }
  return SumHits(std::move(hits), threshold);
}

}  // namespace tfal::ctc
