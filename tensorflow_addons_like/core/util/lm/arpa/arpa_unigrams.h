#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_UNIGRAMS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_UNIGRAMS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

// Collects an ARPA file's unigrams, and makes a model's vocabulary of them.
class ArpaUnigrams {
 public:
  struct Word {
    std::string_view spelling;  // Valid until the next Add.
    uint64_t line;
  };

  // False if the word is there already. A much-copied recipe repeats a sentence
  // mark, though, and then the first counts, as it does in KenLM.
  bool Add(Word word, float log_probability, float backoff);

  // A word that shows the file to be in another encoding than UTF-8. A few
  // broken words among many sound ones show only that the corpus was dirty.
  std::optional<Word> MisencodedWord() const;

  // Fills the empty `words`, with the special ones first as the file spells
  // them, and returns their unigrams. Missing special words are made up.
  NgramBatch Finish(WordIndex& words) const;

 private:
  struct Entry {
    float log_probability;
    float backoff;
    uint64_t line;
  };

  WordIndex words_;
  std::vector<Entry> entries_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_UNIGRAMS_H_
