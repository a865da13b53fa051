#include "tensorflow_addons_like/core/util/lm/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/base/section.h"

namespace tfal::lm {
namespace {

constexpr std::string_view kSharesTag = "share";

// "00.", "01." and so on.
std::string PrefixOfPart(size_t index) {
  static_assert(kMaxMixedModels <= 100);
  return Concat(index / 10, index % 10, ".");
}

void Check(const Mixture::Models& models, const std::vector<double>& shares) {
  if (models.empty() || models.size() > kMaxMixedModels) {
    throw InvalidArgument(Concat("a mixture has from 1 to the limit of ",
                                 kMaxMixedModels, " models, not ",
                                 models.size()));
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (shares.size() != models.size() || !(std::abs(total - 1) < 1e-6) ||
      *std::min_element(shares.begin(), shares.end()) <= 0) {
    throw InvalidArgument("each model needs a positive share, of a total of 1");
  }
  for (const auto& model : models) {
    if (model == nullptr || dynamic_cast<const Mixture*>(model.get())) {
      throw InvalidArgument("a mixture's parts must be single models");
    }
  }
}

}  // namespace

Mixture::Mixture(Models models, std::vector<double> shares)
    : models_(std::move(models)), shares_(std::move(shares)) {
  Check(models_, shares_);
  for (size_t i = 0; i < models_.size(); ++i) {
    const Model& model = *models_[i];
    const float log_share = std::log(shares_[i]);
    parts_.push_back(
        {&model, log_share, history_cells_, model.vocabulary_size(), {}, {}});
    history_cells_ += model.history_cells();
    counts_.resize(std::max(counts_.size(), model.counts().size()));
    for (int n = 1; n < model.order(); ++n) counts_[n] += model.counts()[n];
  }
  std::stable_sort(parts_.begin(), parts_.end(),
                   [](const Part& a, const Part& b) { return a.end > b.end; });
  counts_[0] = parts_[0].end;
  for (size_t i = 1; i < parts_.size(); ++i) AddWords(parts_[i]);
}

void Mixture::AddWords(Part& part) {
  const WordId size = part.model->vocabulary_size();
  if (counts_[0] + size > UINT32_MAX) {
    throw InvalidArgument("the models have too many words to be mixed");
  }
  std::vector<WordId> union_ids = {kUnknownWord, kSentenceStart, kSentenceEnd};
  for (WordId id = kFirstOrdinaryWord; id < size; ++id) {
    const WordId known = Find(part.model->Spelling(id));
    union_ids.push_back(known != kUnknownWord ? known : counts_[0]++);
  }
  part.end = counts_[0];
  part.own_ids.assign(part.end, kUnknownWord);
  for (WordId id = 0; id < size; ++id) part.own_ids[union_ids[id]] = id;
  part.union_ids = std::move(union_ids);
}

std::string_view Mixture::Spelling(WordId word) const {
  for (const Part& part : parts_) {
    if (word < part.end) return part.model->Spelling(part.OwnId(word));
  }
  return {};
}

WordId Mixture::Find(std::string_view word) const {
  WordId found = parts_[0].model->Find(word);
  // While the union is being made, later parts have no ids yet.
  for (size_t i = 1; found == kUnknownWord && i < parts_.size() &&
                     !parts_[i].union_ids.empty();
       ++i) {
    found = parts_[i].union_ids[parts_[i].model->Find(word)];
  }
  return found;
}

template <typename Score>
inline float Mixture::Interpolate(WordId word, Score score) const {
  if (word >= vocabulary_size()) word = kUnknownWord;
  float terms[kMaxMixedModels];
  int count = 0;
  for (const Part& part : parts_) {
    const WordId own_id = part.OwnId(word);
    terms[count] = part.log_share + score(part, own_id);
    count += own_id != kUnknownWord || word == kUnknownWord;
  }
  if (count <= 1) return terms[0];
  std::swap(terms[0], *std::max_element(terms, terms + count));
  float sum = 1;
  for (int i = 1; i < count; ++i) sum += std::exp(terms[i] - terms[0]);
  return terms[0] + std::log(sum);
}

float Mixture::UnigramScore(WordId word) const {
  return Interpolate(word, [](const Part& part, WordId own_id) {
    return part.model->UnigramScore(own_id);
  });
}

void Mixture::Start(Cell* history) const {
  for (const Part& part : parts_) part.model->Start(history + part.first_cell);
}

float Mixture::Advance(const Cell* history, WordId word, Cell* next) const {
  return Interpolate(word, [=](const Part& part, WordId own_id) {
    return part.model->Advance(history + part.first_cell, own_id,
                               next + part.first_cell);
  });
}

void Mixture::Anticipate(const Cell* history, WordId word) const {
  for (const Part& part : parts_) {
    part.model->Anticipate(history + part.first_cell, part.OwnId(word));
  }
}

void Mixture::AddSections(ContainerWriter& file,
                          std::string_view prefix) const {
  SectionWriter section;
  section.Write<uint32_t>(shares_.size());
  for (const double share : shares_) section.Write<double>(share);
  file.Add(Concat(prefix, kSharesTag), section.Finish());
  for (size_t i = 0; i < models_.size(); ++i) {
    models_[i]->AddSections(file, PrefixOfPart(i));
  }
}

bool Mixture::IsIn(const ContainerReader& file) {
  return file.Has(Concat(kModelPrefix, kSharesTag));
}

std::shared_ptr<const Mixture> Mixture::Read(
    const ContainerReader& file,
    const std::function<std::shared_ptr<const Model>(std::string_view)>&
        read_part) {
  SectionReader section = file.Section(Concat(kModelPrefix, kSharesTag));
  std::vector<double> shares(section.ReadCount(sizeof(double)));
  Models models;
  for (double& share : shares) {
    share = section.Read<double>();
    models.push_back(read_part(PrefixOfPart(models.size())));
  }
  section.ExpectEnd();
  try {
    return std::make_shared<Mixture>(std::move(models), std::move(shares));
  } catch (const InvalidArgument& error) {
    section.Fail(error.what());
  }
}

}  // namespace tfal::lm
