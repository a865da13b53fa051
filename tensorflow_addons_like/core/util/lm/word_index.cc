#include "tensorflow_addons_like/core/util/lm/word_index.h"

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::lm {

WordId WordIndex::Add(std::string_view word) {
  const Key key = KeyOf(word);
  if (const WordId known = Find(key, word); known != kNoWord) return known;
  if (text_.size() + word.size() > INT32_MAX) {
    throw InvalidArgument("the vocabulary is past the limit of 2 GiB of text");
  }
  const WordId id = size();
  if (id >= entries_.size() / 2) {
    LargeVector<Entry> old(2 * entries_.size(), Entry{});
    old.swap(entries_);
    for (const Entry& entry : old) {
      if (entry.word != kNoWord) Place(entry);
    }
  }
  text_ += word;
  starts_.push_back(text_.size());
  Place({key.head, key.tail, id});
  return id;
}

WordIndex::Key WordIndex::KeyOf(std::string_view word) {
  if (word.size() > kMaxShortWord) return KeyOfLong(word);
  char padded[kPadding] = {};
  return KeyOfPadded({padded, word.copy(padded, kMaxShortWord)});
}

WordIndex::Key WordIndex::KeyOfLong(std::string_view word) {
  const size_t last = word.size() - 8;
  uint64_t hash = word.size();
  for (size_t i = 0; i < last; i += 8) {
    hash = MixHash(LoadLittleEndian<uint64_t>(&word[i]), hash);
  }
  return {MixHash(LoadLittleEndian<uint64_t>(&word[last]), hash),
          kLongWord << 24};
}

void WordIndex::Place(const Entry& entry) {
  size_t i = Home({entry.head, entry.tail});
  while (entries_[i].word != kNoWord) i = (i + 1) & (entries_.size() - 1);
  entries_[i] = entry;
}

}  // namespace tfal::lm
