#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_scorer.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <optional>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_reward.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/token_scorer.h"
#include "tensorflow_addons_like/core/util/lm/walker.h"

namespace tfal::ctc {
namespace {

class LexiconScorer final : public Scorer {
 public:
  explicit LexiconScorer(const Ingredients& in)
      : Scorer(in.labels, in.model),
        tables_(*in.lexicon),
        weights_(in.weights),
        key_has_history_(in.model && in.keys_have_history),
        reads_words_(in.labels.are_words()) {
    traits_.context_size = sizeof(Whole);
    traits_.writes_words = true;
    if (in.model != nullptr) {
      const double unknowns = std::max<int64_t>(tables_.unknown_count(), 1);
      tokens_.emplace(*walker_, weights_.unknown_penalty + std::log(unknowns));
      lowest_ = tables_.UnknownScore(in.model, weights_.unknown_penalty);
    }
    if (HotwordReward::IsNeeded(in)) hotwords_.emplace(in).Describe(traits_);
  }

  void Start(std::byte* context) const override {
    Whole& whole = *new (context) Whole{};
    whole.text_hash = kEmptyTextHash;
    if (tokens_) whole.history = tokens_->start();
    if (hotwords_) hotwords_->Start(whole.hotwords);
    whole.recombination_key = RecombinationKey(whole, labels_.blank());
  }

  int Ways(int32_t) const override { return reads_words_ ? 1 : kMaxWays; }

  int WaysAfter(const Context& context, int32_t label) const override {
    const auto node = tables_.Follow(WholeOf(context).node, label);
    return node == LexiconTables::kNowhere ? 0 : tables_.Ways(node);
  }

  void Extend(Move move, const std::byte* contexts, const uint32_t* parents,
              uint32_t count, std::byte* children) const override {
    for (uint32_t i = 0; i < count; ++i) {
      const auto& parent =
          *reinterpret_cast<const Whole*>(contexts + parents[i]);
      Whole& child = *new (children + i * sizeof(Whole)) Whole(parent);
      child.bias =
          reads_words_ ? ReadWord(move, child) : ReadPhone(move, child);
      child.recombination_key = RecombinationKey(child, LabelOf(move));
    }
  }

  StatePair GraphStates(const Context& context) const override {
    return {WholeOf(context).node, LexiconTables::kNowhere};
  }

  bool HaveOneKey(const Context& first, const Context& second) const override {
    const Whole &a = WholeOf(first), &b = WholeOf(second);
    return a.node == b.node && (!key_has_history_ || a.history == b.history) &&
           (!hotwords_ || hotwords_->HaveOneKey(a.hotwords, b.hotwords));
  }

  TextScores End(const Context& context) const override {
    TextScores scores;
    Whole whole = WholeOf(context);
    if (tokens_) {
      scores.sentence_end_score =
          tokens_->Score(lm::kSentenceEnd, whole.history);
      whole.lm_score += scores.sentence_end_score;
    }
    scores.text_hash = whole.text_hash;
    scores.cuts_hash = whole.overlaps_hash;
    scores.lm_score = whole.lm_score;
    scores.unknown_score = whole.unknown_score;
    scores.pronunciation_score = whole.pronunciation_score;
    scores.bias = tables_.IsInWord(whole.node) ? kImpossible : WordShare(whole);
    if (hotwords_) scores.bias += hotwords_->End(whole.hotwords, scores);
    return scores;
  }

 private:
  struct Whole : Context {
    double lm_score;
    double pronunciation_score;
    double hotword_share;
    float unknown_score;
    int32_t words;
    // Keeps apart the pronunciations whose sum could count a path twice.
    uint32_t overlaps_hash;
    LexiconTables::Node node;
    TokenScorer::State history;
    HotwordReward::State hotwords;
  };

  static const Whole& WholeOf(const Context& context) {
    return static_cast<const Whole&>(context);
  }

  // Both return the bias.
  double ReadWord(int32_t label, Whole& whole) const {
    ++whole.words;
    AddWord({label, tables_.TokenOf(label), 0, 0}, whole);
    return WordShare(whole) + whole.hotword_share;
  }
  double ReadPhone(Move move, Whole& whole) const {
    const LexiconTables::Node node = tables_.Follow(whole.node, LabelOf(move));
    const int way = WayOf(move);
    if (node == LexiconTables::kNowhere || way >= tables_.Ways(node) ||
        (way == 0 && !tables_.GoesOn(node))) {
      return kImpossible;
    }
    whole.words += !tables_.IsInWord(whole.node) && tables_.IsInWord(node);
    whole.node = node;
    if (way > 0) AddWord(tables_.WordAt(node, way), whole);
    // Mass is summed only where the results' tokens can stand for each other.
    whole.cuts_hash =
        MixHash(way + whole.overlaps_hash,
                static_cast<int64_t>(1e4 * whole.pronunciation_score));
    // The best that a word can add which goes on from here.
    const double look_ahead =
        tokens_ && tables_.IsInWord(whole.node)
            ? weights_.lm_weight * std::max(tables_.LookAhead(node), lowest_)
            : 0;
    return WordShare(whole) + whole.pronunciation_score + whole.hotword_share +
           look_ahead;
  }

  void AddWord(const LexiconTables::Word& word, Whole& whole) const {
    if (word.overlaps) {
      whole.overlaps_hash = MixHash(whole.overlaps_hash,
                                    uint64_t{whole.node} << 32 | whole.words) >>
                            32;
    }
    whole.node = tables_.after_word();
    whole.text_hash = MixHash(whole.text_hash, word.label);
    whole.pronunciation_score += word.log_probability;
    if (tokens_) {
      const double score = tokens_->Score(word.token, whole.history);
      whole.lm_score += score;
      if (word.token == lm::kUnknownWord) whole.unknown_score += score;
    }
    if (hotwords_) {
      whole.hotword_share = hotwords_->ExtendByWord(whole.hotwords, word.label);
    }
  }

  double WordShare(const Whole& whole) const {
    return weights_.lm_weight * whole.lm_score +
           weights_.word_bonus * whole.words;
  }

  uint64_t RecombinationKey(const Whole& whole, int32_t label) const {
    uint64_t key =
        MixHash(uint64_t{1} << 62 | label, uint64_t{whole.node} << 24);
    if (key_has_history_) key = MixHash(key, TokenScorer::Hash(whole.history));
    return hotwords_ ? hotwords_->RecombinationKey(whole.hotwords, key) : key;
  }

  const LexiconTables& tables_;
  const Weights weights_;
  const bool key_has_history_;
  const bool reads_words_;
  std::optional<TokenScorer> tokens_;
  std::optional<HotwordReward> hotwords_;
  float lowest_ = kImpossible;  // Of a look-ahead.
};

}  // namespace

std::unique_ptr<const Scorer> MakeLexiconScorer(const Ingredients& in) {
  return std::make_unique<LexiconScorer>(in);
}

}  // namespace tfal::ctc
