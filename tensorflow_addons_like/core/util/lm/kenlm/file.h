// The header of a KenLM binary file, and the bounds of what follows it.
//
//     0  a line with the format's version, padded with zeros
//    56  known numbers
//    88  u8 order; at 92, f32 probing multiplier; at 96, u32 structure;
//        at 100, u8 whether it has words; at 104, u32 the structure's version
//   108  u64 count of n-grams for each order, padded to a multiple of 8
//        the structure's tables, without gaps: see probing.h and trie.h
//        perhaps the words, by id, each ended by a zero byte
//
// A scorer of DeepSpeech or Coqui has this in place of the words:
//
//     0  "EIRT"; at 4, i32 version; at 8, u8 whether its tokens are characters
//     9  f64 alpha; at 17, f64 beta
//    25  an automaton over the labels of an alphabet that the file lacks
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_FILE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"

namespace tfal::lm::kenlm {

// How every such file starts, whatever its version, and finished or not.
inline constexpr std::string_view kMagic = "mmap lm ";

struct Header {
  int order() const { return counts.size(); }

  bool is_trie;
  bool has_rest_costs;  // Only a probing file.
  bool is_quantised;    // These two only a trie.
  bool has_compressed_pointers;
  bool has_words;
  float probing_multiplier;
  // Of unigrams, bigrams and so on. None is more than the file has bits, so
  // sizes that are worked out from them cannot overflow.
  std::vector<uint64_t> counts;
};

// A scorer's alpha and beta: the factor of a natural log probability, and what
// is added for each token.
struct Weights {
  double lm_weight;
  double word_bonus;
};

// Hands out a file's parts from front to back. All errors are FormatErrors that
// start with the file's name.
class File {
 public:
  // Reads the header.
  File(Bytes bytes, std::string name);

  const Bytes& bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  const Header& header() const { return header_; }

  // The next `count` items of `size` bytes each, which last as long as bytes().
  const char* Take(uint64_t count, size_t size = 1);
  // Takes all the rest, if that is what a scorer has behind the tables.
  void TakeScorerTrailer();
  const std::optional<Weights>& weights() const { return weights_; }
  size_t position() const { return position_; }
  std::string_view rest() const { return bytes_.view().substr(position_); }

  [[noreturn]] void Fail(std::string_view cause) const;
  [[noreturn]] void FailAsCut() const;
  [[noreturn]] void FailAsDamaged(std::string_view sign) const;

 private:
  void ReadSignature();
  void ReadParameters();

  Bytes bytes_;
  std::string name_;
  size_t position_ = 0;
  Header header_;
  std::optional<Weights> weights_;
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_FILE_H_
