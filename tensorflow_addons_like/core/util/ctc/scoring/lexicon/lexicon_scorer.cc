#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_scorer.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <optional>
#include <unordered_map>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_reward.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/token_scorer.h"
#include "tensorflow_addons_like/core/util/lm/walker.h"

namespace tfal::ctc {
namespace {

// About what a model charges for its rarest words.
constexpr float kLowestUnknownScore = -15;
// A word is not scored if it would lose even with this much over its unigram
// score, which few words get from their history.
constexpr float kMostFromHistory = 3;

class LexiconScorer final : public Scorer {
 public:
  explicit LexiconScorer(const Ingredients& in)
      : Scorer(in.labels, in.model),
        tables_(*in.lexicon),
        weights_(in.weights),
        key_has_history_(in.model && in.keys_have_history),
        reads_words_(in.labels.are_words()) {
    traits_.context_size = sizeof(Whole);
    traits_.constrains = traits_.has_lexicon = true;
    if (in.model != nullptr) {
      // The words that the model lacks share its probability for <unk>.
      const double unknowns = std::max<int64_t>(tables_.unknown_count(), 1);
      tokens_.emplace(*walker_, kLowestUnknownScore,
                      weights_.unknown_penalty + std::log(unknowns));
      if (tables_.unknown_count() > 0) lowest_ = tokens_->unknown_score();
    }
    if (HotwordReward::IsNeeded(in)) hotwords_.emplace(in);
    for (const Hotwords* set = in.hotwords; set != nullptr; set = set->base()) {
      for (const auto& [word, advance] : set->first_words())
        Favour(word, advance);
    }
  }

  void Start(std::byte* context) const override {
    Whole& whole = *new (context) Whole{};
    whole.text_hash = kEmptyTextHash;
    whole.followers = tables_.Followers(whole.node);
    if (tokens_) whole.history = tokens_->start();
    if (hotwords_) hotwords_->Start(whole.hotwords);
    whole.recombination_key = RecombinationKey(whole, labels_.blank());
  }

  int Ways(int32_t) const override { return reads_words_ ? 1 : kMaxWays; }

  WayRange WaysAfter(const Context& context, int32_t label,
                     double room) const override {
    const Whole& whole = WholeOf(context);
    if ((whole.followers & tables_.Bit(label)) == 0) return {0, 0};
    const LexiconTables::Node node = tables_.Follow(whole.node, label);
    if (node == LexiconTables::kNowhere) return {0, 0};
    if (!tables_.IsInWord(node)) return {0, 1};
    const double least =
        whole.look_ahead - room -
        (tables_.IsInWord(whole.node) ? 0 : weights_.word_bonus);
    WayRange ways = {tables_.Followers(node) == 0 || LookAhead(node) < least,
                     tables_.Ways(node)};
    for (int way = 1; way < ways.end && tokens_; ++way) {
      const LexiconTables::Word& word = tables_.WordAt(node, way);
      const float hope = std::max(word.unigram, lowest_) + kMostFromHistory;
      if (!hotwords_ && weights_.lm_weight * hope < least)
        return {ways.begin, way};
      tokens_->Anticipate(word.token, whole.history);
    }
    return ways;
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

  bool CanEnd(const Context& context) const override {
    return !tables_.IsInWord(WholeOf(context).node);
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
    scores.lm_score = whole.lm_score;
    scores.unknown_score = whole.unknown_score;
    scores.pronunciation_score = whole.pronunciation_score;
    scores.bias = !CanEnd(context) ? kImpossible : WordShare(whole);
    if (hotwords_) scores.bias += hotwords_->End(whole.hotwords, scores);
    return scores;
  }

 private:
  struct Whole : Context {
    double lm_score;
    double pronunciation_score;
    double hotword_share;
    double look_ahead;
    uint64_t followers;
    float unknown_score;
    int32_t words;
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
        (way == 0 && tables_.Followers(node) == 0)) {
      return kImpossible;
    }
    whole.words += !tables_.IsInWord(whole.node) && tables_.IsInWord(node);
    whole.node = node;
    if (way > 0) AddWord(tables_.WordAt(node, way), whole);
    whole.followers = tables_.Followers(whole.node);
    // Mass is summed only where the results' tokens can stand for each other.
    whole.cuts_hash =
        MixHash(way, static_cast<int64_t>(1e4 * whole.pronunciation_score));
    whole.look_ahead = tables_.IsInWord(whole.node) ? LookAhead(node) : 0;
    return WordShare(whole) + whole.pronunciation_score + whole.hotword_share +
           whole.look_ahead;
  }

  // The best that a word can add which goes on from the node.
  double LookAhead(LexiconTables::Node node) const {
    const double usual =
        tokens_
            ? weights_.lm_weight * std::max(tables_.LookAhead(node), lowest_)
            : 0;
    if (favoured_.empty()) return usual;
    const auto found = favoured_.find(node);
    return found == favoured_.end() ? usual : std::max(usual, found->second);
  }

  // Keeps a rare hotword in the beam until its reward is due.
  void Favour(int32_t word, float advance) {
    const lm::WordId token = tables_.TokenOf(word);
    const double unigram = !tokens_ ? 0
                           : token == lm::kUnknownWord
                               ? tokens_->unknown_score()
                               : walker_->model().UnigramScore(token);
    tables_.ForEachPrefixOf(word, [&](LexiconTables::Node node, float share) {
      const double score = weights_.lm_weight * unigram + share * advance;
      double& best = favoured_.emplace(node, score).first->second;
      best = std::max(best, score);
    });
  }

  void AddWord(const LexiconTables::Word& word, Whole& whole) const {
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
  std::unordered_map<LexiconTables::Node, double> favoured_;
  float lowest_ = kImpossible;  // Of a look-ahead.
};

}  // namespace

std::unique_ptr<const Scorer> MakeLexiconScorer(const Ingredients& in) {
  return std::make_unique<LexiconScorer>(in);
}

}  // namespace tfal::ctc
