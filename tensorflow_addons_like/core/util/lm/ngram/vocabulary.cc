#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"

#include <algorithm>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::lm {

Bytes Vocabulary::Encode(const WordIndex& words) {
  SectionWriter section;
  std::string text;
  section.Write<uint32_t>(words.size());
  for (WordId word = 0; word < words.size(); ++word) {
    section.Write<uint32_t>(text.size());
    text +=
        word < kFirstOrdinaryWord ? kSpecialWords[word] : words.Spelling(word);
  }
  // The string's size doubles as the last word's end.
  section.WriteString(text);
  return section.Finish();
}

Vocabulary::Vocabulary(SectionReader section)
    : size_(section.Read<uint32_t>()),
      starts_(section.ReadBytes(4 * (uint64_t{size_} + 1))),
      text_(section.ReadBytes(Start(size_))) {
  section.ExpectEnd();
  if (text_.size() > INT32_MAX) section.Fail("it is too long");
  for (WordId word = 0; word < size_; ++word) {
    if (Start(word) >= Start(word + 1)) {
      section.Fail(Concat("word ", word, " has no spelling"));
    }
  }
  for (WordId word = 0; word < kFirstOrdinaryWord; ++word) {
    if (Spelling(word) != kSpecialWords[word]) {
      section.Fail(Concat("word ", word, " is not ", kSpecialWords[word]));
    }
  }
}

std::string_view Vocabulary::Spelling(WordId word) const {
  if (word >= size_) return {};
  // Clamped although checked, since a mapped file can be rewritten in place.
  const size_t end = std::min(Start(word + 1), text_.size());
  const size_t start = std::min(Start(word), end);
  return {text_.data() + start, end - start};
}

WordId Vocabulary::Find(std::string_view word) const {
  std::unique_lock lock(index_mutex_);
  if (index_ == nullptr) {
    auto index = std::make_unique<Index>();
    for (WordId id = 0; id < size_; ++id) {
      if (index->words.Add(Spelling(id)) == index->ids.size()) {
        index->ids.push_back(id);
      }
    }
    index_ = std::move(index);
  }
  lock.unlock();
  const WordId position = index_->words.Find(word);
  return position == kNoWord ? kUnknownWord : index_->ids[position];
}

}  // namespace tfal::lm
