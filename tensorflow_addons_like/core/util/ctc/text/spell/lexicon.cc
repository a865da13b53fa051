#include "tensorflow_addons_like/core/util/ctc/text/spell/lexicon.h"

#include <string_view>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::ctc {

Lexicon::Lexicon(std::vector<std::string> words,
                 std::vector<std::string> phones, std::vector<Entry> entries)
    : words_(std::move(words)),
      phones_(std::move(phones)),
      entries_(std::move(entries)) {
  if (words_.empty()) throw InvalidArgument("the lexicon has no words");
  if (static_cast<int64_t>(words_.size()) > kMaxLexiconWords) {
    throw InvalidArgument(Concat("the lexicon has ", words_.size(),
                                 " words, past the limit of ",
                                 kMaxLexiconWords));
  }
  const auto refuse = [this](size_t word, const auto&... fault) {
    throw InvalidArgument(
        Concat("the lexicon's word \"", words_[word], "\" ", fault...));
  };
  std::vector<bool> is_pronounced(words_.size());
  for (const Entry& entry : entries_) {
    bool fits = entry.word < words_.size();
    for (const uint32_t phone : entry.phones) fits &= phone < phones_.size();
    if (!fits) throw InvalidArgument("the lexicon has an index out of range");
    if (entry.phones.empty()) refuse(entry.word, "has an empty pronunciation");
    if (!(entry.probability > 0 && entry.probability <= 1)) {
      refuse(entry.word, "has a probability of ", entry.probability,
             ", but it must be above 0 and at most 1");
    }
    is_pronounced[entry.word] = true;
  }
  std::unordered_set<std::string_view> seen;
  for (size_t word = 0; word < words_.size(); ++word) {
    const std::string& text = words_[word];
    if (text.empty()) refuse(word, "is empty");
    if (text.find_first_of(" \t\n\v\f\r") != text.npos) {
      refuse(word, "holds a space; join its parts with _ or list them apart");
    }
    if (!is_pronounced[word]) refuse(word, "has no pronunciation");
    if (!seen.insert(text).second) refuse(word, "is there twice");
  }
}

}  // namespace tfal::ctc
