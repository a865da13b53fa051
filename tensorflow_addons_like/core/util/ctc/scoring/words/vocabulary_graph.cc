// Allows the words of a closed list, and numbers if the list does. State 0 lies
// between words, after a space.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {
namespace {

using State = ConstraintGraph::State;

// How far a word is a number, such as 45.20. There is no word while an outer
// mark's bytes are still coming.
enum class Number : uint8_t {
  kEmpty,
  kInOuterMark,
  kAfterDigit,
  kAfterMark,
  kNone
};

struct Place {
  WordList::Node prefix = WordList::kWordStart;
  Number number = Number::kEmpty;
  OpenWord open_word = OpenWord::kNone;
  // An exit, at which the word is over. Only a label that ends one may follow.
  bool is_exit = false;

  uint64_t Key() const {
    return uint64_t{prefix} << 8 | static_cast<int>(number) << 4 |
           static_cast<int>(open_word) << 1 | is_exit;
  }
};

// Tries the labels from every place that they reach.
class Crawler {
 public:
  Crawler(const WordTables& words, const Labels& labels)
      : list_(words.list()), allows_numbers_(words.allows().numbers) {
    graph_.tells_ways_apart = graph_.lists_words = true;
    for (int32_t label = 0; label < labels.size(); ++label) {
      graph_.symbols.push_back(graph_.symbol_count());
      if (label == labels.blank()) continue;
      for (int way = 0; way < words.segmentations().Ways(label); ++way) {
        ways_.push_back(&words.segmentations().Of(MoveOf(label, way)));
        File(graph_.AddSymbol({label}));
      }
    }
  }

  ConstraintGraph Crawl() && {
    StateOf(Place());
    for (size_t i = 0; i < places_.size(); ++i) AddState(places_[i]);
    return std::move(graph_);
  }

 private:
  // The symbols that go on with a word, as a trie of what they add to it. It
  // spares a place all the pieces that its words do not have.
  struct Branch {
    std::map<char, Branch> children;
    std::vector<uint32_t> symbols;
  };

  void File(uint32_t symbol) {
    const std::vector<Stroke>& strokes = ways_[symbol]->strokes;
    if (strokes.empty()) return continuing_.symbols.push_back(symbol);
    if (strokes[0].ends_word()) return ending_.push_back(symbol);
    Branch* branch = &continuing_;
    // The first stroke alone may have no key, as where a word passes a space.
    for (const Stroke& stroke : strokes) {
      if (stroke.ends_word()) break;
      for (const char byte : stroke.key) branch = &branch->children[byte];
    }
    branch->symbols.push_back(symbol);
  }

  void ListContinuing(const Branch& branch, WordList::Node node, bool all) {
    tried_.insert(tried_.end(), branch.symbols.begin(), branch.symbols.end());
    for (const auto& [byte, child] : branch.children) {
      const WordList::Node next = list_.Follow(node, byte);
      if (all || next != WordList::kUnlisted) ListContinuing(child, next, all);
    }
  }

  void AddState(Place place) {
    const bool is_between = place.prefix == WordList::kWordStart;
    graph_.AddState(is_between);
    graph_.exits.push_back(
        !is_between && CanEnd(place)
            ? StateOf({WordList::kWordStart, Number::kEmpty, place.open_word,
                       /*is_exit=*/true})
            : ConstraintGraph::kDead);
    tried_.clear();
    if (is_between) tried_ = ending_;
    if (!place.is_exit) {
      ListContinuing(continuing_, place.prefix, place.number != Number::kNone);
    }
    std::sort(tried_.begin(), tried_.end());
    for (const uint32_t symbol : tried_) {
      Place next = {place.prefix, place.number, place.open_word};
      if (Read(*ways_[symbol], next)) graph_.AddArc({symbol, StateOf(next)});
    }
  }

  bool Read(const Segmentation& way, Place& place) const {
    for (const Stroke& stroke : way.strokes) {
      if (!stroke.Fits(place.open_word)) return false;
      place.open_word = stroke.After(place.open_word);
      if (stroke.ends_word()) {
        if (!CanEnd(place)) return false;
        place.prefix = WordList::kWordStart;
        place.number = stroke.uses & Stroke::kCutShort ? Number::kInOuterMark
                                                       : Number::kEmpty;
      } else if (stroke.kind != Stroke::kRest ||
                 place.number != Number::kInOuterMark) {
        place.prefix = list_.Follow(place.prefix, stroke.key);
        place.number = After(place.number, stroke);
      }
    }
    return place.prefix != WordList::kUnlisted || place.number != Number::kNone;
  }

  Number After(Number number, const Stroke& stroke) const {
    if (!allows_numbers_ || number == Number::kNone) return Number::kNone;
    if (stroke.kind == Stroke::kDigit) return Number::kAfterDigit;
    return number == Number::kAfterDigit && (stroke.uses & Stroke::kInNumbers)
               ? Number::kAfterMark
               : Number::kNone;
  }

  bool CanEnd(const Place& place) const {
    return place.prefix == WordList::kWordStart ||
           place.number == Number::kAfterDigit ||
           list_[place.prefix].word != WordList::kNoWord;
  }

  State StateOf(const Place& place) {
    // Nearly every prefix has one place, which needs no hashing.
    if (place.prefix >= first_states_.size())
      first_states_.resize(2 * place.prefix + 1, graph_.kDead);
    State& first = first_states_[place.prefix];
    if (first == graph_.kDead) {
      places_.push_back(place);
      return first = places_.size() - 1;
    }
    if (places_[first].Key() == place.Key()) return first;
    const auto [found, added] =
        states_.try_emplace(place.Key(), places_.size());
    if (added) places_.push_back(place);
    return found->second;
  }

  const WordList& list_;
  const bool allows_numbers_;
  std::vector<const Segmentation*> ways_;  // By symbol.
  Branch continuing_;
  std::vector<uint32_t> ending_;  // The symbols that begin by ending a word.
  std::vector<uint32_t> tried_;
  std::vector<Place> places_;        // By state.
  std::vector<State> first_states_;  // By prefix.
  std::unordered_map<uint64_t, State> states_;
  ConstraintGraph graph_;
};

}  // namespace

void WordTables::BuildGraph(const Labels& labels) {
  if (is_closed_) graph_ = Crawler(*this, labels).Crawl();
}

}  // namespace tfal::ctc
