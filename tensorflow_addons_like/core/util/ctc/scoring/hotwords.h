#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

struct Hotword {
  std::string phrase;
  std::optional<double> weight;  // Otherwise the decoder's hotword_weight.

  bool operator==(const Hotword& other) const {
    return phrase == other.phrase && weight == other.weight;
  }
};

// Puts labels and phrases into the form in which they are matched: folded, with
// a space wherever a phrase may begin or end. A character of a script without
// spaces gets one on each side, and so does a label where there is no boundary.
class HotwordKeys {
 public:
  // `labels` must outlive the keys.
  explicit HotwordKeys(const Labels& labels);

  const std::string& OfLabel(int label) const { return keys_[label]; }
  // Empty if the labels cannot spell the phrase.
  std::string OfPhrase(std::string_view phrase) const;

 private:
  std::string SetApartUnspaced(std::string_view folded) const;
  std::string SplitIntoLabels(std::string_view folded) const;

  const Labels& labels_;
  std::vector<std::string> keys_;
  // Without a boundary: the folded spellings, sorted.
  std::vector<std::string> whole_labels_;
  size_t longest_label_ = 0;
};

// Finds every occurrence of a set of phrases as the text grows, by Aho and
// Corasick's automaton.
class Hotwords {
 public:
  using State = uint32_t;

  // Where the same phrase is given twice, the last counts. A phrase that is in
  // `base` too earns the difference, so that together they give its new weight.
  // Throws InvalidArgument.
  Hotwords(const std::vector<Hotword>& hotwords, double default_weight,
           const HotwordKeys& keys, const Hotwords* base = nullptr);

  State start() const { return start_; }

  // Returns the weights of the phrases that `key` completes.
  double Advance(std::string_view key, State& state) const {
    double reward = 0;
    for (const char byte : key) {
      if (byte == ' ' && trie_[state].after_space) continue;
      state = Next(state, byte);
      reward += trie_[state].reward;
    }
    return reward;
  }

  // An advance on the weight of a phrase that is partly spelled.
  float LookAhead(State state) const { return trie_[state].look_ahead; }

  // About phrases that the labels cannot spell; empty if there are none.
  const std::string& warning() const { return warning_; }

 private:
  struct Match {
    double reward = 0;  // For every phrase that ends here.
    float look_ahead = 0;
    State fallback : 31;  // The longest proper suffix that is in the trie.
    State after_space : 1;
  };
  using Trie = ByteTrie<Match>;

  State Next(State state, char byte) const {
    for (;; state = trie_[state].fallback) {
      const State child = trie_.Child(state, byte);
      if (child != Trie::kRoot || state == Trie::kRoot) return child;
    }
  }
  double WeightOf(std::string_view key) const;
  void LinkFallbacks(const std::vector<std::string_view>& keys);

  Trie trie_;
  State start_;
  std::string warning_;
};

// Throws InvalidArgument unless `weight` is a finite number of sane size.
void CheckWeight(double weight, std::string_view name);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_H_
