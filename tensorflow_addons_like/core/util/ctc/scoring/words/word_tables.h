#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_TABLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_graph.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/label_tokens.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/spelling_model.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_list.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// What a language model's tokens are. The numbers are stored in decoder files.
enum class LmUnit : uint8_t { kWord = 0, kLabel = 1 };

// What may stand beside a vocabulary's words.
struct VocabularyAllows {
  bool punctuation = false;
  bool numbers = false;

  bool operator==(const VocabularyAllows& other) const {
    return punctuation == other.punctuation && numbers == other.numbers;
  }
};

// Whether results are to have the capitals that a vocabulary lists. Its words
// are heard in the usual cases either way.
bool MeansCapitals(const std::vector<std::string>& vocabulary);

// Ties the labels to a language model's tokens and to a closed vocabulary. It
// is slow to build and depends on no weight, so decoders share it.
class WordTables {
 public:
  // `model` may be null. `labels` must outlive the tables. They are taken
  // from `saved`, if that is not null and has them. Throws InvalidArgument, and
  // FormatError.
  WordTables(const Labels& labels, const lm::Model* model, LmUnit unit,
             const std::optional<std::vector<std::string>>& vocabulary,
             VocabularyAllows allows, const ContainerReader* saved = nullptr);

  // Adds nothing if they are quick to build.
  void AddTo(ContainerWriter& file) const;

  const Segmentations& segmentations() const { return *segmentations_; }
  // Whether only the list's words may come out.
  bool is_closed() const { return is_closed_; }
  // Null unless it is closed.
  const ConstraintGraph* graph() const {
    return is_closed_ ? &graph_ : nullptr;
  }
  VocabularyAllows allows() const { return allows_; }
  // The vocabulary's words if there is one, and otherwise a word model's.
  const WordList& list() const { return *list_; }
  // Only for a word model.
  const SpellingModel& spelling_model() const { return *spelling_model_; }
  // Only for a label model.
  const LabelTokens& label_tokens() const { return *label_tokens_; }

  // About a model or vocabulary that the labels hardly fit.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  // Returns false, with nothing changed, if the file's tables are of no use.
  bool Read(const ContainerReader& file, const Labels& labels,
            const lm::Model* word_model);
  void ListWords(const Keys& keys, const std::vector<ModelIndex::Entry>& words,
                 const ModelIndex* model);
  void BuildGraph(const Labels& labels);
  void WriteSurvey(const Keys& keys, const WordSurvey& survey);
  bool marks_pass() const { return !is_closed_ || allows_.punctuation; }
  void CheckFit(const Labels& labels, const lm::Model& model,
                const ModelIndex& index);

  bool is_closed_;
  VocabularyAllows allows_;
  std::optional<Segmentations> segmentations_;
  std::optional<WordList> list_;
  ConstraintGraph graph_;
  std::optional<SpellingModel> spelling_model_;
  std::optional<LabelTokens> label_tokens_;
  std::vector<std::string> warnings_;
  Bytes survey_;  // As a section. Empty if the tables are not to be saved.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_WORD_TABLES_H_
