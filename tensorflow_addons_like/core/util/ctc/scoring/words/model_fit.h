#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_FIT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_FIT_H_

#include <atomic>
#include <cstdint>

namespace tfal::ctc {

// Watches a decoder's first results for a model that cannot apply to them,
// which its words and the labels alone need not show. Safe to share.
class ModelFit {
 public:
  // Takes a result's scores. Returns a warning at most once, and otherwise "".
  const char* Note(double lm_score, double unknown_score) {
    if (total_.load(std::memory_order_relaxed) > kEnough) return "";
    const int64_t total = total_ += Cost(lm_score);
    const int64_t unknown = unknown_ += Cost(unknown_score);
    if (unknown < kLeast || unknown < kMostUnknown * total ||
        total_.exchange(kWarned) >= kWarned) {
      return "";
    }
    return "the language model lacks most of what is decoded, so it makes the "
           "text worse. Use a model of this language, built from text that is "
           "written as the labels write it (tfal lm build --labels), and check "
           "lm_unit and word_boundary";
  }

 private:
  // In nats. An unknown word costs about 20, and a known one about 6.
  static constexpr int64_t kLeast = 100;
  static constexpr int64_t kEnough = 10000;
  static constexpr int64_t kWarned = int64_t{1} << 60;
  static constexpr double kMostUnknown = 0.8;

  static int64_t Cost(double score) {
    return score < -1e9 ? 1e9 : score < 0 ? -score : 0;
  }

  std::atomic<int64_t> total_{0};
  std::atomic<int64_t> unknown_{0};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_MODEL_FIT_H_
