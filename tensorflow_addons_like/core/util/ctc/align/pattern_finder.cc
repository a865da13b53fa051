#include "tensorflow_addons_like/core/util/ctc/align/pattern_finder.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

// These three bound the work and the memory for an arc, whatever the pattern.
constexpr size_t kLongestMatch = 256;  // In characters.
constexpr size_t kMostScans = 32;      // At a node.
constexpr double kNegligible = 2e-4;   // A less likely scan is given up.

// A character of a path's text. One between words has no frames.
struct Sign {
  char32_t code;
  int32_t start = std::numeric_limits<int32_t>::max();
  int32_t end = 0;
  bool is_edge = true;  // Whether a match may end with it, or begin after it.
  bool is_word_edge = true;  // The same for a pattern that has \b there.
};

// How far the search has come on some of the paths to a node: those that agree
// in all the text that may yet belong to a match.
struct Scan {
  std::vector<Sign> open;
  SparseAutomaton::State state = 0;  // After all of `open`.
  size_t matched = 0;                // Its longest beginning that matches.
  double probability = 0;
  double given_up = 0;  // The share of it that was not followed from the node.
};

bool IsOneRun(char32_t before, char32_t after) {
  const CharacterKind first = KindOf(before), second = KindOf(after);
  return second == CharacterKind::kMark ||
         (second == CharacterKind::kDigit && first == second) ||
         (second == CharacterKind::kLetter &&
          (first == second || first == CharacterKind::kMark));
}

bool IsInWord(char32_t code) {
  const CharacterKind kind = KindOf(code);
  return kind == CharacterKind::kLetter || kind == CharacterKind::kMark ||
         kind == CharacterKind::kDigit || code == '_';
}

// The token of each byte of the words. None if they are not what the tokens
// spell, as with a written form.
std::vector<const Token*> TokensOfBytes(const Lattice::Said& said,
                                        const Labels& labels) {
  std::string spelled, written;
  std::vector<const Token*> tokens;
  for (const Token& token : said.tokens) {
    for (const char byte : labels.spelling(token.label)) {
      if (byte == ' ') continue;
      spelled.push_back(byte);
      tokens.push_back(&token);
    }
  }
  for (const Word& word : said.words) written += word.text;
  if (spelled != written) tokens.clear();
  return tokens;
}

// The arc's text, with what stands before it.
std::vector<Sign> SignsOf(const Lattice& lattice, const Lattice::Arc& arc,
                          const Labels& labels, const Respeller& respeller) {
  const Lattice::Said said = lattice.Read(arc, labels, respeller);
  std::vector<Sign> signs;
  const auto add_gap = [&signs](std::string_view gap) {
    for (const char32_t code : DecodeUtf8(gap)) signs.push_back({code});
  };
  if (arc.source != 0 && !said.text.empty()) {
    add_gap(said.after_space ? std::string_view(" ") : labels.joiner());
  }
  std::vector<const Token*> tokens;
  if (lattice.lexicon == nullptr) tokens = TokensOfBytes(said, labels);
  size_t byte = 0;
  std::string_view text = said.text;
  for (const Word& word : said.words) {
    const size_t gap = text.find(word.text);
    if (gap != text.npos) {
      add_gap(text.substr(0, gap));
      text.remove_prefix(gap + word.text.size());
    }
    for (std::string_view rest = word.text; !rest.empty();) {
      const bool is_first = rest.size() == word.text.size();
      const Character character = TakeCharacter(rest);
      if (!is_first) {
        Sign& last = signs.back();
        last.is_edge = !IsOneRun(last.code, character.code);
        last.is_word_edge =
            last.is_edge && !(IsInWord(last.code) && IsInWord(character.code));
      }
      signs.push_back({character.code, word.start, word.end});
      if (tokens.empty()) continue;
      signs.back().start = tokens[byte]->start;
      byte += character.bytes.size();
      signs.back().end = tokens[byte - 1]->end;
    }
  }
  return signs;
}

// Adds up the scans of one text, with the times of the likeliest. Those that
// are too many start afresh.
void MergeScans(std::vector<Scan>& scans) {
  const auto is_likelier = [](const Scan& a, const Scan& b) {
    return a.probability > b.probability;
  };
  std::stable_sort(scans.begin(), scans.end(), is_likelier);
  std::vector<Scan> merged(1);
  std::unordered_map<std::u32string, size_t> places = {{U"", 0}};
  for (Scan& scan : scans) {
    std::u32string text;
    for (const Sign& sign : scan.open) {
      text += sign.code << 2 | sign.is_word_edge << 1 | sign.is_edge;
    }
    const auto [place, is_new] = places.emplace(std::move(text), merged.size());
    if (is_new) {
      merged.push_back(std::move(scan));
    } else {
      merged[place->second].probability += scan.probability;
    }
  }
  std::stable_sort(merged.begin() + 1, merged.end(), is_likelier);
  for (; merged.size() > kMostScans; merged.pop_back()) {
    merged[0].probability += merged.back().probability;
  }
  scans = std::move(merged);
}

class Scanner {
 public:
  Scanner(const Pattern& pattern, Pacer& pacer)
      : regex_(pattern.regex),
        may_begin_after_(pattern.begins_word ? &Sign::is_word_edge
                                             : &Sign::is_edge),
        may_end_(pattern.ends_word ? &Sign::is_word_edge : &Sign::is_edge),
        pacer_(pacer) {}

  void Read(const std::vector<Sign>& signs, Scan& scan) {
    scan.open.insert(scan.open.end(), signs.begin(), signs.end());
    Run(scan, scan.open.size() - signs.size(), /*is_last=*/false);
  }
  // As if the text ended here, on paths of this probability.
  void Finish(Scan scan, double probability) {
    scan.probability = probability;
    Run(scan, scan.open.size(), /*is_last=*/true);
  }

  Matches Sum(double threshold) && {
    Matches matches = {{}, SumHits(std::move(hits_), threshold)};
    matches.texts.resize(numbers_.size());
    for (const auto& [text, number] : numbers_) matches.texts[number] = text;
    return matches;
  }

 private:
  // Goes on from the sign `next`, and drops the signs that are settled.
  void Run(Scan& scan, size_t next, bool is_last) {
    const SparseAutomaton& automaton = regex_.automaton();
    std::vector<Sign>& open = scan.open;
    size_t first = 0;
    while (first < open.size() && (next < open.size() || is_last)) {
      pacer_.Advance(1);
      if (next < open.size() && next - first < kLongestMatch) {
        const Sign& sign = open[next++];
        scan.state = automaton.Next(scan.state, regex_.ClassOf(sign.code));
        if (scan.state != SparseAutomaton::kDead) {
          if (sign.*may_end_ && automaton.Matches(scan.state)) {
            scan.matched = next - first;
          }
          if (!automaton.ArcsOf(scan.state).empty()) continue;
        }
      }
      if (scan.matched > 0) {
        Note(&open[first], scan.matched, scan.probability);
        first += std::exchange(scan.matched, 0) - 1;
      }
      while (!(open[first++].*may_begin_after_)) continue;  // As words end.
      next = first;
      scan.state = 0;
    }
    open.erase(open.begin(), open.begin() + first);
  }

  void Note(const Sign* signs, size_t count, double probability) {
    Sign all = {};
    std::string text;
    for (const Sign* sign = signs; sign != signs + count; ++sign) {
      AppendCharacter(sign->code, text);
      all.start = std::min(all.start, sign->start);
      all.end = std::max(all.end, sign->end);
    }
    if (all.start >= all.end) return;  // A space alone is no hit.
    const int32_t number =
        numbers_.emplace(std::move(text), numbers_.size()).first->second;
    hits_.push_back({number, all.start, all.end, probability});
  }

  const Regex& regex_;
  const bool Sign::* const may_begin_after_;
  const bool Sign::* const may_end_;
  Pacer& pacer_;
  std::unordered_map<std::string, int32_t> numbers_;  // Of the texts.
  std::vector<Hit> hits_;
};

}  // namespace

Matches FindPattern(const Pattern& pattern, const Lattice& lattice,
                    const Labels& labels, const Respeller& respeller,
                    double threshold, const Heartbeat& heartbeat) {
  CheckThreshold(threshold);
  Pacer pacer(heartbeat, 1 << 15);
  Scanner scanner(pattern, pacer);
  std::vector<int32_t> arcs_left(lattice.nodes);
  for (const Lattice::Arc& arc : lattice.arcs) ++arcs_left[arc.source];
  std::vector<std::vector<Scan>> scans(lattice.nodes);
  scans[0].emplace_back().probability = 1;
  for (auto arc = lattice.arcs.begin(); arc != lattice.arcs.end(); ++arc) {
    pacer.Advance(8);
    std::vector<Scan>& onward = scans[arc->target];
    if (onward.empty()) onward.emplace_back();
    std::vector<Sign> signs;
    for (Scan& scan : scans[arc->source]) {
      const double probability = scan.probability * arc->probability;
      if (probability < kNegligible) {
        scan.given_up += probability;
        onward[0].probability += probability;
        continue;
      }
      if (signs.empty()) signs = SignsOf(lattice, *arc, labels, respeller);
      onward.push_back({scan.open, scan.state, scan.matched, probability});
      scanner.Read(signs, onward.back());
    }
    if (--arcs_left[arc->source] == 0) {
      // A match is not lost because many unlikely words may follow it.
      for (const Scan& scan : std::exchange(scans[arc->source], {})) {
        if (scan.given_up >= kNegligible) scanner.Finish(scan, scan.given_up);
      }
    }
    if (arc + 1 == lattice.arcs.end() || arc[1].target != arc->target) {
      MergeScans(onward);
    }
  }
  for (const Scan& scan : scans.back()) scanner.Finish(scan, scan.probability);
  return std::move(scanner).Sum(threshold);
}

}  // namespace tfal::ctc
