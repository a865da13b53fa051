#include "tensorflow_addons_like/core/util/ctc/scoring/word_tables.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {
namespace {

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

WordTables::WordTables(
    const Labels& labels, const lm::Model* model, LmUnit unit,
    const std::optional<std::vector<std::string>>& vocabulary)
    : is_closed_(vocabulary.has_value()) {
  std::optional<ModelIndex> index;
  if (model != nullptr && unit == LmUnit::kWord) {
    AddModelWords(labels, *model, index.emplace(*model, labels));
  } else if (model != nullptr) {
    label_tokens_.emplace(labels, *model, warnings_);
  }
  if (is_closed_) AddVocabulary(labels, index ? &*index : nullptr, *vocabulary);
  if (!readings_) readings_.emplace(labels, /*fold_case=*/false);
}

void WordTables::AddModelWords(const Labels& labels, const lm::Model& model,
                               const ModelIndex& index) {
  const Speller speller(labels);
  std::vector<ModelIndex::Entry> entries;
  std::vector<std::string_view> keys;
  for (const ModelIndex::Entry& entry : index.entries()) {
    if (index.folds() ? speller.CanSpell(entry.key)
                      : speller.CanSpell(labels.case_map().Fold(entry.key))) {
      entries.push_back(entry);
      keys.push_back(entry.key);
    }
  }
  if (keys.size() < index.entries().size() && MayBeFromNemo(labels, model)) {
    warnings_.push_back(
        "the language model's words are single characters, like NeMo's names "
        "for pieces, so lm_unit should probably be \"label\"");
  } else if (keys.size() < kMinShareMatched * index.entries().size()) {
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
  if (is_closed_) return;
  readings_.emplace(labels, index.folds());
  list_.emplace(entries);
}

void WordTables::AddVocabulary(const Labels& labels, const ModelIndex* index,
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
  std::vector<ModelIndex::Entry> entries;
  for (std::string& word : words) {
    const auto* known = index != nullptr ? index->Find(word) : nullptr;
    entries.push_back({std::move(word), known ? known->word : lm::kUnknownWord,
                       known ? known->score : WordList::Prefix().look_ahead});
  }
  readings_.emplace(labels, fold);
  list_.emplace(entries);
}

}  // namespace tfal::ctc
