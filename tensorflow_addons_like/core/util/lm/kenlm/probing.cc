#include "tensorflow_addons_like/core/util/lm/kenlm/probing.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::lm::kenlm {

HashTable::HashTable(File& file, uint64_t entries, size_t bucket_bytes)
    : bucket_bytes_(bucket_bytes) {
  const float multiplier = file.header().probing_multiplier;
  // The rounding of floats is part of the format.
  const float wanted = multiplier * static_cast<float>(entries);
  if (!(multiplier >= 1 && wanted < 1e18f)) {
    file.FailAsDamaged(Concat("its probing multiplier is ", multiplier));
  }
  size_ = std::max(entries + 1, static_cast<uint64_t>(wanted));
  reciprocal_ = UINT64_MAX / size_;
  buckets_ = file.Take(size_, bucket_bytes);
}

ProbingTables::ProbingTables(File& file) : file_(file) {
  const Header& header = file.header();
  const char* const fields = file.Take(8);
  id_count_ = LoadLittleEndian<uint32_t>(fields + 4);
  // The count leaves out an <unk> that KenLM added.
  if (LoadLittleEndian<uint32_t>(fields) != 0 || id_count_ == 0 ||
      id_count_ > header.counts[0] + 1) {
    file.FailAsDamaged("its vocabulary does not fit its header");
  }
  tables_.emplace_back(file, header.counts[0], 12);
  unigram_bytes_ = header.has_rest_costs ? 12 : 8;
  unigrams_ = file.Take(header.counts[0] + 1, unigram_bytes_);
  for (int length = 2; length <= header.order(); ++length) {
    tables_.emplace_back(file, header.counts[length - 1],
                         8 + (length < header.order() ? unigram_bytes_ : 4));
  }
}

FileId ProbingTables::CountWords() const {
  std::vector<bool> is_found(id_count_);
  for (uint64_t bucket = 0; bucket < TableOf(1).size(); ++bucket) {
    is_found[FindWord(TableOf(1).KeyAt(bucket), 0)] = true;
  }
  return std::count(is_found.begin() + 1, is_found.end(), true);
}

FileId ProbingTables::FindWord(uint64_t hash, FileId) const {
  const char* const stored = TableOf(1).Find(hash);
  const FileId id = stored != nullptr ? LoadLittleEndian<uint32_t>(stored) : 0;
  return id < id_count_ ? id : 0;
}

int ProbingTables::Lookup(FileId word, const FileId* history, int length,
                          Values* found) const {
  found[0] = LoadValues(unigrams_ + word * unigram_bytes_);
  uint64_t key = word;
  int count = 1;
  for (; count <= length; ++count) {
    key = TermOfSuffix(key) ^ TermOfFirstWord(history[count - 1]);
    const char* const stored = TableOf(count + 1).Find(key);
    if (stored == nullptr) break;
    found[count] = ValuesAt(stored, count + 1);
  }
  return count;
}

void ProbingTables::Anticipate(FileId word, const FileId* history,
                               int length) const {
  __builtin_prefetch(unigrams_ + word * unigram_bytes_);
  uint64_t key = word;
  for (int i = 0; i < length; ++i) {
    key = TermOfSuffix(key) ^ TermOfFirstWord(history[i]);
    const HashTable& table = TableOf(i + 2);
    table.Prefetch(table.Home(key));
  }
}

}  // namespace tfal::lm::kenlm
