#include "tensorflow_addons_like/core/util/lm/kenlm/trie_level.h"

#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"

namespace tfal::lm::kenlm {
namespace {

int DigitsOf(uint64_t number) { return number == 0 ? 0 : BitWidth(number); }

}  // namespace

TrieLevel::TrieLevel(File& file, int length, const Codebook& codebook,
                     int max_high_bits)
    : count_(file.header().counts[length - 1]),
      id_count_(file.header().counts[0] + 1),
      is_longest_(length == file.header().order()),
      codebook_(codebook) {
  const Header& header = file.header();
  word_ = AddField(DigitsOf(header.counts[0]));
  // Quantised values stand the other way round.
  const int backoff_bits = is_longest_ ? 0 : codebook.backoff_bits;
  if (header.is_quantised) backoff_ = AddField(backoff_bits);
  probability_ = AddField(codebook.probability_bits);
  if (!header.is_quantised) backoff_ = AddField(backoff_bits);
  if (!is_longest_) {
    const uint64_t child_count = header.counts[length];
    const int high_bits = header.has_compressed_pointers
                              ? TakeHighBits(file, child_count, max_high_bits)
                              : 0;
    pointer_ = AddField(DigitsOf(child_count) - high_bits);
  }
  // One more record ends the last one's children.
  records_ = file.Take(((count_ + 1) * record_bits_ + 7) / 8 + 8);
}

TrieLevel::Field TrieLevel::AddField(int bits) {
  record_bits_ += bits;
  return {record_bits_ - bits, bits};
}

// The file does not say how many bits moved to the table: it is the number that
// makes the file smallest.
int TrieLevel::TakeHighBits(File& file, uint64_t child_count,
                            int max_high_bits) {
  const int digits = DigitsOf(child_count);
  const auto added_bits = [&](int high_bits) -> int64_t {
    return 64 * (child_count >> (digits - high_bits)) -
           (count_ + 1) * high_bits;
  };
  int best = 0;
  for (int bits = 1; bits <= std::min(digits, max_high_bits); ++bits) {
    if (added_bits(bits) < added_bits(best)) best = bits;
  }
  high_values_ = (child_count >> (digits - best)) + 1;
  const size_t padding = -file.position() % 8;
  first_records_ = file.Take(8 * (high_values_ + 1) + 7) + padding + 8;
  return best;
}

uint64_t TrieLevel::Find(Records records, FileId word) const {
  if (records.end > count_) return kNoRecord;
  // low <= word < high throughout.
  FileId low = 0, high = id_count_;
  while (records.begin < records.end) {
    const uint64_t record = Guess(records, word, low, high);
    const FileId found = WordOf(record);
    if (found == word) return record;
    if (found < word) {
      records.begin = record + 1;
      low = found + 1;
    } else {
      records.end = record;
      high = found;
    }
  }
  return kNoRecord;
}

Values TrieLevel::ValuesOf(uint64_t record) const {
  const auto decode = [&](Field field, const char* floats) {
    const uint64_t value = Read(record, field);
    return floats == nullptr ? FloatOf(value)
                             : LoadLittleEndian<float>(floats + 4 * value);
  };
  return {decode(probability_, codebook_.probabilities),
          is_longest_ ? -0.0f : decode(backoff_, codebook_.backoffs)};
}

Records TrieLevel::ChildrenOf(uint64_t record) const {
  // The table's first entry is record 0.
  const auto high_bits_from = [this](uint64_t known, uint64_t of) {
    return known + CountWhile(high_values_ - 1 - known, [&](uint64_t i) {
             return FirstRecordWith(known + 1 + i) <= of;
           });
  };
  const uint64_t high = high_bits_from(0, record);
  const bool next_differs =
      high + 1 < high_values_ && FirstRecordWith(high + 1) <= record + 1;
  const uint64_t next_high =
      next_differs ? high_bits_from(high, record + 1) : high;
  return {high << pointer_.bits | Read(record, pointer_),
          next_high << pointer_.bits | Read(record + 1, pointer_)};
}

}  // namespace tfal::lm::kenlm
