#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SPELLING_MODEL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SPELLING_MODEL_H_

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/section.h"

namespace tfal::ctc {

// Prices a word that the language model lacks by how much it looks like those
// that it has: a trigram model over bytes, with Witten-Bell smoothing.
class SpellingModel {
 public:
  // The last two bytes of the word so far.
  using History = uint16_t;
  static constexpr History kWordStart = 0;

  // Each word counts once, since unknown words resemble the rare ones.
  explicit SpellingModel(const std::vector<std::string_view>& words = {});
  // Reads what Write wrote. Throws FormatError.
  explicit SpellingModel(SectionReader& in);
  void Write(SectionWriter& out) const;

  // The score of `byte` in natural logs, with a space for the word's end.
  float Score(char byte, History& history) const {
    return scores_[Advance(byte, history)];
  }

  static bool IsAfterOneByte(History history) { return history < kSymbols; }

 private:
  // Symbol 0 is the word's edge, and the rarest bytes share the last symbol.
  static constexpr int kSymbolBits = 6;
  static constexpr int kSymbols = 1 << kSymbolBits;
  static constexpr uint32_t kTrigrams = kSymbols * kSymbols * kSymbols;

  // Returns the index of the trigram.
  int Advance(char byte, History& history) const {
    const int trigram =
        history << kSymbolBits | symbols_[static_cast<uint8_t>(byte)];
    history = trigram % (kSymbols * kSymbols);
    return trigram;
  }
  void AssignSymbols(const std::vector<std::string_view>& words);
  void Estimate();

  std::array<uint8_t, 256> symbols_ = {};
  std::vector<std::pair<uint32_t, uint32_t>> counts_;  // By trigram, if any.
  std::vector<float> scores_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SPELLING_MODEL_H_
