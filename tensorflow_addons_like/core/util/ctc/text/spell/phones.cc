#include "tensorflow_addons_like/core/util/ctc/text/spell/phones.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {
namespace {

// torchaudio's lexicons end each word with it.
constexpr std::string_view kWordEnd = "|";

bool NamesSilence(std::string_view name) {
  const std::string folded = Composed(name, /*fold_case=*/true);
  return folded == "sil" || folded == "sp" || folded == "<sil>" ||
         folded == "[sil]";
}

}  // namespace

Phones::Phones(const Lexicon& lexicon, const Labels& labels)
    : has_separator_(labels.separator() != Labels::kNoSeparator) {
  FindLabels(lexicon, labels);
  FindPauses(lexicon, labels);
  CountLosses(lexicon);
}

void Phones::FindLabels(const Lexicon& lexicon, const Labels& labels) {
  // Case may tell phones apart, so it is folded only if each side has but one.
  Cases cases;
  for (const std::string& phone : lexicon.phones()) {
    if (!NamesSilence(phone)) cases = CasesIn(phone, cases);
  }
  const bool folds = !labels.has_both_cases() && cases.upper != cases.lower;
  std::unordered_map<std::string, int32_t> by_key;
  for (int32_t label = 0; label < labels.size(); ++label) {
    first_alike_.push_back(
        label == labels.blank()
            ? label
            : by_key.emplace(Composed(labels.names()[label], folds), label)
                  .first->second);
  }
  const auto find = [&](std::string_view name) {
    const auto found = by_key.find(Composed(name, folds));
    return found != by_key.end() ? found->second : kUnknown;
  };
  for (const std::string_view phone : lexicon.phones()) {
    int32_t label = find(phone);
    if (label == kUnknown && phone == kWordEnd) {
      label = has_separator_ ? labels.separator() : kUnwritten;
    } else if (label == kUnknown && phone.size() > 1 && phone.back() >= '0' &&
               phone.back() <= '2') {
      label = find(phone.substr(0, phone.size() - 1));
    } else if (label == kUnknown && NamesSilence(phone)) {
      label = kUnwritten;
    }
    labels_.push_back(label);
  }
}

// Kaldi lists silence as a word of its own, and a word piece may be "sil".
void Phones::FindPauses(const Lexicon& lexicon, const Labels& labels) {
  std::vector<size_t> longest_use(labels.size());
  for (const Lexicon::Entry& entry : lexicon.entries()) {
    for (const uint32_t phone : entry.phones) {
      if (labels_[phone] < 0) continue;
      size_t& longest = longest_use[labels_[phone]];
      longest = std::max(longest, entry.phones.size());
    }
  }
  for (int32_t label = 0; label < labels.size(); ++label) {
    if (label == labels.blank() || first_alike_[label] != label) continue;
    const bool is_pause =
        NamesSilence(labels.names()[label])
            ? longest_use[label] <= 1
            : labels.IsSpecial(label) && longest_use[label] == 0;
    const bool separates =
        has_separator_ && first_alike_[labels.separator()] == label;
    if (is_pause || separates) pauses_.push_back(label);
  }
}

std::vector<int32_t> Phones::LabelsOf(const Lexicon::Entry& entry) const {
  const auto is_pause = [this](int32_t label) {
    return std::binary_search(pauses_.begin(), pauses_.end(), label);
  };
  std::vector<int32_t> found;
  for (const uint32_t phone : entry.phones) {
    const int32_t label = labels_[phone];
    if (label == kUnknown) return {};
    if (label == kUnwritten) continue;
    // The search takes two separators for one.
    if (is_pause(label) && (found.empty() || found.back() == label)) continue;
    found.push_back(label);
  }
  while (!found.empty() && is_pause(found.back())) found.pop_back();
  return found;
}

void Phones::CountLosses(const Lexicon& lexicon) {
  std::vector<bool> is_harmed(lexicon.words().size());
  std::string example;
  bool has_word = false;
  for (const Lexicon::Entry& entry : lexicon.entries()) {
    has_word = has_word || !LabelsOf(entry).empty();
    for (const uint32_t phone : entry.phones) {
      if (labels_[phone] != kUnknown) continue;
      is_harmed[entry.word] = true;
      if (!example.empty()) break;
      example = Concat(", such as \"", lexicon.phones()[phone], "\" in \"",
                       lexicon.words()[entry.word], "\"");
    }
  }
  if (!has_word) {
    throw InvalidArgument(
        example.empty()
            ? "the lexicon holds nothing but pauses"
            : Concat("none of the lexicon's ", is_harmed.size(),
                     " words can come out, as the labels lack its phones",
                     example));
  }
  if (example.empty()) return;
  warning_ = Concat(std::count(is_harmed.begin(), is_harmed.end(), true),
                    " of the lexicon's ", is_harmed.size(),
                    " words have phones that the labels lack", example,
                    "; those pronunciations are left out");
}

}  // namespace tfal::ctc
