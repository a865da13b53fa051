#include "tensorflow_addons_like/core/util/lm/kenlm/words.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm::kenlm {

namespace {

// `tail` is the word's last size % 8 bytes, as a number.
uint64_t Murmur(std::string_view word, uint64_t tail) {
  constexpr uint64_t kFactor = 0xC6A4A7935BD1E995;
  const auto fold = [](uint64_t value) { return value ^ value >> 47; };
  uint64_t hash = word.size() * kFactor;
  for (; word.size() >= 8; word.remove_prefix(8)) {
    const auto block = LoadLittleEndian<uint64_t>(word.data());
    hash = (hash ^ fold(block * kFactor) * kFactor) * kFactor;
  }
  const uint64_t factors[] = {1, kFactor};
  return fold(fold((hash ^ tail) * factors[!word.empty()]) * kFactor);
}

// Quicker, for a word that ends 8 bytes or more into its memory.
uint64_t HashInPlace(std::string_view word) {
  const auto last = LoadLittleEndian<uint64_t>(word.data() + word.size() - 8);
  return Murmur(word, last >> 8 >> (56 - word.size() % 8 * 8));
}

}  // namespace

uint64_t HashOfWord(std::string_view word) {
  char tail[8] = {};
  word.copy(tail, sizeof tail, word.size() / 8 * 8);
  return Murmur(word, LoadLittleEndian<uint64_t>(tail));
}

Words::Words(const File& file, const Tables& tables, Bytes given)
    : tables_(tables),
      text_(file.header().has_words
                ? file.bytes().Slice(file.position(), file.rest().size())
                : std::move(given)),
      word_ids_(tables.id_count(), kUnknownWord) {
  if (text_.size() > INT32_MAX) {
    file.Fail("the vocabulary is past the limit of 2 GiB of text");
  }
  entries_.reserve(tables.id_count() + kFirstOrdinaryWord);
  entries_.push_back({});
  for (const WordId word : {kSentenceStart, kSentenceEnd}) {
    const FileId id = tables.FindWord(HashOfWord(kSpecialWords[word]), 0);
    if (id != 0) word_ids_[id] = word;
    entries_.push_back({id, 0, 0});
  }
  if (file.header().has_words) {
    AddOwn(file);
  } else {
    AddGiven(file);
  }
}

// The hashes stand in for the checksum that the file lacks. They also show
// whether the header led us to the right place.
void Words::AddOwn(const File& file) {
  constexpr FileId kBatch = 32;  // Their cache misses overlap.
  std::string_view rest = text_.view();
  for (FileId first = 0; first < tables_.id_count(); first += kBatch) {
    const FileId count = std::min(kBatch, tables_.id_count() - first);
    std::string_view spellings[kBatch];
    uint64_t hashes[kBatch];
    for (FileId i = 0; i < count; ++i) {
      const size_t size = rest.find('\0');
      if (size == rest.npos) file.FailAsCut();
      spellings[i] = rest.substr(0, size);
      rest.remove_prefix(size + 1);
      tables_.AnticipateWord(hashes[i] = HashInPlace(spellings[i]));
    }
    for (FileId i = 0; i < count; ++i) {
      // The id is not the word's place if the word is listed twice.
      const FileId id = tables_.FindWord(hashes[i], first + i);
      if (first + i == 0 ? spellings[i] != kSpecialWords[kUnknownWord]
                         : id == 0 || spellings[i].empty()) {
        file.FailAsDamaged(Concat("its word ", first + i, ", ",
                                  Quote(spellings[i]),
                                  ", is not in its vocabulary"));
      }
      Add(id, spellings[i]);
    }
  }
  if (!rest.empty()) file.FailAsDamaged("it goes on past its last word");
}

void Words::AddGiven(const File& file) {
  if (!file.rest().empty()) file.FailAsDamaged("it goes on past its tables");
  std::string_view rest = text_.view();
  for (size_t size; (size = rest.find('\0')) != rest.npos;) {
    const std::string_view spelling = rest.substr(0, size);
    if (size > 0) Add(tables_.FindWord(HashOfWord(spelling), 0), spelling);
    rest.remove_prefix(size + 1);
  }
}

inline void Words::Add(FileId id, std::string_view spelling) {
  if (id == 0 || word_ids_[id] != kUnknownWord) return;
  word_ids_[id] = size();
  Entry& entry = entries_.emplace_back();
  entry.id = id;
  entry.start = spelling.data() - text_.data();
  entry.size = spelling.size();
}

std::string_view Words::Spelling(WordId word) const {
  if (word < kFirstOrdinaryWord) return kSpecialWords[word];
  if (word >= size()) return {};
  return {text_.data() + entries_[word].start, entries_[word].size};
}

WordId Words::Find(std::string_view word) const {
  for (WordId special = 0; special < kFirstOrdinaryWord; ++special) {
    if (word == kSpecialWords[special]) return special;
  }
  return FromFile(tables_.FindWord(HashOfWord(word), 0));
}

size_t Words::CountUnspelled() const {
  const size_t spelled =
      word_ids_.size() -
      std::count(word_ids_.begin(), word_ids_.end(), kUnknownWord);
  return std::max<size_t>(tables_.CountWords(), spelled) - spelled;
}

Bytes Words::Given() const {
  std::string text;
  for (WordId word = kFirstOrdinaryWord; word < size(); ++word) {
    (text += Spelling(word)) += '\0';
  }
  return Bytes::Copy(text);
}

}  // namespace tfal::lm::kenlm
