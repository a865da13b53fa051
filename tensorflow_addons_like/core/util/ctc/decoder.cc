#include "tensorflow_addons_like/core/util/ctc/decoder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/compose.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/rare_words.h"

namespace tfal::ctc {
namespace {

// The first `count` results whose texts differ after `rewrite`.
template <typename Rewrite>
std::vector<Hypothesis> Distinct(std::vector<Hypothesis> results, size_t count,
                                 Rewrite rewrite) {
  std::vector<Hypothesis> distinct;
  std::unordered_set<std::string> texts;
  for (Hypothesis& result : results) {
    rewrite(result);
    if (texts.insert(result.text).second) distinct.push_back(std::move(result));
    if (distinct.size() == count) break;
  }
  return distinct;
}

DecoderSpec Checked(DecoderSpec spec) {
  CheckBeamWidth(spec.search.beam_width);
  spec.search.selection.Check();
  if (std::isnan(spec.search.beam_margin)) {
    throw InvalidArgument("beam_margin is NaN");
  }
  CheckWeight(spec.weights.lm_weight, "lm_weight");
  CheckWeight(spec.weights.word_bonus, "word_bonus");
  CheckWeight(spec.weights.unknown_penalty, "unknown_penalty");
  CheckWeight(spec.hotword_weight.value_or(0), "hotword_weight");
  if (spec.weights.lm_weight < 0) {
    throw InvalidArgument(Concat("lm_weight is ", spec.weights.lm_weight,
                                 ", but must not be negative"));
  }
  if (const auto rate = spec.frame_rate;
      rate && !(*rate > 0 && std::isfinite(*rate))) {
    throw InvalidArgument(
        Concat("frame_rate is ", *rate, ", but must be finite and above 0"));
  }
  if (spec.pattern && spec.vocabulary) {
    throw InvalidArgument(
        "pattern and vocabulary do not combine; put the words into the "
        "pattern, as (one|two)");
  }
  if (spec.lexicon && (spec.pattern || spec.vocabulary)) {
    throw InvalidArgument(Concat(
        spec.pattern ? "pattern and lexicon" : "lexicon and vocabulary",
        " do not combine; cut the lexicon down to the words that may come"));
  }
  if (spec.lexicon && spec.lm_unit == LmUnit::kLabel) {
    throw InvalidArgument(
        "with a lexicon the model scores its words, so lm_unit must be "
        "\"word\"");
  }
  return spec;
}

size_t CountPhrases(const std::vector<Hotword>& hotwords) {
  std::unordered_set<std::string_view> phrases(hotwords.size());
  for (const Hotword& hotword : hotwords) phrases.insert(hotword.phrase);
  phrases.erase("");  // It pads a host's lists.
  return phrases.size();
}

template <typename Table, typename... Arguments>
std::shared_ptr<const Table> Make(Arguments&&... arguments) {
  return std::make_shared<const Table>(std::forward<Arguments>(arguments)...);
}

// Gives a result the words of the lexicon, which may be null, and the hotwords'
// written forms.
void Rewrite(const LexiconTables* lexicon, Respeller respeller,
             Hypothesis& result) {
  if (lexicon == nullptr) return std::move(respeller).Respell(result);
  std::vector<Token> phones = std::move(result.tokens);
  result.tokens = WordReader(*lexicon).ReadAll(phones);
  const Labels& words = *lexicon->word_labels();
  std::string draft;
  ExtendDraft(words, result.tokens, draft);
  result.text = FinishDraft(words, std::move(draft));
  result.words = SplitWords(words, result.tokens);
  std::move(respeller).Respell(result);
  result.tokens = std::move(phones);
}

}  // namespace

// For a large alphabet they take longer to build than the rest of a decoder,
// and most decoders never see a hotword. As with idle_, there is no lock.
class Decoder::LazyKeys {
 public:
  explicit LazyKeys(std::shared_ptr<const Labels> labels)
      : labels_(std::move(labels)) {}
  ~LazyKeys() { delete keys_.load(); }

  const HotwordKeys& Get() const {
    if (keys_.load() == nullptr) {
      const HotwordKeys* none = nullptr;
      const auto* built = new HotwordKeys(*labels_);
      if (!keys_.compare_exchange_strong(none, built)) delete built;
    }
    return *keys_.load();
  }

 private:
  const std::shared_ptr<const Labels> labels_;
  mutable std::atomic<const HotwordKeys*> keys_{nullptr};
};

// All that compiling a list of hotwords reads.
struct Decoder::HotwordRecipe {
  std::shared_ptr<const LazyKeys> keys;
  bool may_rewrite;
  std::optional<double> weight;
  AutoRule rule;
  std::optional<Ingredients> charges;  // Only for "auto" with a model.

  bool operator==(const HotwordRecipe& other) const {
    return std::tie(keys, may_rewrite, weight, rule, charges) ==
           std::tie(other.keys, other.may_rewrite, other.weight, other.rule,
                    other.charges);
  }

  std::shared_ptr<const Hotwords> Compile(
      const std::vector<Hotword>& hotwords,
      std::shared_ptr<const Hotwords> base = nullptr) const {
    for (const Hotword& hotword : hotwords) {
      if (may_rewrite || hotword.sounds_like.empty()) continue;
      throw InvalidArgument(Concat("the hotword \"", RepairUtf8(hotword.phrase),
                                   "\" has sounds_like, but under a pattern "
                                   "the text is never rewritten"));
    }
    const std::shared_ptr<const HotwordKeys> built(keys, &keys->Get());
    const auto plain = charges ? ComposeScorer(*charges) : nullptr;
    const AutoWeigher weigher(rule, *built, weight ? 1 : CountPhrases(hotwords),
                              plain.get(),
                              charges ? charges->weights.lm_weight : 0);
    const auto default_weight = [&](std::string_view spelling) {
      return weight ? *weight : weigher.Weigh(spelling);
    };
    return Make<Hotwords>(hotwords, default_weight, built, std::move(base));
  }
};

// `build` is given what `inputs` lists of a decoder, and no decoder. So a table
// cannot come to depend on an option without being built again when it changes.
template <typename Table, typename Inputs, typename Build>
std::shared_ptr<const Table> Decoder::Share(
    const Decoder* similar, const std::shared_ptr<const Table> Decoder::* table,
    Inputs inputs, Build build) const {
  if (similar && inputs(*similar) == inputs(*this)) return similar->*table;
  return std::apply(build, inputs(*this));
}

Decoder::Decoder(DecoderSpec spec, const Decoder* similar,
                 const ContainerReader* saved)
    : spec_(Checked(std::move(spec))),
      visual_order_(spec_.direction == Direction::kRightToLeft
                        ? Make<VisualOrder>(labels())
                        : nullptr),
      words_(Share(
          similar, &Decoder::words_,
          [](const Decoder& x) {
            // A lexicon finds its own words in the model.
            return std::tuple(
                &x.labels(), x.spec_.lexicon ? nullptr : x.spec_.model.get(),
                x.spec_.lm_unit, x.spec_.vocabulary, x.spec_.vocabulary_allows);
          },
          [saved](const Labels* labels, const auto&... rest) {
            return Make<WordTables>(*labels, rest..., saved);
          })),
      pattern_(Share(
          similar, &Decoder::pattern_,
          [](const Decoder& x) {
            return std::tie(x.spec_.pattern, x.spec_.labels);
          },
          [](auto& regex, auto& labels) {
            return regex ? Make<PatternTables>(*regex, *labels) : nullptr;
          })),
      lexicon_(Share(
          similar, &Decoder::lexicon_,
          [](const Decoder& x) {
            return std::tie(x.spec_.lexicon, x.spec_.labels, x.spec_.model);
          },
          [](auto& lexicon, auto& labels, auto& model) {
            return lexicon ? Make<LexiconTables>(*lexicon, *labels, model.get())
                           : nullptr;
          })),
      policy_(ChoosePolicy()),
      hotword_keys_(Share(
          similar, &Decoder::hotword_keys_,
          [](const Decoder& x) { return std::tie(x.text_labels()); },
          [](auto& labels) { return Make<LazyKeys>(labels); })),
      hotwords_(Share(
          similar, &Decoder::hotwords_,
          [](const Decoder& x) {
            return std::tuple(x.RecipeWith(x.spec_.hotword_weight),
                              x.spec_.hotwords);
          },
          [](const HotwordRecipe& recipe, const auto& list) {
            return list.empty() ? nullptr : recipe.Compile(list);
          })),
      listed_cases_(Share(
          similar, &Decoder::listed_cases_,
          [](const Decoder& x) {
            return std::tie(x.spec_.vocabulary, x.spec_.labels,
                            x.hotword_keys_);
          },
          [](auto& words, auto& labels, auto& keys) {
            return words && labels->has_both_cases() && MeansCapitals(*words)
                       ? WrittenForms::OfVocabulary(*words, keys->Get())
                       : nullptr;
          })),
      scorer_(ComposeScorer(IngredientsWith(nullptr))) {}

std::optional<Policy> Decoder::ChoosePolicy() const {
  if (pattern_) return PatternPolicy(pattern_->graph());
  if (lexicon_)
    return LexiconPolicy(*lexicon_, spec_.model.get(), spec_.weights);
  if (!words_->graph()) return std::nullopt;
  return VocabularyPolicy(*words_->graph(), spec_.vocabulary->size(),
                          spec_.model && spec_.weights.lm_weight > 0);
}

Decoder::~Decoder() {
  for (std::atomic<Decoding*>& decoding : idle_) delete decoding.load();
}

int64_t Decoder::CoveringK() const {
  // A constraint may forbid all of a frame's best labels.
  const int64_t size = spec_.search.selection.size, all = labels().size();
  return policy_ || size == 0 || size >= all ? all : size + 1;
}

std::vector<std::string> Decoder::Warnings() const {
  std::vector<std::string> warnings =
      lexicon_ ? lexicon_->warnings() : words_->warnings();
  if (pattern_ && !pattern_->warning().empty()) {
    warnings.push_back(pattern_->warning());
  }
  if (hotwords_ && !hotwords_->warning().empty()) {
    warnings.push_back(hotwords_->warning());
  }
  return warnings;
}

std::shared_ptr<const Hotwords> Decoder::CompileHotwords(
    std::vector<Hotword> hotwords,
    std::shared_ptr<const Hotwords> shared) const {
  if (hotwords.empty()) return shared;
  if (!shared) {
    shared = hotwords_;
  } else if (shared->base() != hotwords_.get()) {
    throw InvalidArgument("an item's hotwords add to a call's, and no others");
  }
  return hotword_cache_.Get(
      std::move(hotwords), shared.get(), [&](const auto& list) {
        return RecipeWith(spec_.hotword_weight).Compile(list, shared);
      });
}

std::shared_ptr<const Hotwords> Decoder::CompileForFinding(
    const std::vector<Hotword>& phrases) const {
  const std::shared_ptr<const HotwordKeys> keys(hotword_keys_,
                                                &hotword_keys_->Get());
  if (!spec_.model || spec_.weights.lm_weight == 0) {
    return PayRareWords(phrases, spec_.hotwords, keys, nullptr);
  }
  const auto scorer = ComposeScorer(PlainIngredients(*text_labels()));
  // A constraint brings back any label that it needs, whatever the margin.
  const float margin = spec_.search.selection.margin;
  const bool keeps_clear_labels =
      !policy_ && margin >= 0 && margin <= kMostOnAGuess;
  const Charges charges = {*spec_.model, *scorer, spec_.weights.lm_weight,
                           keeps_clear_labels};
  return PayRareWords(phrases, spec_.hotwords, keys, &charges);
}

Decoder::HotwordRecipe Decoder::RecipeWith(std::optional<double> weight) const {
  HotwordRecipe recipe = {hotword_keys_, may_rewrite(), weight, spec_.auto_rule,
                          std::nullopt};
  if (!weight && spec_.model)
    recipe.charges.emplace(PlainIngredients(*text_labels()));
  return recipe;
}

Ingredients Decoder::PlainIngredients(const Labels& labels) const {
  Ingredients ingredients = {labels, *words_, spec_.model.get(), spec_.lm_unit,
                             spec_.weights};
  ingredients.graph = words_->graph();
  ingredients.lexicon = lexicon();
  return ingredients;
}

std::shared_ptr<const Scorer> Decoder::ScorerWith(
    const Hotwords* hotwords) const {
  if (hotwords == nullptr && !scorer_->traits().is_for_one_search)
    return scorer_;
  return ComposeScorer(IngredientsWith(hotwords));
}

Ingredients Decoder::IngredientsWith(const Hotwords* hotwords) const {
  Ingredients ingredients = PlainIngredients(labels());
  ingredients.hotwords = hotwords ? hotwords : hotwords_.get();
  if (pattern_) ingredients.graph = &pattern_->graph();
  return ingredients;
}

Respeller Decoder::RespellerWith(const Hotwords* hotwords) const {
  if (hotwords == nullptr) hotwords = hotwords_.get();
  if (!may_rewrite() || (!hotwords && !listed_cases_)) return Respeller();
  return Respeller(
      hotword_keys_->Get(),
      hotwords ? hotwords->Forms() : std::vector<const WrittenForms*>(),
      listed_cases_.get());
}

Hypothesis Decoder::Decode(const Emissions& emissions, const Hotwords* hotwords,
                           const Heartbeat& heartbeat) const {
  return std::move(
      DecodeInDirection(emissions, std::nullopt, hotwords, heartbeat)[0]);
}

std::vector<Hypothesis> Decoder::DecodeNbest(const Emissions& emissions,
                                             int64_t count,
                                             const Hotwords* hotwords,
                                             const Heartbeat& heartbeat) const {
  CheckNbest(count);
  return DecodeInDirection(emissions, count, hotwords, heartbeat);
}

RightToLeft Decoder::OpenRightToLeft(const Emissions& emissions,
                                     const Heartbeat& heartbeat) const {
  return {labels(),
          *visual_order_,
          emissions,
          spec_.search.input_type,
          spec_.search.selection,
          heartbeat};
}

std::vector<Hypothesis> Decoder::DecodeInDirection(
    const Emissions& emissions, std::optional<int64_t> nbest,
    const Hotwords* hotwords, const Heartbeat& heartbeat) const {
  const auto search = [&](const Emissions& in_order) {
    return DecodeInOrder(in_order, nbest, hotwords, heartbeat);
  };
  if (!visual_order_) return search(emissions);
  return Distinct(OpenRightToLeft(emissions, heartbeat).Decode(search).results,
                  nbest.value_or(1), [](Hypothesis&) {});
}

std::vector<Hypothesis> Decoder::DecodeInOrder(
    const Emissions& emissions, std::optional<int64_t> nbest,
    const Hotwords* hotwords, const Heartbeat& heartbeat) const {
  const int64_t count = nbest.value_or(1);
  auto decoding =
      Search(emissions, nbest ? Decoding::Goal::kNbest : Decoding::Goal::kBest,
             /*records=*/false, hotwords, heartbeat);
  std::vector<Hypothesis> results = Results(*decoding, count, hotwords);
  Keep(std::move(decoding));
  if (!nbest || emissions.frames <= kHorizon) return results;
  // On a long input old rivals fill that beam, and crowd out better texts.
  // Without this second search the speech sets, joined in tens, had 2,094 word
  // errors with the model in place of 2,050.
  decoding = Search(emissions, Decoding::Goal::kBest, /*records=*/false,
                    hotwords, heartbeat);
  const char* warning = std::exchange(results[0].warning, "");
  for (Hypothesis& result : Results(*decoding, count, hotwords)) {
    if (!*warning) warning = result.warning;
    results.emplace_back(std::move(result)).warning = "";
  }
  Keep(std::move(decoding));
  std::stable_sort(results.begin(), results.end(),
                   [](auto& a, auto& b) { return a.score > b.score; });
  results[0].warning = warning;
  return Distinct(std::move(results), count, [](Hypothesis&) {});
}

std::pair<Hypothesis, Lattice> Decoder::DecodeLattice(
    const Emissions& emissions, const Hotwords* hotwords,
    const Heartbeat& heartbeat, double most_lag) const {
  auto decoding = Search(emissions, Decoding::Goal::kBest, /*records=*/true,
                         hotwords, heartbeat);
  Hypothesis best = std::move(Results(*decoding, 1, hotwords)[0]);
  Ingredients ingredients = IngredientsWith(hotwords);
  // Each path has its own lm_score for rescoring, whatever the model's weight.
  ingredients.keys_have_history = true;
  Lattice lattice = decoding->FinishLattice(
      *ComposeScorer(ingredients), lexicon(), spec_.weights.lm_weight,
      RespellerWith(hotwords), most_lag, heartbeat);
  Keep(std::move(decoding));
  return {std::move(best), std::move(lattice)};
}

void Decoder::CheckNbest(int64_t count) {
  if (count < 1) {
    throw InvalidArgument(
        Concat("the n-best size is ", count, ", but must be at least 1"));
  }
}

std::vector<Hypothesis> Decoder::Results(Decoding& decoding, int64_t count,
                                         const Hotwords* hotwords) const {
  const Respeller respeller = RespellerWith(hotwords);
  const bool rewrites = lexicon_ || respeller.has_forms();
  const bool may_merge = rewrites && count > 1;
  std::vector<Hypothesis> results = decoding.search().Results(
      may_merge ? std::numeric_limits<int64_t>::max() : count);
  if (rewrites) {
    results = Distinct(std::move(results), count, [&](Hypothesis& result) {
      Rewrite(lexicon(), respeller, result);
    });
  }
  if (const BestClasses* classes = decoding.best_classes()) {
    for (Hypothesis& result : results) {
      result.discards = classes->Discards(result.tokens);
      if (result.discards.empty()) continue;
      if (!result.words) result.words = SplitWords(labels(), result.tokens);
      for (Word& word : *result.words) classes->Discount(result.tokens, word);
    }
  }
  Hypothesis& best = results[0];
  best.warning = decoding.Warning();
  if (!*best.warning && spec_.model && spec_.weights.lm_weight > 0) {
    best.warning = model_fit_.Note(best.lm_score, best.unknown_score);
  }
  return results;
}

std::unique_ptr<Decoding> Decoder::Search(const Emissions& emissions,
                                          Decoding::Goal goal, bool records,
                                          const Hotwords* hotwords,
                                          const Heartbeat& heartbeat) const {
  std::unique_ptr<Decoding> decoding = TakeDecoding();
  decoding->Begin(ScorerWith(hotwords), goal, records);
  decoding->Advance(emissions, heartbeat);
  decoding->Finish(heartbeat);
  return decoding;
}

std::unique_ptr<Decoding> Decoder::TakeDecoding() const {
  std::unique_ptr<Decoding> decoding;
  for (auto idle = idle_.begin(); !decoding && idle != idle_.end(); ++idle) {
    if (idle->load() != nullptr) decoding.reset(idle->exchange(nullptr));
  }
  if (decoding) return decoding;
  return std::make_unique<Decoding>(labels(), spec_.search,
                                    policy_ ? &*policy_ : nullptr);
}

void Decoder::Keep(std::unique_ptr<Decoding> decoding) const {
  if (decoding->IsLarge()) return;
  for (auto idle = idle_.begin(); decoding && idle != idle_.end(); ++idle) {
    if (idle->load() == nullptr) {
      decoding.reset(idle->exchange(decoding.release()));
    }
  }
}

}  // namespace tfal::ctc
