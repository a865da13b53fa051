#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_KENLM_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_KENLM_MODEL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/tables.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/words.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

// One of KenLM's binary files, searched in place. It keeps the bytes alive.
// Whatever they hold, a query stays within them, ends, and gives a finite
// score.
class KenlmModel final : public Model {
 public:
  // `name` stands for the file in messages. If the file has no words, the model
  // has those of `given_words` that it knows, each ended by a zero byte. Throws
  // FormatError.
  KenlmModel(Bytes file, std::string name, Bytes given_words = {});
  KenlmModel(const KenlmModel&) = delete;

  static bool IsIn(const ContainerReader& file,
                   std::string_view prefix = kModelPrefix);
  static std::shared_ptr<const KenlmModel> Read(const ContainerReader& file,
                                                std::string_view prefix);

  const kenlm::File& file() const { return file_; }
  const kenlm::Tables& tables() const { return *tables_; }
  const kenlm::Words& words() const { return words_; }
  // With a negative probability, and within the range of an ARPA file's values.
  static kenlm::Values Tame(kenlm::Values stored);

  const std::vector<uint64_t>& counts() const override { return counts_; }
  WordId vocabulary_size() const override { return words_.size(); }
  std::string_view Spelling(WordId word) const override {
    return words_.Spelling(word);
  }
  WordId Find(std::string_view word) const override {
    return words_.Find(word);
  }
  float UnigramScore(WordId word) const override;
  // A history is its length; its words, the latest first; and the back-off
  // weights of its last word, its last two, and so on. Unused cells are 0.
  int history_cells() const override { return 1 + 2 * max_length_; }
  void Start(Cell* history) const override;
  float Advance(const Cell* history, WordId word, Cell* next) const override;
  void Anticipate(const Cell* history, WordId word) const override;
  void AddSections(ContainerWriter& file,
                   std::string_view prefix) const override;

 private:
  kenlm::File file_;
  const std::unique_ptr<const kenlm::Tables> tables_;
  const kenlm::Words words_;
  const int max_length_;  // Of a history, in words.
  std::vector<uint64_t> counts_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_KENLM_MODEL_H_
