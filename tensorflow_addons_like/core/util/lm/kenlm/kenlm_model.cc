#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/probing.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/trie.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm {
namespace {

constexpr std::string_view kFileTag = "kenlm";
constexpr std::string_view kGivenWordsTag = "given";

std::unique_ptr<const kenlm::Tables> TakeTables(kenlm::File& file) {
  std::unique_ptr<const kenlm::Tables> tables;
  if (file.header().is_trie) {
    tables = std::make_unique<kenlm::TrieTables>(file);
  } else {
    tables = std::make_unique<kenlm::ProbingTables>(file);
  }
  file.TakeScorerTrailer();
  return tables;
}

float TameLog(float value) {
  if (std::abs(value) <= kMaxLogMagnitude) return value;
  return std::isfinite(value) ? std::copysign(kMaxLogMagnitude, value)
                              : kLogOfZero;
}

}  // namespace

KenlmModel::KenlmModel(Bytes file, std::string name, Bytes given_words)
    : file_(std::move(file), std::move(name)),
      tables_(TakeTables(file_)),
      words_(file_, *tables_, std::move(given_words)),
      max_length_(file_.header().order() - 1),
      counts_(file_.header().counts) {
  counts_[0] = words_.size();
}

bool KenlmModel::IsIn(const ContainerReader& file, std::string_view prefix) {
  return file.Has(Concat(prefix, kFileTag));
}

std::shared_ptr<const KenlmModel> KenlmModel::Read(const ContainerReader& file,
                                                   std::string_view prefix) {
  const std::string given_tag = Concat(prefix, kGivenWordsTag);
  return std::make_shared<KenlmModel>(
      file.Contents(Concat(prefix, kFileTag)), file.name(),
      file.Has(given_tag) ? file.Contents(given_tag) : Bytes());
}

void KenlmModel::AddSections(ContainerWriter& file,
                             std::string_view prefix) const {
  file.Add(Concat(prefix, kFileTag), file_.bytes());
  if (!file_.header().has_words) {
    file.Add(Concat(prefix, kGivenWordsTag), words_.Given());
  }
}

kenlm::Values KenlmModel::Tame(kenlm::Values stored) {
  return {TameLog(-std::abs(stored.log_probability)), TameLog(stored.backoff)};
}

float KenlmModel::UnigramScore(WordId word) const {
  kenlm::Values values;
  tables_->Lookup(words_.ToFile(word), nullptr, 0, &values);
  return ToNaturalLog(Tame(values).log_probability);
}

void KenlmModel::Start(Cell* history) const {
  const Cell empty[2 * kMaxOrder] = {};
  Advance(empty, kSentenceStart, history);
}

float KenlmModel::Advance(const Cell* history, WordId word, Cell* next) const {
  const int length = history[0];
  const Cell* const words = history + 1;
  const Cell* const backoffs = words + max_length_;
  const kenlm::FileId id = words_.ToFile(word);
  kenlm::Values found[kMaxOrder];
  const int matched = tables_->Lookup(id, words, length, found);
  float score = Tame(found[matched - 1]).log_probability;
  for (int i = matched - 1; i < length; ++i) score += FloatOf(backoffs[i]);

  int kept = std::min(matched, max_length_);
  while (kept > 0 && BitsOf(found[kept - 1].backoff) == BitsOf(-0.0f)) --kept;
  next[0] = kept;
  for (int i = 0; i < max_length_; ++i) {
    next[1 + i] = i >= kept ? 0 : i == 0 ? id : words[i - 1];
    next[1 + max_length_ + i] = i >= kept ? 0 : BitsOf(Tame(found[i]).backoff);
  }
  return ToNaturalLog(score);
}

void KenlmModel::Anticipate(const Cell* history, WordId word) const {
  tables_->Anticipate(words_.ToFile(word), history + 1, history[0]);
}

}  // namespace tfal::lm
