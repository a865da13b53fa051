#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

namespace tfal::ctc {
namespace {

constexpr double kMaxWeight = 1e9;
// It bounds the work for a row of marks.
constexpr size_t kMaxEdges = 16;

// Of equal keys only the last stays.
template <typename Entry>
void SortKeepingLast(std::vector<Entry>& entries) {
  std::reverse(entries.begin(), entries.end());
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.key < b.key; });
  entries.erase(
      std::unique(entries.begin(), entries.end(),
                  [](const auto& a, const auto& b) { return a.key == b.key; }),
      entries.end());
}

void Check(const Hotword& hotword) {
  if (hotword.weight && !(std::abs(*hotword.weight) <= kMaxWeight)) {
    CheckWeight(*hotword.weight, Concat("the weight of the hotword \"",
                                        RepairUtf8(hotword.phrase), "\""));
  }
  if (hotword.as_written && CollapseSpaces(hotword.phrase).empty()) {
    throw InvalidArgument("a hotword's written form is empty");
  }
}

// Where one word breaks at its marks: after "e" and "e-" in "e-mail".
std::vector<size_t> InnerEdges(std::string_view spelling) {
  std::vector<size_t> edges;
  bool after_mark = false;
  for (std::string_view rest = spelling; !rest.empty();) {
    const size_t at = spelling.size() - rest.size();
    const CharacterKind kind = KindOf(TakeCharacter(rest).code);
    if (kind == CharacterKind::kSpace || edges.size() > kMaxEdges) return {};
    const bool is_mark =
        kind == CharacterKind::kPunctuation || kind == CharacterKind::kSymbol;
    if (at > 0 && (is_mark || after_mark)) edges.push_back(at);
    after_mark = is_mark;
  }
  return edges;
}

bool TakeBondSign(std::string_view& text) {
  const bool has_sign = text.substr(0, kBondSign.size()) == kBondSign;
  if (has_sign) text.remove_prefix(kBondSign.size());
  return has_sign;
}

}  // namespace

std::vector<std::string> SoundsOf(const Hotword& hotword) {
  std::vector<std::string> sounds;
  for (std::string_view alike : hotword.sounds_like) {
    if (!TakeBondSign(alike)) sounds.emplace_back(alike);
  }
  return sounds;
}

std::vector<Bond> BondsOf(const Hotword& hotword) {
  std::vector<Bond> bonds;
  for (std::string_view alike : hotword.sounds_like) {
    if (!TakeBondSign(alike)) continue;
    const bool binds = !TakeBondSign(alike);
    bonds.push_back({alike, binds});
  }
  return bonds;
}

void CheckWeight(double weight, std::string_view name) {
  if (!(std::abs(weight) <= kMaxWeight)) {
    throw InvalidArgument(Concat(name, " is ", weight,
                                 ", but must be a finite number within ±1e9"));
  }
}

Hotwords::Hotwords(const std::vector<Hotword>& hotwords,
                   const DefaultWeight& default_weight,
                   std::shared_ptr<const HotwordKeys> keys,
                   std::shared_ptr<const Hotwords> base)
    : keys_(std::move(keys)), base_(std::move(base)) {
  if (static_cast<int64_t>(hotwords.size()) > kMaxHotwords) {
    throw InvalidArgument(Concat("there are ", hotwords.size(),
                                 " hotwords, past the limit of ",
                                 kMaxHotwords));
  }
  std::vector<Entry> entries = Spell(hotwords, default_weight);
  TakeBackFragments(entries);
  std::vector<std::string_view> sorted;
  for (const Entry& entry : entries) sorted.push_back(entry.key);
  const std::vector<Trie::Node> ends = trie_.Build(sorted);
  auto end = ends.begin();
  for (const Entry& entry : entries) {
    const double earned = WeightUnder(entry.key);
    const double weight = entry.weight - earned;
    penalty_ = std::max(penalty_, -entry.weight);
    State state = *end++;
    trie_[state].reward = entry.reward - earned;
    // The leading space is no progress.
    const int steps = static_cast<int>(entry.key.size()) - 1;
    for (int step = steps - 1; step > 0; --step) {
      state = trie_.Parent(state);
      trie_[state].look_ahead =
          std::max<float>(trie_[state].look_ahead,
                          std::min(weight, kMostHotwordAdvance) * step / steps);
    }
  }
  LinkFallbacks(sorted);
  start_ = Next(Trie::kRoot, ' ');
}

// Returns the keys, sorted. It also makes the written forms and the warning.
std::vector<Hotwords::Entry> Hotwords::Spell(
    const std::vector<Hotword>& hotwords, const DefaultWeight& default_weight) {
  // The lone space is where every text starts.
  std::vector<Entry> entries = {{" ", 0, 0, ""}};
  std::vector<WrittenForms::Entry> forms;
  std::string first_unspelled;
  int64_t unspelled = 0;
  bool has_alikes = false;
  for (const Hotwords* set = base(); set != nullptr; set = set->base()) {
    has_alikes |= !set->alikes_.empty();
  }
  for (const Hotword& hotword : hotwords) {
    Check(hotword);
    const auto add = [&](const std::string& phrase) {
      const size_t count = entries.size();
      for (std::string& spelling : SpellPhrase(keys_->cased(), phrase)) {
        std::string key = keys_->OfSpelling(spelling);
        if (key.empty()) continue;
        if (hotword.as_written) forms.push_back({key, hotword.phrase});
        const double weight =
            hotword.weight ? *hotword.weight : default_weight(spelling);
        if (InnerEdges(spelling).empty()) spelling = std::string();
        entries.push_back(
            {std::move(key), weight, weight, std::move(spelling)});
      }
      return entries.size() > count || CollapseSpaces(phrase).empty();
    };
    // A phrase that is given again takes its sound-alikes to the new weight.
    const std::vector<std::string> sounds = SoundsOf(hotword);
    bool spelled = false;
    if (has_alikes |= !hotword.sounds_like.empty()) {
      const std::string folded = CollapseSpaces(keys_->OfText(hotword.phrase));
      std::vector<std::string> alikes;
      if (const auto* known = AlikesOf(folded)) alikes = *known;
      for (const std::string& alike : alikes) add(alike);
      for (const std::string& alike : sounds) {
        if (std::find(alikes.begin(), alikes.end(), alike) == alikes.end())
          alikes.push_back(alike);
      }
      // What sounds alike is the cure for a phrase that cannot be spelled.
      spelled = !alikes.empty();
      if (spelled) alikes_[folded] = std::move(alikes);
    }
    spelled |= add(hotword.phrase);
    const std::string* lost = spelled ? nullptr : &hotword.phrase;
    for (const std::string& alike : sounds) {
      if (!add(alike)) lost = &alike;
    }
    if (lost != nullptr && unspelled++ == 0) first_unspelled = *lost;
    for (const auto& [words, binds] : BondsOf(hotword)) {
      for (const std::string& spelling : SpellPhrase(keys_->cased(), words)) {
        forms.push_back({WrittenForms::kBond + keys_->OfSpelling(spelling),
                         binds ? "" : "apart"});
      }
    }
  }
  if (unspelled > 0) {
    warning_ =
        Concat(keys_->labels().are_words() ? "the lexicon lacks words of "
                                           : "the labels cannot spell ",
               unspelled, " of the ", hotwords.size(), " hotwords, such as \"",
               RepairUtf8(first_unspelled), "\"");
  }
  SortKeepingLast(entries);
  SortKeepingLast(forms);
  if (!forms.empty()) forms_.emplace(forms);
  return entries;
}

const std::vector<std::string>* Hotwords::AlikesOf(
    const std::string& folded) const {
  const auto found = alikes_.find(folded);
  if (found != alikes_.end()) return &found->second;
  return base_ ? base_->AlikesOf(folded) : nullptr;
}

// A mark inside a listed word stays part of it, so "e-mail" takes back what
// "mail" earns on the way.
void Hotwords::TakeBackFragments(std::vector<Entry>& entries) const {
  const auto reward_of = [&](const std::string& key) {
    const auto found = std::partition_point(
        entries.begin(), entries.end(),
        [&key](const Entry& other) { return other.key < key; });
    return found != entries.end() && found->key == key ? found->reward
                                                       : WeightUnder(key);
  };
  std::vector<Entry*> marked;
  for (Entry& entry : entries) {
    if (!entry.spelling.empty()) marked.push_back(&entry);
  }
  // Fragments first, as they may have fragments too.
  std::stable_sort(marked.begin(), marked.end(), [](Entry* a, Entry* b) {
    return a->key.size() < b->key.size();
  });
  for (Entry* entry : marked) {
    const std::string_view spelling = entry->spelling;
    std::vector<size_t> edges = InnerEdges(spelling);
    edges.insert(edges.begin(), 0);
    edges.push_back(spelling.size());
    for (auto begin = edges.begin(); begin != edges.end(); ++begin) {
      for (auto end = begin + 1; end != edges.end(); ++end) {
        if (*end - *begin == spelling.size()) continue;
        const std::string key =
            keys_->OfSpelling(spelling.substr(*begin, *end - *begin));
        if (entry->key.find(key) != key.npos) entry->reward -= reward_of(key);
      }
    }
  }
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

// What the sets under this one pay for the key itself.
double Hotwords::WeightUnder(std::string_view key) const {
  double weight = 0;
  for (const Hotwords* set = base(); set != nullptr; set = set->base()) {
    const Trie& trie = set->trie_;
    State state = Trie::kRoot;
    for (const char byte : key) state = trie.Follow(state, byte);
    if (state == Trie::kNowhere) continue;
    weight += trie[state].reward - trie[trie[state].fallback].reward;
  }
  return weight;
}

std::vector<const WrittenForms*> Hotwords::Forms() const {
  std::vector<const WrittenForms*> forms;
  for (const Hotwords* set = this; set != nullptr; set = set->base()) {
    if (set->forms_) forms.push_back(&*set->forms_);
  }
  return forms;
}

size_t Hotwords::bytes() const {
  return sizeof(*this) + trie_.bytes() + (forms_ ? forms_->bytes() : 0);
}

}  // namespace tfal::ctc
