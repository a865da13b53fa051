#include "tensorflow_addons_like/core/util/lm/model_file.h"

#include <string_view>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

bool HasModel(const ContainerReader& file) {
  return NgramModel::IsIn(file) || KenlmModel::IsIn(file) ||
         Mixture::IsIn(file);
}

std::shared_ptr<const Model> ReadModel(const ContainerReader& file) {
  if (!HasModel(file)) {
    throw FormatError(
        Concat(file.name(), ": the file holds no language model"));
  }
  const auto read_single =
      [&file](std::string_view prefix) -> std::shared_ptr<const Model> {
    if (KenlmModel::IsIn(file, prefix)) return KenlmModel::Read(file, prefix);
    return NgramModel::Read(file, prefix);
  };
  if (Mixture::IsIn(file)) return Mixture::Read(file, read_single);
  return read_single(kModelPrefix);
}

}  // namespace tfal::lm
