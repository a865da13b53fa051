#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/spelling_model.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// What a language model's tokens are. The numbers are stored in decoder files.
enum class LmUnit : uint8_t { kWord = 0, kLabel = 1 };

// Ties the labels to a language model's tokens and to a closed vocabulary. It
// does not depend on any weight.
class Lexicon {
 public:
  static constexpr lm::WordId kNoWord = ~lm::WordId{0};

  struct Prefix {
    // The best unigram score among the model's words that begin so.
    float look_ahead = -std::numeric_limits<float>::infinity();
    // The word that ends here. kUnknownWord if only the vocabulary has it.
    lm::WordId word = kNoWord;
  };
  using Trie = ByteTrie<Prefix>;

  // `model` may be null. Throws InvalidArgument.
  Lexicon(const Labels& labels, const lm::Model* model, LmUnit unit,
          const std::optional<std::vector<std::string>>& vocabulary);

  // Whether only the trie's words may come out.
  bool closed() const { return closed_; }
  // Whether there is a trie: for a word model or a closed vocabulary.
  bool spells_words() const { return !keys_.empty(); }
  const Trie& trie() const { return trie_; }
  // A label's bytes in the trie's letter case, with a space for a word break.
  const std::string& key(int label) const { return keys_[label]; }
  // Only for a word model.
  const SpellingModel& spelling_model() const { return *spelling_model_; }

  // Only for a label model. kNoWord for a label that it does not score.
  lm::WordId token(int label) const { return tokens_[label]; }
  lm::WordId space_token() const { return space_token_; }

  // About a model or vocabulary that the labels hardly fit.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  class ModelIndex;

  void MatchTokens(const Labels& labels, const ModelIndex& index);
  void AddModelWords(const Labels& labels, const ModelIndex& index);
  void AddVocabulary(const Labels& labels, const ModelIndex* index,
                     const std::vector<std::string>& vocabulary);
  void MakeKeys(const Labels& labels, bool fold);
  void SetWord(Trie::Node node, lm::WordId word, float unigram_score);

  bool closed_;
  Trie trie_;
  std::vector<std::string> keys_;
  std::optional<SpellingModel> spelling_model_;
  std::vector<lm::WordId> tokens_;
  lm::WordId space_token_ = lm::kUnknownWord;
  std::vector<std::string> warnings_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_LEXICON_H_
