#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

namespace tfal::ctc {
namespace {

using Entries = std::vector<ModelIndex::Entry>;

// Fewer take under a millisecond to list.
constexpr size_t kFewestWordsSaved = 1000;

bool IsDigit(char32_t code) { return KindOf(code) == CharacterKind::kDigit; }

bool IsOfLetter(char32_t code) {
  return KindOf(code) == CharacterKind::kLetter ||
         KindOf(code) == CharacterKind::kMark;
}

bool IsNumber(std::string_view key) {
  const std::u32string codes = DecodeUtf8(key);
  return std::all_of(codes.begin(), codes.end(), IsDigit);
}

// Whether it is a list of ordinary words that happens to be in capitals, as
// CMUdict is. The capitals of codes and acronyms are meant.
bool IsWordsInCapitals(const std::vector<std::string>& vocabulary) {
  // Codes of letters alone have a few lengths, and ticker symbols five. Those
  // such as AB12 or BRK.B have any.
  constexpr size_t kMostLengthsOfCodes = 5;
  // Such a list may also have <unk> and the like.
  constexpr double kMostShareInSmallLetters = 0.02;
  std::set<size_t> lengths;
  size_t in_small_letters = 0, of_letters_alone = 0;
  for (const std::string& word : vocabulary) {
    const Cases cases = CasesIn(word);
    in_small_letters += cases.lower;
    if (!cases.upper || cases.lower) continue;
    const std::u32string codes = DecodeUtf8(CollapseSpaces(word));
    if (!std::all_of(codes.begin(), codes.end(), IsOfLetter)) continue;
    ++of_letters_alone;
    lengths.insert(codes.size());
  }
  return lengths.size() > kMostLengthsOfCodes &&
         2 * of_letters_alone > vocabulary.size() &&
         in_small_letters <= kMostShareInSmallLetters * vocabulary.size();
}

// The cases in which a word is heard: as listed, and "DEAR", "dear" and "Dear".
// A result gets the capitals that are listed; see WrittenForms::OfVocabulary.
std::vector<std::string> CasesOf(const std::string& word, bool turkic) {
  std::u32string usual = DecodeUtf8(word), upper = usual;
  for (char32_t& code : upper) {
    code = code == 'i' && turkic ? U'İ' : ToUpper(code);
  }
  std::vector<std::string> cases = {word, EncodeUtf8(upper)};
  if (CasesIn(word).upper) {
    usual = InLowerCase(std::move(usual), turkic);
    cases.push_back(EncodeUtf8(usual));
  }
  usual[0] = upper[0];
  cases.push_back(EncodeUtf8(usual));
  for (size_t i = 1; i < usual.size(); ++i) {  // Jean-Paul, O'Brien.
    if (KindOf(usual[i - 1]) == CharacterKind::kPunctuation)
      usual[i] = upper[i];
  }
  cases.push_back(EncodeUtf8(usual));
  return cases;
}

Entries VocabularyEntries(const std::vector<std::string>& vocabulary,
                          const Keys& keys, const ModelIndex* model,
                          std::vector<std::string>& warnings) {
  Entries entries;
  std::vector<const std::string*> unspelled;
  for (const std::string& given : vocabulary) {
    const std::string word = CollapseSpaces(given);
    if (word.empty()) continue;
    if (word.find(' ') != word.npos) {
      throw InvalidArgument(Concat("the vocabulary's entry \"",
                                   RepairUtf8(word),
                                   "\" holds a space; list its words apart"));
    }
    const ModelIndex::Entry* const as_given =
        model ? model->Find(word) : nullptr;
    const size_t count = entries.size();
    const auto add = [&](const std::string& key, std::string_view form,
                         bool exact) {
      const ModelIndex::Entry* known = model ? model->Find(form) : nullptr;
      if (known == nullptr) known = as_given;
      entries.push_back({key, known ? known->word : lm::kUnknownWord,
                         known ? known->score : WordList::kNoScore, exact});
    };
    for (const std::string& form :
         keys.folds_case() ? std::vector{word}
                           : CasesOf(word, keys.alphabet().is_turkic())) {
      const auto [key, exact, other_key] = keys.OfWord(form);
      if (!key.empty()) add(key, form, exact);
      if (!other_key.empty()) add(other_key, form, exact);
      if (!key.empty()) continue;
      // On A to Z, "wi-fi" is "wifi" or "wi fi". Either is one word to a model.
      for (const std::string& spoken : SpellPhrase(keys, form)) {
        std::string joined = spoken;
        joined.erase(std::remove(joined.begin(), joined.end(), ' '),
                     joined.end());
        add(keys.labels().has_boundary() ? spoken : joined, joined,
            /*exact=*/false);
      }
    }
    if (entries.size() == count) unspelled.push_back(&given);
  }
  if (entries.empty()) {
    throw InvalidArgument(Concat("the labels spell none of the vocabulary's ",
                                 vocabulary.size(), " words"));
  }
  if (!unspelled.empty()) {
    warnings.push_back(Concat("the labels cannot spell ", unspelled.size(),
                              " of the vocabulary's ", vocabulary.size(),
                              " words, such as \"", RepairUtf8(*unspelled[0]),
                              "\""));
  }
  return entries;
}

}  // namespace

bool MeansCapitals(const std::vector<std::string>& vocabulary) {
  return std::any_of(vocabulary.begin(), vocabulary.end(),
                     [](const auto& word) { return CasesIn(word).upper; }) &&
         !IsWordsInCapitals(vocabulary);
}

WordTables::WordTables(
    const Labels& labels, const lm::Model* model, LmUnit unit,
    const std::optional<std::vector<std::string>>& vocabulary,
    VocabularyAllows allows, const ContainerReader* saved)
    : is_closed_(vocabulary.has_value()), allows_(allows) {
  const lm::Model* const word_model = unit == LmUnit::kWord ? model : nullptr;
  if (model != word_model) label_tokens_.emplace(labels, *model, warnings_);
  if (!is_closed_ && word_model == nullptr) {
    segmentations_.emplace(labels);
    return;
  }
  if (saved != nullptr && Read(*saved, labels, word_model)) {
    BuildGraph(labels);
    return;
  }

  std::optional<Keys> model_keys;
  std::optional<ModelIndex> index;
  if (word_model != nullptr) {
    const Keys& keys = model_keys.emplace(labels, FoldsCase(labels, *model));
    index.emplace(*model, [&](auto word) { return keys.OfWord(word); });
    CheckFit(labels, *model, *index);
    std::vector<std::string_view> known;
    for (const auto& entry : index->entries()) known.push_back(entry.key);
    spelling_model_.emplace(known);
  }

  const ModelIndex* const words = index ? &*index : nullptr;
  if (is_closed_) {
    // A list may say nothing about case, but a model may. A letter that comes
    // byte by byte cannot be folded.
    const bool folds = !labels.has_both_cases() ||
                       (!labels.has_bytes() && !MeansCapitals(*vocabulary) &&
                        (!index || FoldsCase(labels, *model)));
    const Keys keys(labels, folds);
    Entries entries = VocabularyEntries(*vocabulary, keys, words, warnings_);
    if (allows.numbers && index) {
      std::copy_if(index->entries().begin(), index->entries().end(),
                   std::back_inserter(entries),
                   [](const auto& entry) { return IsNumber(entry.key); });
    }
    SortAndKeepBest(entries);
    ListWords(keys, entries, words);
    BuildGraph(labels);
  } else {
    ListWords(*model_keys, index->entries(), words);
  }
}

void WordTables::ListWords(const Keys& keys, const Entries& words,
                           const ModelIndex* model) {
  list_.emplace(words);
  const WordSurvey survey = WordSurvey::Of(keys, words, model);
  segmentations_.emplace(keys, *list_, spelling_model_, survey, is_closed_,
                         marks_pass());
  if (words.size() >= kFewestWordsSaved) WriteSurvey(keys, survey);
}

void WordTables::CheckFit(const Labels& labels, const lm::Model& model,
                          const ModelIndex& index) {
  const size_t words = model.vocabulary_size() - lm::kFirstOrdinaryWord;
  if (index.entries().size() < words && MayBeFromNemo(labels, model)) {
    warnings_.push_back(
        "the language model's words are single characters, like NeMo's names "
        "for pieces, so lm_unit should probably be \"label\"");
  } else if (index.entries().size() < kMinShareMatched * words) {
    warnings_.push_back(
        Concat("the labels spell almost none of the language model's words (",
               index.entries().size(), " of ", words,
               "); check that they belong together"));
  } else if (labels.has_boundary() &&
             model.Find("<space>") != lm::kUnknownWord) {
    warnings_.push_back(
        "the language model has the token <space>, so lm_unit should probably "
        "be \"label\"");
  }
}

}  // namespace tfal::ctc
