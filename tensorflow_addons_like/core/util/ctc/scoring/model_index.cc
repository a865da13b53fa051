#include "tensorflow_addons_like/core/util/ctc/scoring/model_index.h"

#include <algorithm>

namespace tfal::ctc {
namespace {

// A few tokens such as [NOISE] do not make a model one of two cases.
constexpr double kMinShareOfACase = 0.02;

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

}  // namespace

ModelIndex::ModelIndex(const lm::Model& model, const Labels& labels)
    : case_map_(labels.case_map()),
      folds_(!labels.has_both_cases() || !HasBothCases(model, case_map_)) {
  entries_.reserve(model.vocabulary_size());
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    entries_.push_back(
        {Key(model.Spelling(word)), word, model.UnigramScore(word)});
  }
  const auto before = [](const Entry& a, const Entry& b) {
    const int order = a.key.compare(b.key);
    return order != 0 ? order < 0 : a.score > b.score;
  };
  if (!std::is_sorted(entries_.begin(), entries_.end(), before)) {
    std::stable_sort(entries_.begin(), entries_.end(), before);
  }
  const auto alike = [](const Entry& a, const Entry& b) {
    return a.key == b.key;
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), alike),
                 entries_.end());
}

const ModelIndex::Entry* ModelIndex::Find(std::string_view spelling) const {
  const std::string key = Key(spelling);
  const auto entry = std::partition_point(
      entries_.begin(), entries_.end(),
      [&key](const Entry& other) { return other.key < key; });
  return entry != entries_.end() && entry->key == key ? &*entry : nullptr;
}

std::string ModelIndex::Key(std::string_view spelling) const {
  return folds_ ? case_map_.Fold(spelling) : std::string(spelling);
}

}  // namespace tfal::ctc
