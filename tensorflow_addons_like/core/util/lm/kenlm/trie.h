#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/trie_level.h"

namespace tfal::lm::kenlm {

// N-grams stored backwards: the children of "b c" are "a b c", "x b c" and so
// on, sorted by that first word. In the file:
//
//   u64 number of words but <unk>; their hashes, with room for all unigrams
//   if it is quantised, each order's Codebook
//   each unigram's Values and u64 first child, with room for two more
//   a TrieLevel for each longer order
class TrieTables final : public Tables {
 public:
  explicit TrieTables(File& file);

  FileId id_count() const override { return id_count_; }
  FileId CountWords() const override;
  FileId FindWord(uint64_t hash, FileId guess) const override;
  int Lookup(FileId word, const FileId* history, int length,
             Values* found) const override;
  void Anticipate(FileId word, const FileId* history,
                  int length) const override;
  void ForEachNgram(const Visitor& visit,
                    const Progress& progress) const override;
  double GuessesToList() const override { return 0; }

 private:
  static constexpr size_t kUnigramBytes = 16;
  class Walk;

  uint64_t HashOf(FileId word) const {
    return LoadLittleEndian<uint64_t>(hashes_ + 8 * size_t{word - 1});
  }
  Records BigramsOf(FileId word) const {
    const char* const pointer = unigrams_ + word * kUnigramBytes + 8;
    return {LoadLittleEndian<uint64_t>(pointer),
            LoadLittleEndian<uint64_t>(pointer + kUnigramBytes)};
  }

  const File& file_;
  FileId id_count_;
  const char* hashes_;  // Sorted, of the words from 1.
  const char* unigrams_;
  std::vector<TrieLevel> levels_;  // Bigrams first.
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TRIE_H_
