// From an estimate to our own format. The bytes do not depend on the memory or
// the number of shards. All of these throw FileError and InvalidArgument.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COMPILE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COMPILE_H_

#include <memory>
#include <string>

#include "tensorflow_addons_like/core/util/lm/estimate/estimate.h"
#include "tensorflow_addons_like/core/util/lm/estimate/workers.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"

namespace tfal::lm {

// Whether the workspace has room for the compiled model.
bool FitsInMemory(const Estimate& estimate);

// A model that does not fit is mapped from a temporary file.
std::shared_ptr<const NgramModel> Compile(const Estimate& estimate,
                                          const Workers& workers = {});

// Saves the file of Compile's model, which it neither holds nor maps. Replaces
// `path` as AtomicFile does.
void SaveCompiled(const Estimate& estimate, const std::string& path,
                  const Workers& workers = {});

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_COMPILE_H_
