#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_VOCABULARY_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_VOCABULARY_H_

#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/section.h"
#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

// A model's words, used in place from their section. Safe to share between
// threads.
class Vocabulary {
 public:
  // The section for `words`, whose first three stand for kSpecialWords.
  static Bytes Encode(const WordIndex& words);

  // Throws FormatError.
  explicit Vocabulary(SectionReader section);

  WordId size() const { return size_; }
  // Empty for an id that is out of range.
  std::string_view Spelling(WordId word) const;
  // kUnknownWord if it is absent. The first call builds the index, which
  // decoding has no use for.
  WordId Find(std::string_view word) const;

 private:
  struct Index {
    WordIndex words;
    std::vector<WordId> ids;  // Skips the repeats of a crafted file.
  };

  size_t Start(size_t word) const {
    return LoadLittleEndian<uint32_t>(starts_.data() + 4 * word);
  }

  WordId size_;
  Bytes starts_;  // size_ + 1 offsets into text_.
  Bytes text_;
  mutable std::mutex index_mutex_;
  mutable std::unique_ptr<const Index> index_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_NGRAM_VOCABULARY_H_
