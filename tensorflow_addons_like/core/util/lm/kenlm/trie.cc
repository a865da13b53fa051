#include "tensorflow_addons_like/core/util/lm/kenlm/trie.h"

#include <numeric>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::lm::kenlm {
namespace {

// For each order from 2. Unless the file is quantised, they are all empty.
std::vector<Codebook> TakeCodebooks(File& file) {
  constexpr int kMaxBits = 25;
  const int order = file.header().order();
  std::vector<Codebook> codebooks(order - 1);
  if (!file.header().is_quantised) return codebooks;
  const char* const fields = file.Take(8);
  const int probability_bits = LoadLittleEndian<uint8_t>(fields + 1);
  const int backoff_bits = LoadLittleEndian<uint8_t>(fields + 2);
  if (fields[0] != 2 || probability_bits > kMaxBits ||
      backoff_bits > kMaxBits) {
    file.FailAsDamaged("its quantisation is of no known kind");
  }
  for (int length = 2; length <= order; ++length) {
    Codebook& codebook = codebooks[length - 2];
    codebook.probability_bits = probability_bits;
    codebook.probabilities = file.Take(1 << probability_bits, sizeof(float));
    if (length == order) break;
    codebook.backoff_bits = backoff_bits;
    codebook.backoffs = file.Take(1 << backoff_bits, sizeof(float));
  }
  return codebooks;
}

}  // namespace

TrieTables::TrieTables(File& file) : file_(file) {
  const Header& header = file.header();
  const auto hash_count = LoadLittleEndian<uint64_t>(file.Take(8));
  if (hash_count > header.counts[0]) {
    file.FailAsDamaged("its vocabulary does not fit its header");
  }
  id_count_ = hash_count + 1;
  hashes_ = file.Take(header.counts[0], 8);
  const std::vector<Codebook> codebooks = TakeCodebooks(file);
  unigrams_ = file.Take(header.counts[0] + 2, kUnigramBytes);

  // Only the bigrams' block is sure to state the limit.
  int max_high_bits = 0;
  if (header.has_compressed_pointers && header.order() > 2) {
    if (file.rest().size() < 2) file.FailAsCut();
    if (file.rest()[0] != 0) {
      file.FailAsDamaged("its pointers are compressed in no known way");
    }
    max_high_bits = static_cast<uint8_t>(file.rest()[1]);
  }
  for (int length = 2; length <= header.order(); ++length) {
    levels_.emplace_back(file, length, codebooks[length - 2], max_high_bits);
  }
}

FileId TrieTables::CountWords() const {
  FileId count = 0;
  for (FileId word = 1; word < id_count_; ++word) {
    count += word == 1 || HashOf(word) != HashOf(word - 1);
  }
  return count;
}

FileId TrieTables::FindWord(uint64_t hash, FileId guess) const {
  FileId word = guess;
  if (word == 0 || word >= id_count_ || HashOf(word) != hash ||
      (word > 1 && HashOf(word - 1) == hash)) {
    word = 1 + CountWhile(id_count_ - 1,
                          [&](uint64_t i) { return HashOf(i + 1) < hash; });
    if (word == id_count_ || HashOf(word) != hash) return 0;
  }
  // A much-copied recipe lists </s> twice, and the n-grams use one of the two.
  for (FileId twin = word + 1;
       twin < id_count_ && twin < word + 4 && HashOf(twin) == hash; ++twin) {
    if (BigramsOf(twin).begin < BigramsOf(twin).end) return twin;
  }
  return word;
}

int TrieTables::Lookup(FileId word, const FileId* history, int length,
                       Values* found) const {
  found[0] = LoadValues(unigrams_ + word * kUnigramBytes);
  Records records = BigramsOf(word);
  for (int i = 0; i < length; ++i) {
    const TrieLevel& level = levels_[i];
    const uint64_t record = level.Find(records, history[i]);
    if (record == TrieLevel::kNoRecord) return i + 1;
    found[i + 1] = level.ValuesOf(record);
    if (i + 1 < length) records = level.ChildrenOf(record);
  }
  return length + 1;
}

void TrieTables::Anticipate(FileId word, const FileId* history,
                            int length) const {
  if (length > 0) levels_[0].Prefetch(BigramsOf(word), history[0]);
}

// Goes depth first, writing each n-gram's words from the back.
class TrieTables::Walk {
 public:
  Walk(const TrieTables& trie, const Visitor& visit, const Progress& progress)
      : trie_(trie),
        visit_(visit),
        progress_(progress),
        counts_(trie.file_.header().counts),
        total_(std::accumulate(counts_.begin() + 1, counts_.end(), 0.0)) {}

  void Run() {
    for (FileId word = 0; word < trie_.id_count_; ++word) {
      words_[kMaxOrder - 1] = word;
      Descend(trie_.BigramsOf(word), 2);
    }
    for (size_t n = 2; n <= counts_.size(); ++n) {
      Check(next_[n - 1] == counts_[n - 1], n);
    }
  }

 private:
  void Check(bool condition, int length) const {
    if (condition) return;
    trie_.file_.FailAsDamaged(
        Concat("its ", length, "-grams are out of order"));
  }

  void Descend(Records records, size_t length) {
    // Each record is met once, in the order of the file.
    Check(records.begin == next_[length - 1] && records.begin <= records.end &&
              records.end <= counts_[length - 1],
          length);
    next_[length - 1] = records.end;
    const TrieLevel& level = trie_.levels_[length - 2];
    FileId* const words = words_ + kMaxOrder - length;
    for (uint64_t record = records.begin; record < records.end; ++record) {
      const FileId word = level.WordOf(record);
      Check(
          word < trie_.id_count_ && (record == records.begin || word > *words),
          length);
      *words = word;
      visit_(words, length, level.ValuesOf(record));
      if (done_++ % (1 << 16) == 0) progress_(done_ / total_);
      if (length < counts_.size())
        Descend(level.ChildrenOf(record), length + 1);
    }
  }

  const TrieTables& trie_;
  const Visitor& visit_;
  const Progress& progress_;
  const std::vector<uint64_t>& counts_;
  const double total_;
  uint64_t done_ = 0;
  uint64_t next_[kMaxOrder] = {};
  FileId words_[kMaxOrder] = {};
};

void TrieTables::ForEachNgram(const Visitor& visit,
                              const Progress& progress) const {
  Walk(*this, visit, progress).Run();
}

}  // namespace tfal::lm::kenlm
