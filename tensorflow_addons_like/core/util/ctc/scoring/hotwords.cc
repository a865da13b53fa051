#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::ctc {
namespace {

// A larger advance would push the hypotheses that do not match out of the beam
// before the phrase has a chance to fail.
constexpr double kMaxLookAhead = 8;
constexpr double kMaxWeight = 1e9;

bool StartsUnspaced(std::string_view text) {
  return IsUnspaced(TakeCharacter(text).code);
}

bool EndsUnspaced(std::string_view text) {
  char32_t last = 0;
  while (!text.empty()) last = TakeCharacter(text).code;
  return IsUnspaced(last);
}

// Of equal keys only the last stays.
void SortKeepingLast(std::vector<std::pair<std::string, double>>& pairs) {
  std::reverse(pairs.begin(), pairs.end());
  std::stable_sort(
      pairs.begin(), pairs.end(),
      [](const auto& a, const auto& b) { return a.first < b.first; });
  pairs.erase(std::unique(pairs.begin(), pairs.end(),
                          [](const auto& a, const auto& b) {
                            return a.first == b.first;
                          }),
              pairs.end());
}

}  // namespace

void CheckWeight(double weight, std::string_view name) {
  if (!(std::abs(weight) <= kMaxWeight)) {
    throw InvalidArgument(Concat(name, " is ", weight,
                                 ", but must be a finite number within ±1e9"));
  }
}

HotwordKeys::HotwordKeys(const Labels& labels) : labels_(labels) {
  for (int label = 0; label < labels.size(); ++label) {
    const std::string folded = labels.case_map().Fold(labels.spelling(label));
    keys_.push_back(SetApartUnspaced(folded));
    if (!labels.has_boundary() && !folded.empty()) {
      keys_.back().push_back(' ');
      whole_labels_.push_back(folded);
      longest_label_ = std::max(longest_label_, folded.size());
    }
  }
  std::sort(whole_labels_.begin(), whole_labels_.end());
}

// A byte piece cannot know its character, so such labels set none apart.
std::string HotwordKeys::SetApartUnspaced(std::string_view folded) const {
  std::string key;
  while (!folded.empty()) {
    const Character character = TakeCharacter(folded);
    const char* const side =
        IsUnspaced(character.code) && !labels_.has_bytes() ? " " : "";
    key.append(side).append(character.bytes).append(side);
  }
  return key;
}

// Puts a space after each label, taking the longest that lets the rest be
// spelled.
std::string HotwordKeys::SplitIntoLabels(std::string_view folded) const {
  std::vector<size_t> sizes(folded.size() + 1, 0);  // 0: it cannot be spelled.
  sizes.back() = 1;
  for (size_t at = folded.size(); at-- > 0;) {
    if (folded[at] == ' ' && sizes[at + 1] != 0) sizes[at] = 1;
    for (size_t size = std::min(longest_label_, folded.size() - at);
         size > 0 && sizes[at] == 0; --size) {
      if (sizes[at + size] != 0 &&
          std::binary_search(whole_labels_.begin(), whole_labels_.end(),
                             folded.substr(at, size))) {
        sizes[at] = size;
      }
    }
  }
  std::string split;
  for (size_t at = 0; at < folded.size() && sizes[0] != 0; at += sizes[at]) {
    split.append(folded.substr(at, sizes[at])).push_back(' ');
  }
  return split;
}

std::string HotwordKeys::OfPhrase(std::string_view phrase) const {
  std::string key = labels_.case_map().Fold(CollapseSpaces(phrase));
  if (!labels_.HasCharactersOf(key)) return "";
  if (!labels_.has_boundary()) key = SplitIntoLabels(key);
  key = CollapseSpaces(SetApartUnspaced(key));
  if (key.empty()) return "";
  return Concat(labels_.has_bytes() && StartsUnspaced(key) ? "" : " ", key,
                labels_.has_bytes() && EndsUnspaced(key) ? "" : " ");
}

Hotwords::Hotwords(const std::vector<Hotword>& hotwords, double default_weight,
                   const HotwordKeys& keys, const Hotwords* base) {
  if (static_cast<int64_t>(hotwords.size()) > kMaxHotwords) {
    throw InvalidArgument(Concat("there are ", hotwords.size(),
                                 " hotwords, past the limit of ",
                                 kMaxHotwords));
  }
  // The lone space is where every text starts.
  std::vector<std::pair<std::string, double>> weights = {{" ", 0}};
  const Hotword* first_unspelled = nullptr;
  int64_t unspelled = 0;
  for (const Hotword& hotword : hotwords) {
    const double weight = hotword.weight.value_or(default_weight);
    if (!(std::abs(weight) <= kMaxWeight)) {
      CheckWeight(weight, Concat("the weight of the hotword \"",
                                 RepairUtf8(hotword.phrase), "\""));
    }
    std::string key = keys.OfPhrase(hotword.phrase);
    if (!key.empty()) {
      const double earned = base != nullptr ? base->WeightOf(key) : 0;
      weights.emplace_back(std::move(key), weight - earned);
    } else if (!CollapseSpaces(hotword.phrase).empty() && unspelled++ == 0) {
      first_unspelled = &hotword;
    }
  }
  if (unspelled > 0) {
    warning_ = Concat("the labels cannot spell ", unspelled, " of the ",
                      hotwords.size(), " hotwords, such as \"",
                      RepairUtf8(first_unspelled->phrase), "\"");
  }

  SortKeepingLast(weights);
  std::vector<std::string_view> sorted;
  for (const auto& [key, weight] : weights) sorted.push_back(key);
  const std::vector<Trie::Node> ends = trie_.Build(sorted);
  auto end = ends.begin();
  for (const auto& [key, weight] : weights) {
    State state = *end++;
    trie_[state].reward = weight;
    // A leading space is no progress.
    const int steps = static_cast<int>(key.size()) - (key[0] == ' ');
    for (int step = steps - 1; step > 0; --step) {
      state = trie_.Parent(state);
      trie_[state].look_ahead =
          std::max<float>(trie_[state].look_ahead,
                          std::min(weight, kMaxLookAhead) * step / steps);
    }
  }
  LinkFallbacks(sorted);
  start_ = Next(Trie::kRoot, ' ');
}

// Goes down all keys in step, since a fallback is always less deep.
void Hotwords::LinkFallbacks(const std::vector<std::string_view>& keys) {
  std::vector<std::pair<std::string_view, State>> walks;
  for (const std::string_view key : keys) walks.emplace_back(key, Trie::kRoot);
  while (!walks.empty()) {
    State previous = Trie::kRoot;
    size_t unfinished = 0;
    for (const auto& [rest, parent] : walks) {
      const State state = trie_.Child(parent, rest[0]);
      // Sorted keys that share a node are neighbours.
      if (state != std::exchange(previous, state)) {
        Match& match = trie_[state];
        match.after_space = rest[0] == ' ';
        if (parent != Trie::kRoot) {
          match.fallback = Next(trie_[parent].fallback, rest[0]);
        }
        const Match& suffix = trie_[match.fallback];
        match.reward += suffix.reward;
        match.look_ahead = std::max(match.look_ahead, suffix.look_ahead);
      }
      if (rest.size() > 1) walks[unfinished++] = {rest.substr(1), state};
    }
    walks.resize(unfinished);
  }
}

double Hotwords::WeightOf(std::string_view key) const {
  State state = Trie::kRoot;
  for (const char byte : key) {
    state = trie_.Child(state, byte);
    if (state == Trie::kRoot) return 0;
  }
  return trie_[state].reward - trie_[trie_[state].fallback].reward;
}

}  // namespace tfal::ctc
