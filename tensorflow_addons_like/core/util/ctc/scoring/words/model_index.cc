#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {

bool FoldsCase(const Labels& labels, const lm::Model& model) {
  // A few tokens such as [NOISE] do not make a model one of two cases.
  constexpr double kMinShareOfACase = 0.02;
  if (!labels.has_both_cases()) return true;
  int64_t upper = 0, lower = 0;
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    const std::string_view spelling = model.Spelling(word);
    if (spelling == "<space>") continue;
    const Cases cases = CasesIn(spelling);
    upper += cases.upper;
    lower += cases.lower;
  }
  return std::min(upper, lower) <= kMinShareOfACase * (upper + lower);
}

double UnspacedCharacterCost(const lm::Model& model) {
  double lead = 0, cost = 0, characters = 0;
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    int count = 0;
    for (std::string_view rest = model.Spelling(word); !rest.empty();) {
      const char32_t code = TakeCharacter(rest).code;
      count += code > 0x7f && IsUnspaced(code) &&
               KindOf(code) == CharacterKind::kLetter;
    }
    const double score = model.UnigramScore(word);
    const double share = std::exp(std::min(score, 0.0));
    lead += count > 0 ? share : -share;
    cost -= count > 0 ? share * score : 0;
    characters += share * count;
  }
  return lead > 0 ? cost / characters : 0;
}

ModelIndex::ModelIndex(const lm::Model& model, KeyOf key_of)
    : key_of_(std::move(key_of)) {
  entries_.reserve(model.vocabulary_size());
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    auto [key, exact, other_key] = key_of_(model.Spelling(word));
    if (key.empty()) continue;
    const float score = model.UnigramScore(word);
    entries_.push_back({std::move(key), word, score, exact});
    if (!other_key.empty()) entries_.push_back({other_key, word, score, false});
  }
  SortAndKeepBest(entries_);
}

const ModelIndex::Entry* ModelIndex::Find(std::string_view spelling) const {
  const std::string key = key_of_(spelling).key;
  const auto entry = std::partition_point(
      entries_.begin(), entries_.end(),
      [&key](const Entry& other) { return other.key < key; });
  return entry != entries_.end() && entry->key == key ? &*entry : nullptr;
}

void SortAndKeepBest(std::vector<ModelIndex::Entry>& entries) {
  using Entry = ModelIndex::Entry;
  const auto before = [](const Entry& a, const Entry& b) {
    const int order = a.key.compare(b.key);
    return order != 0
               ? order < 0
               : std::pair(a.exact, a.score) > std::pair(b.exact, b.score);
  };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) {
    std::stable_sort(entries.begin(), entries.end(), before);
  }
  const auto alike = [](const Entry& a, const Entry& b) {
    return a.key == b.key;
  };
  entries.erase(std::unique(entries.begin(), entries.end(), alike),
                entries.end());
}

}  // namespace tfal::ctc
