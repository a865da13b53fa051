#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

// A few tokens such as [NOISE] do not make a model one of two cases.
constexpr double kMinShareOfACase = 0.02;
// Under this share of matches, the labels and the model hardly fit.
constexpr double kMinShareMatched = 0.05;

bool HasBothCases(const lm::Model& model, const CaseMap& case_map) {
  int64_t upper = 0, lower = 0;
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    const std::string_view spelling = model.Spelling(word);
    if (spelling == "<space>") continue;
    const CaseMap::Cases cases = case_map.CasesIn(spelling);
    upper += cases.upper;
    lower += cases.lower;
  }
  return std::min(upper, lower) > kMinShareOfACase * (upper + lower);
}

// Tells which words the labels can give.
class Speller {
 public:
  explicit Speller(const Labels& labels) : labels_(labels) {
    for (int label = 0; label < labels.size() && !labels.has_boundary();
         ++label) {
      whole_labels_.insert(labels.case_map().Fold(labels.spelling(label)));
    }
  }

  bool CanSpell(const std::string& folded) const {
    return labels_.has_boundary() ? labels_.HasCharactersOf(folded)
                                  : whole_labels_.count(folded) > 0;
  }

 private:
  const Labels& labels_;
  std::set<std::string> whole_labels_;
};

}  // namespace

// The model's words by their spelling, which is folded unless the labels and
// the model both tell the cases apart.
class Lexicon::ModelIndex {
 public:
  struct Entry {
    std::string key;
    lm::WordId word;
    float score;
  };

  ModelIndex(const lm::Model& model, const Labels& labels)
      : case_map_(labels.case_map()),
        folds_(!labels.has_both_cases() || !HasBothCases(model, case_map_)) {
    entries_.reserve(model.vocabulary_size());
    for (lm::WordId word = lm::kFirstOrdinaryWord;
         word < model.vocabulary_size(); ++word) {
      entries_.push_back({Key(model.Spelling(word)), word,
                          model.Score(model.empty_state(), word).score});
    }
    // Of the words that fold alike, the likeliest stands for all.
    const auto before = [](const Entry& a, const Entry& b) {
      const int order = a.key.compare(b.key);
      return order != 0 ? order < 0 : a.score > b.score;
    };
    if (!std::is_sorted(entries_.begin(), entries_.end(), before)) {
      std::stable_sort(entries_.begin(), entries_.end(), before);
    }
    entries_.erase(std::unique(entries_.begin(), entries_.end(),
                               [](const Entry& a, const Entry& b) {
                                 return a.key == b.key;
                               }),
                   entries_.end());
  }

  bool folds() const { return folds_; }
  const std::vector<Entry>& entries() const { return entries_; }

  const Entry* Find(std::string_view spelling) const {
    const std::string key = Key(spelling);
    const auto entry = std::partition_point(
        entries_.begin(), entries_.end(),
        [&key](const Entry& other) { return other.key < key; });
    return entry != entries_.end() && entry->key == key ? &*entry : nullptr;
  }

 private:
  std::string Key(std::string_view spelling) const {
    return folds_ ? case_map_.Fold(spelling) : std::string(spelling);
  }

  const CaseMap& case_map_;
  bool folds_;
  std::vector<Entry> entries_;
};

Lexicon::Lexicon(const Labels& labels, const lm::Model* model, LmUnit unit,
                 const std::optional<std::vector<std::string>>& vocabulary)
    : closed_(vocabulary.has_value()) {
  std::optional<ModelIndex> index;
  if (model != nullptr) index.emplace(*model, labels);
  const bool word_model = index && unit == LmUnit::kWord;
  if (word_model) {
    AddModelWords(labels, *index);
  } else if (index) {
    MatchTokens(labels, *index);
  }
  if (closed_)
    AddVocabulary(labels, word_model ? &*index : nullptr, *vocabulary);
}

void Lexicon::MatchTokens(const Labels& labels, const ModelIndex& index) {
  size_t scored = 0, matched = 0;
  tokens_.assign(labels.size(), kNoWord);
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& name = labels.names()[label];
    if (labels.spelling(label).empty()) continue;
    const ModelIndex::Entry* entry = nullptr;
    if (label == labels.separator() || name == " ")
      entry = index.Find("<space>");
    if (entry == nullptr) entry = index.Find(name);
    tokens_[label] = entry != nullptr ? entry->word : lm::kUnknownWord;
    ++scored;
    matched += entry != nullptr;
  }
  if (labels.separator() != Labels::kNoSeparator) {
    space_token_ = tokens_[labels.separator()];
  }
  if (matched < kMinShareMatched * std::min(scored, index.entries().size())) {
    warnings_.push_back(Concat(
        "the labels spell almost none of the language model's tokens (",
        matched, " of ", index.entries().size(),
        "); check that they belong together, and that lm_unit is right"));
  }
}

void Lexicon::AddModelWords(const Labels& labels, const ModelIndex& index) {
  const Speller speller(labels);
  std::vector<const ModelIndex::Entry*> entries;
  std::vector<std::string_view> keys;
  for (const ModelIndex::Entry& entry : index.entries()) {
    if (index.folds() ? speller.CanSpell(entry.key)
                      : speller.CanSpell(labels.case_map().Fold(entry.key))) {
      entries.push_back(&entry);
      keys.push_back(entry.key);
    }
  }
  if (keys.size() < kMinShareMatched * index.entries().size()) {
    warnings_.push_back(Concat(
        "the labels spell almost none of the language model's words (",
        keys.size(), " of ", index.entries().size(), "); ",
        labels.has_boundary()
            ? "check that they belong together"
            : "they have no word boundary, so each label counts as a word"));
  } else if (labels.has_boundary() && index.Find("<space>") != nullptr) {
    warnings_.push_back(
        "the language model has the token <space>, so lm_unit should probably "
        "be \"label\"");
  }
  spelling_model_.emplace(keys);
  if (closed_) return;
  MakeKeys(labels, index.folds());
  const std::vector<Trie::Node> ends = trie_.Build(keys);
  for (size_t i = 0; i < ends.size(); ++i) {
    SetWord(ends[i], entries[i]->word, entries[i]->score);
  }
}

void Lexicon::AddVocabulary(const Labels& labels, const ModelIndex* index,
                            const std::vector<std::string>& vocabulary) {
  const bool fold = !labels.has_both_cases();
  const Speller speller(labels);
  std::vector<std::string> words;
  for (const std::string& given : vocabulary) {
    const std::string word = CollapseSpaces(given);
    if (word.find(' ') != word.npos) {
      throw InvalidArgument(Concat("the vocabulary's entry \"",
                                   RepairUtf8(word),
                                   "\" holds a space; list its words apart"));
    }
    std::string folded = labels.case_map().Fold(word);
    if (!word.empty() && speller.CanSpell(folded)) {
      words.push_back(fold ? std::move(folded) : word);
    }
  }
  if (words.empty()) {
    throw InvalidArgument(Concat("the labels spell none of the vocabulary's ",
                                 vocabulary.size(), " words",
                                 labels.has_boundary()
                                     ? ""
                                     : "; they have no word boundary, "
                                       "so each label counts as a word"));
  }
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  MakeKeys(labels, fold);
  const std::vector<Trie::Node> ends =
      trie_.Build({words.begin(), words.end()});
  for (size_t i = 0; i < ends.size(); ++i) {
    if (const auto* entry =
            index != nullptr ? index->Find(words[i]) : nullptr) {
      SetWord(ends[i], entry->word, entry->score);
    } else {
      trie_[ends[i]].word = lm::kUnknownWord;
    }
  }
}

void Lexicon::MakeKeys(const Labels& labels, bool fold) {
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& spelling = labels.spelling(label);
    keys_.push_back(fold ? labels.case_map().Fold(spelling) : spelling);
    if (!labels.has_boundary()) keys_.back().push_back(' ');
  }
}

void Lexicon::SetWord(Trie::Node node, lm::WordId word, float unigram_score) {
  trie_[node].word = word;
  for (; node != Trie::kRoot && trie_[node].look_ahead < unigram_score;
       node = trie_.Parent(node)) {
    trie_[node].look_ahead = unigram_score;
  }
}

}  // namespace tfal::ctc
