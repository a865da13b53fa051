#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/pattern_tables.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

using State = SparseAutomaton::State;
constexpr State kDead = SparseAutomaton::kDead;
constexpr int64_t kMaxPatternArcs = 10'000'000;

// A label is a string of signs. One that is not negative is a class of
// characters. The others are a word break, the place for a joiner, or minus a
// byte of a character.
using Signs = std::vector<int32_t>;
constexpr int32_t kBreak = -1;
constexpr int32_t kJoin = -2;

Signs SignsOf(const Regex& regex, const Labels& labels, int label) {
  const std::string& spelling = labels.spelling(label);
  Signs signs;
  if (!labels.joiner().empty() && !spelling.empty() &&
      !(labels.has_boundary() && spelling[0] == ' ')) {
    signs.push_back(kJoin);
  }
  for (std::string_view rest = spelling; !rest.empty();) {
    const Character character = TakeCharacter(rest);
    if (character.code == ' ' && labels.has_boundary()) {
      signs.push_back(kBreak);
    } else if (RepairUtf8(character.bytes) == character.bytes) {
      signs.push_back(regex.ClassOf(character.code));
    } else {
      for (const uint8_t byte : character.bytes) signs.push_back(-byte);
    }
  }
  return signs;
}

// Where a prefix stands in the pattern. A break is read only once a character
// follows, since the text has no space at either end and never two in a row.
struct Place {
  enum Gap : uint8_t { kAtStart, kNoGap, kSpaceDue };

  State state = 0;
  Gap gap = kAtStart;
  // Of a character that is begun: the bytes that it lacks, and its codes.
  uint8_t missing = 0;
  char32_t lowest = 0;
  bool is_short = false;  // Whether the lowest of them have a shorter form.

  uint64_t Key() const {
    return uint64_t{state} << 32 | lowest << 5 | is_short << 4 | missing << 2 |
           gap;
  }
};

// Walks the regex with every group of labels from every place that they reach.
class Crawler {
 public:
  // `groups` are sorted.
  Crawler(const Regex& regex, const std::vector<Signs>& groups,
          std::string_view joiner)
      : regex_(regex), groups_(groups), joiner_(DecodeUtf8(joiner)) {}

  SparseAutomaton Crawl() {
    Number(Place());
    for (size_t i = 0; i < places_.size(); ++i) {
      const Place place = places_[i];
      all_.AddState(place.missing == 0 &&
                    regex_.automaton().Matches(place.state));
      AddArcs(place);
    }
    return std::move(all_);
  }

 private:
  // Groups that begin alike are neighbours, so they share their first steps,
  // and a step that fails rules out all of them.
  void AddArcs(const Place& start) {
    path_.assign(1, start);
    for (size_t group = 0; group < groups_.size();) {
      const Signs& signs = groups_[group];
      while (path_.size() <= signs.size()) {
        Place next = path_.back();
        if (!Read(signs[path_.size() - 1], next)) break;
        path_.push_back(next);
      }
      const size_t read = path_.size() - 1;
      if (read == signs.size()) {
        all_.AddArc({static_cast<uint32_t>(group++), Number(path_.back())});
      } else {
        do ++group;
        while (group < groups_.size() && Shared(group) > read);
      }
      if (group < groups_.size()) {
        path_.resize(std::min(Shared(group), read) + 1);
      }
    }
    work_ += groups_.size();
    if (static_cast<int64_t>(all_.arc_count()) > kMaxPatternArcs ||
        work_ > 100 * kMaxPatternArcs) {
      throw InvalidArgument(
          Concat("on these labels the pattern needs an automaton past the size "
                 "limit of ",
                 kMaxPatternArcs, " arcs; use smaller counts"));
    }
  }

  // How many signs the group shares with the one before.
  size_t Shared(size_t group) {
    while (shared_.size() <= group) {
      const Signs& a = groups_[shared_.size() - 1];
      const Signs& b = groups_[shared_.size()];
      shared_.push_back(
          std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
          a.begin());
    }
    return shared_[group];
  }

  State Number(const Place& place) {
    const auto [found, added] = numbers_.emplace(place.Key(), places_.size());
    if (added) places_.push_back(place);
    return found->second;
  }

  bool Read(int32_t sign, Place& place) {
    ++work_;
    if (sign == kJoin) return Join(place);
    const bool continues = sign <= -0x80 && sign > -0xc0;
    if (continues != (place.missing > 0)) return false;
    if (continues) return Continue(-sign & 0x3f, place);
    if (sign == kBreak) {
      if (place.gap == Place::kNoGap) place.gap = Place::kSpaceDue;
      return true;
    }
    if (std::exchange(place.gap, Place::kNoGap) == Place::kSpaceDue &&
        !Advance(regex_.ClassOf(' '), place)) {
      return false;
    }
    return sign >= 0 ? Advance(sign, place) : Begin(-sign, place);
  }

  bool Join(Place& place) const {
    if (place.gap != Place::kNoGap || place.missing > 0) return true;
    for (const char32_t code : joiner_) {
      if (!Advance(regex_.ClassOf(code), place)) return false;
    }
    return true;
  }

  bool Advance(uint32_t symbol, Place& place) const {
    place.state = regex_.automaton().Next(place.state, symbol);
    return place.state != kDead;
  }

  bool Begin(uint8_t byte, Place& place) const {
    if (byte < 0xc2 || byte > 0xf4) return false;
    place.missing = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    place.lowest = (byte & 0x3f >> place.missing) << 6 * place.missing;
    place.is_short = place.lowest == 0;
    return Narrow(place);
  }

  bool Continue(char32_t bits, Place& place) const {
    place.lowest |= bits << 6 * --place.missing;
    if (std::exchange(place.is_short, false) &&
        place.lowest < (place.missing == 1 ? 0x800 : 0x10000)) {
      return false;
    }
    return Narrow(place);
  }

  // Reads a begun character as soon as its class is certain. It then goes on as
  // the first of its length, which keeps the places few.
  bool Narrow(Place& place) const {
    if (place.lowest >= kRead) {
      place.lowest = place.missing > 0 ? kRead : 0;
      return true;
    }
    const char32_t lowest = place.lowest;
    const char32_t highest = lowest + (1 << 6 * place.missing) - 1;
    const auto is_code = [](char32_t code) {
      return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    };
    if (!is_code(lowest)) return false;
    if (place.is_short || !is_code(highest) ||
        &regex_.RangeOf(lowest) != &regex_.RangeOf(highest)) {
      return true;
    }
    place.lowest = place.missing > 0 ? kRead : 0;
    return Advance(regex_.ClassOf(lowest), place);
  }

  // Past all that four bytes can encode.
  static constexpr char32_t kRead = 1 << 21;

  const Regex& regex_;
  const std::vector<Signs>& groups_;
  const std::u32string joiner_;
  std::vector<size_t> shared_ = {0};
  std::vector<Place> path_;
  std::vector<Place> places_;
  std::unordered_map<uint64_t, State> numbers_;
  SparseAutomaton all_;
  int64_t work_ = 0;
};

std::vector<bool> WhichReachAMatch(const SparseAutomaton& automaton) {
  std::vector<std::vector<State>> sources(automaton.size());
  std::vector<State> pending;
  for (State state = 0; state < automaton.size(); ++state) {
    for (const auto arc : automaton.ArcsOf(state)) {
      std::vector<State>& list = sources[arc.target];
      if (list.empty() || list.back() != state) list.push_back(state);
    }
    if (automaton.Matches(state)) pending.push_back(state);
  }
  std::vector<bool> reaches(automaton.size());
  while (!pending.empty()) {
    const State state = pending.back();
    pending.pop_back();
    if (reaches[state]) continue;
    reaches[state] = true;
    pending.insert(pending.end(), sources[state].begin(), sources[state].end());
  }
  return reaches;
}

}  // namespace

std::optional<std::string> CharactersOf(const Labels& labels) {
  if (labels.has_bytes()) return std::nullopt;
  std::u32string codes = DecodeUtf8(labels.joiner());
  for (int label = 0; label < labels.size(); ++label) {
    codes += DecodeUtf8(labels.spelling(label));
  }
  // An alphabet is never empty.
  if (codes.empty()) codes.push_back(U' ');
  std::sort(codes.begin(), codes.end());
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return EncodeUtf8(codes);
}

PatternTables::PatternTables(const Regex& regex, const Labels& labels) {
  graph_.symbols.resize(labels.size());
  std::map<Signs, std::vector<int>> members;
  for (int label = 0; label < labels.size(); ++label) {
    if (label == labels.blank()) continue;
    members[SignsOf(regex, labels, label)].push_back(label);
  }
  std::vector<Signs> groups;
  for (const auto& [signs, alike] : members) {
    for (const int label : alike) graph_.symbols[label] = groups.size();
    graph_.AddSymbol(alike);
    groups.push_back(signs);
  }
  KeepLiveStates(Crawler(regex, groups, labels.joiner()).Crawl());

  const std::string lack =
      regex.unspelled().empty()
          ? ""
          : Concat("no label has the pattern's ", regex.unspelled(),
                   labels.has_both_cases()
                       ? ""
                       : " (if only the case differs, begin with (?i))");
  // Then only the empty text is left of what the pattern was meant to match.
  const bool is_void = graph_.size() == 1 && !lack.empty();
  if (graph_.size() == 0 || is_void) {
    throw InvalidArgument(Concat(
        "the labels spell no text that matches the pattern",
        !lack.empty() ? ": " + lack
        : labels.has_boundary()
            ? "; a text has no space at either end, and never two in a row"
            : ""));
  }
  if (!lack.empty()) warning_ = lack + ", so that never comes out";
}

void PatternTables::KeepLiveStates(const SparseAutomaton& all) {
  const std::vector<bool> is_live = WhichReachAMatch(all);
  std::vector<State> names(all.size());
  State count = 0;
  for (State state = 0; state < all.size(); ++state) {
    names[state] = is_live[state] ? count++ : kDead;
  }
  for (State state = 0; state < all.size(); ++state) {
    if (names[state] == kDead) continue;
    graph_.AddState(all.Matches(state));
    for (const auto [group, target] : all.ArcsOf(state)) {
      if (names[target] != kDead) graph_.AddArc({group, names[target]});
    }
  }
}

}  // namespace tfal::ctc
