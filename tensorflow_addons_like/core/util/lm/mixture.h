#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MIXTURE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MIXTURE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

// Linear interpolation over the union of some models' words:
//
//   P(word | history) = sum of share * P_model(word | history)
//
// A model gives 0 to a word that only others have, and reads it as <unk> in a
// history. <unk> is a word that all have, so if each model's probabilities sum
// to 1, so do the mixture's.
class Mixture final : public Model {
 public:
  using Models = std::vector<std::shared_ptr<const Model>>;

  // Keeps the models alive, and copies none of their n-grams or spellings.
  // Throws InvalidArgument unless the shares are positive and sum to 1, and no
  // model is itself a mixture.
  Mixture(Models models, std::vector<double> shares);

  static bool IsIn(const ContainerReader& file);
  // `read_part` gives the model whose tags have a prefix. Throws FormatError.
  static std::shared_ptr<const Mixture> Read(
      const ContainerReader& file,
      const std::function<std::shared_ptr<const Model>(std::string_view)>&
          read_part);

  const Models& models() const { return models_; }
  const std::vector<double>& shares() const { return shares_; }

  // The words of the union, and then the sums of the models' counts.
  const std::vector<uint64_t>& counts() const override { return counts_; }
  WordId vocabulary_size() const override { return counts_[0]; }
  std::string_view Spelling(WordId word) const override;
  WordId Find(std::string_view word) const override;
  float UnigramScore(WordId word) const override;
  int history_cells() const override { return history_cells_; }
  void Start(Cell* history) const override;
  float Advance(const Cell* history, WordId word, Cell* next) const override;
  void Anticipate(const Cell* history, WordId word) const override;
  void AddSections(ContainerWriter& file,
                   std::string_view prefix) const override;

 private:
  // The words of the largest vocabulary keep their ids in the union, so that a
  // small model is mixed with a large one in the time of the small one.
  struct Part {
    // kUnknownWord if the model lacks the union's `word`.
    WordId OwnId(WordId word) const {
      if (word >= end) return kUnknownWord;
      return own_ids.empty() ? word : own_ids[word];
    }

    const Model* model;
    float log_share;
    int first_cell;
    WordId end;  // Past its last word in the union.
    // By the union's id, and the reverse. Both are empty for the largest.
    std::vector<WordId> own_ids;
    std::vector<WordId> union_ids;
  };

  void AddWords(Part& part);
  // `score(part, own_id)` is called for every part, also one that lacks `word`.
  template <typename Score>
  float Interpolate(WordId word, Score score) const;

  Models models_;
  std::vector<double> shares_;
  std::vector<Part> parts_;  // The largest vocabulary first.
  std::vector<uint64_t> counts_;
  int history_cells_ = 0;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MIXTURE_H_
