#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_WORDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_WORDS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm::kenlm {

// MurmurHash64A with seed 0, which is all that the tables know of a word.
uint64_t HashOfWord(std::string_view word);

// The spellings of a file's words, numbered as every Model numbers them.
class Words {
 public:
  // `file` has been read up to its words. If it has none, they are those of
  // `given` that `tables` knows: any words in any order, each ended by a zero
  // byte. Both must outlive this. Throws FormatError.
  Words(const File& file, const Tables& tables, Bytes given);

  WordId size() const { return entries_.size(); }
  // Empty for an id that is out of range.
  std::string_view Spelling(WordId word) const;
  // kUnknownWord if it is absent.
  WordId Find(std::string_view word) const;

  // As in KenLM, a missing <s> or </s> is <unk>.
  FileId ToFile(WordId word) const {
    return word < size() ? entries_[word].id : 0;
  }
  // kUnknownWord also for a word without a spelling.
  WordId FromFile(FileId id) const { return word_ids_[id]; }

  // How many of the file's words have no spelling.
  size_t CountUnspelled() const;
  // Those of the given words that count, in the form in which they came.
  Bytes Given() const;

 private:
  struct Entry {
    FileId id;
    uint32_t start;  // In text_.
    uint32_t size;
  };

  void AddOwn(const File& file);
  void AddGiven(const File& file);
  // Does nothing if `id` has a spelling.
  void Add(FileId id, std::string_view spelling);

  const Tables& tables_;
  Bytes text_;
  std::vector<Entry> entries_;
  std::vector<WordId> word_ids_;
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_WORDS_H_
