// The model in a saved file, of whichever kind. Model::AddTo writes it.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_FILE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_FILE_H_

#include <memory>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::lm {

bool HasModel(const ContainerReader& file);
// The model shares the file's bytes. Throws FormatError, also if there is none.
std::shared_ptr<const Model> ReadModel(const ContainerReader& file);

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_MODEL_FILE_H_
