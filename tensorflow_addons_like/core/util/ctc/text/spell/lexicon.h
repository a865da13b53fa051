// Spell: words that a list spells in phones, as "read" in R IY D or R EH D.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_LEXICON_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_LEXICON_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tfal::ctc {

// Words and their pronunciations as they were given, whatever the labels.
// Immutable.
class Lexicon {
 public:
  struct Entry {
    uint32_t word;
    double probability;
    std::vector<uint32_t> phones;
  };

  // Entries hold indices into `words` and `phones`. Throws InvalidArgument.
  Lexicon(std::vector<std::string> words, std::vector<std::string> phones,
          std::vector<Entry> entries);

  const std::vector<std::string>& words() const { return words_; }
  const std::vector<std::string>& phones() const { return phones_; }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<std::string> words_;
  std::vector<std::string> phones_;
  std::vector<Entry> entries_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SPELL_LEXICON_H_
