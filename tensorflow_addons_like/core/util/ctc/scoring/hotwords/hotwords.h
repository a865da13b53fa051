#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORDS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORDS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_forms.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/hotword_keys.h"

namespace tfal::ctc {

struct Hotword {
  std::string phrase;
  std::optional<double> weight;  // Otherwise the decoder's hotword_weight.
  // Whether results show `phrase` in place of what the labels wrote.
  bool as_written = false;
  // Only with a written form. Files and hosts' strings carry bonds among them,
  // so read them through SoundsOf and BondsOf.
  std::vector<std::string> sounds_like = {};

  bool operator==(const Hotword& other) const {
    return phrase == other.phrase && weight == other.weight &&
           as_written == other.as_written && sounds_like == other.sounds_like;
  }
};

// Words that belong together, as "twenty two" does. No phrase is written or
// found if it begins or ends inside them. It earns its weight all the same, or
// the search would garble the bond's other word to get it.
struct Bond {
  std::string_view words;
  // Of the bonds that begin at one place, the longest decides. So "hundred and
  // two hundred", which does not bind, undoes "hundred and two".
  bool binds;
};

// A sound-alike that begins with this noncharacter, U+FDD0, is a bond. One that
// begins with two does not bind.
inline constexpr std::string_view kBondSign = "\xef\xb7\x90";

std::vector<std::string> SoundsOf(const Hotword& hotword);
std::vector<Bond> BondsOf(const Hotword& hotword);  // They point into it.

// Finds every occurrence of a set of phrases as the text grows, by Aho and
// Corasick's automaton. Sets stack: an item's on a call's on a decoder's.
class Hotwords {
 public:
  using State = uint32_t;
  // Gives the weight of a phrase that has none, from one of its spellings.
  using DefaultWeight = std::function<double(std::string_view spelling)>;
  static constexpr int kMaxDepth = 3;

  // Where the same phrase is given twice, the last counts. A phrase that is in
  // `base` too earns the difference, so that together they give its new weight.
  // Throws InvalidArgument.
  Hotwords(const std::vector<Hotword>& hotwords,
           const DefaultWeight& default_weight,
           std::shared_ptr<const HotwordKeys> keys,
           std::shared_ptr<const Hotwords> base = nullptr);

  const HotwordKeys& keys() const { return *keys_; }
  // The set that this one adds to, or null.
  const Hotwords* base() const { return base_.get(); }

  State start() const { return start_; }
  // The size of the most negative weight, or 0.
  double penalty() const { return penalty_; }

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

  // Those of this set, and then of the sets under it.
  std::vector<const WrittenForms*> Forms() const;

  // About phrases that the labels cannot spell; empty if there are none.
  const std::string& warning() const { return warning_; }
  // About how much memory it takes, without its base.
  size_t bytes() const;

 private:
  struct Match {
    double reward = 0;  // For every phrase that ends here.
    float look_ahead = 0;
    State fallback : 31;  // The longest proper suffix that is in the trie.
    State after_space : 1;
  };
  using Trie = ByteTrie<Match>;
  struct Entry {
    std::string key;
    double weight;
    double reward;  // The weight, less what is earned on the way.
    // Kept only for one word with marks inside.
    std::string spelling;
  };

  State Next(State state, char byte) const {
    for (;; state = trie_[state].fallback) {
      const State child = trie_.Child(state, byte);
      if (child != Trie::kRoot || state == Trie::kRoot) return child;
    }
  }
  std::vector<Entry> Spell(const std::vector<Hotword>& hotwords,
                           const DefaultWeight& default_weight);
  const std::vector<std::string>* AlikesOf(const std::string& folded) const;
  void TakeBackFragments(std::vector<Entry>& entries) const;
  double WeightUnder(std::string_view key) const;
  void LinkFallbacks(const std::vector<std::string_view>& keys);

  const std::shared_ptr<const HotwordKeys> keys_;
  const std::shared_ptr<const Hotwords> base_;
  Trie trie_;
  State start_;
  double penalty_ = 0;
  std::optional<WrittenForms> forms_;
  // What sounds like each phrase, by its folded text.
  std::unordered_map<std::string, std::vector<std::string>> alikes_;
  std::string warning_;
};

// Throws InvalidArgument unless `weight` is a finite number of sane size.
void CheckWeight(double weight, std::string_view name);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORDS_H_
