// What KenLM's two structures, the probing tables and the trie, both answer.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TABLES_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TABLES_H_

#include <cstdint>
#include <functional>

#include "tensorflow_addons_like/core/util/base/little_endian.h"

namespace tfal::lm::kenlm {

// A word's number in the file. 0 is <unk>.
using FileId = uint32_t;

// Base-10 logs as they are stored: a probability's sign means nothing, and a
// damaged file may hold any bits.
struct Values {
  float log_probability;
  // -0.0 if no longer n-gram has this one as its context.
  float backoff;
};

inline Values LoadValues(const char* at) {
  return {LoadLittleEndian<float>(at), LoadLittleEndian<float>(at + 4)};
}

// Gets an n-gram's words, the earliest first.
using Visitor = std::function<void(const FileId* words, int length, Values)>;
// Gets the share of the work that is done, from 0 to 1, every few milliseconds.
// It cancels the work by throwing.
using Progress = std::function<void(double)>;

// A view of a File, which must outlive it. Whatever the bytes hold, a query
// with ids under id_count() stays within them, and ends.
class Tables {
 public:
  virtual ~Tables() = default;

  virtual FileId id_count() const = 0;
  // Leaves out <unk> and repeats.
  virtual FileId CountWords() const = 0;
  // The word with this hash, or 0. It is quickest if `guess` is right.
  virtual FileId FindWord(uint64_t hash, FileId guess) const = 0;
  // A hint that this FindWord will soon be asked for.
  virtual void AnticipateWord(uint64_t /*hash*/) const {}

  // Looks up `word` alone, and then after ever more of the `length` words of
  // `history`, which has the latest first and is shorter than the order. Writes
  // each n-gram's values until one is missing, and returns how many there were.
  virtual int Lookup(FileId word, const FileId* history, int length,
                     Values* found) const = 0;
  // A hint that this Lookup will soon be asked for.
  virtual void Anticipate(FileId word, const FileId* history,
                          int length) const = 0;

  // Visits every n-gram of two words or more. Throws FormatError if the tables
  // contradict themselves.
  virtual void ForEachNgram(const Visitor& visit,
                            const Progress& progress) const = 0;
  // Roughly how many word sequences that has to try in vain.
  virtual double GuessesToList() const = 0;
};

}  // namespace tfal::lm::kenlm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_KENLM_TABLES_H_
