#include "tensorflow_addons_like/core/util/ctc/decoder.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/compose.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_weight.h"

namespace tfal::ctc {
namespace {

constexpr int64_t kShortInput = 256;  // In frames.

// The best `count` texts of two lists, with the warning of either.
std::vector<Hypothesis> Merge(std::vector<Hypothesis> all,
                              std::vector<Hypothesis> more, size_t count) {
  const char* warning = std::exchange(all[0].warning, "");
  if (!*warning) warning = more[0].warning;
  more[0].warning = "";
  std::move(more.begin(), more.end(), std::back_inserter(all));
  std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) {
    return a.score > b.score;
  });
  std::vector<Hypothesis> merged;
  std::unordered_set<std::string> seen;
  for (Hypothesis& result : all) {
    if (merged.size() < count && seen.insert(result.text).second) {
      merged.push_back(std::move(result));
    }
  }
  merged[0].warning = warning;
  return merged;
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

bool SameWords(const DecoderSpec& a, const DecoderSpec& b) {
  return a.labels == b.labels && a.model == b.model && a.lm_unit == b.lm_unit &&
         a.vocabulary == b.vocabulary && a.lexicon == b.lexicon &&
         a.vocabulary_allows == b.vocabulary_allows;
}

bool SameHotwords(const DecoderSpec& a, const DecoderSpec& b) {
  const bool same_charges =
      SameWords(a, b) && a.weights.lm_weight == b.weights.lm_weight &&
      a.weights.word_bonus == b.weights.word_bonus &&
      a.weights.unknown_penalty == b.weights.unknown_penalty;
  return a.labels == b.labels && (a.lexicon ? SameWords(a, b) : !b.lexicon) &&
         !a.pattern == !b.pattern && a.hotword_weight == b.hotword_weight &&
         (a.hotword_weight || same_charges) && a.hotwords == b.hotwords;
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

// Returns the first `count` texts that still differ once they are rewritten.
std::vector<Hypothesis> Rewrite(std::vector<Hypothesis> results, size_t count,
                                const LexiconTables* lexicon,
                                const Respeller& respeller) {
  std::vector<Hypothesis> distinct;
  std::unordered_set<std::string> texts;
  for (Hypothesis& result : results) {
    Rewrite(lexicon, respeller, result);
    if (texts.insert(result.text).second) distinct.push_back(std::move(result));
    if (distinct.size() == count) break;
  }
  return distinct;
}

}  // namespace

// For a large alphabet they take longer to build than the rest of a decoder,
// and most decoders never see a hotword. As with idle_, there is no lock.
class Decoder::LazyKeys {
 public:
  explicit LazyKeys(std::shared_ptr<const Labels> labels)
      : labels_(std::move(labels)) {}
  ~LazyKeys() { delete keys_.load(); }

  const HotwordKeys& Get() {
    if (keys_.load() == nullptr) {
      const HotwordKeys* none = nullptr;
      const auto* built = new HotwordKeys(*labels_);
      if (!keys_.compare_exchange_strong(none, built)) delete built;
    }
    return *keys_.load();
  }

 private:
  const std::shared_ptr<const Labels> labels_;
  std::atomic<const HotwordKeys*> keys_{nullptr};
};

double DefaultWordBonus(const DecoderSpec& spec) {
  if (!spec.model) return 0;
  // Where one label costs the model as much as a word, it must earn that back,
  // or the search would rather drop it. Rounded, to be easy to read and type.
  const double cost = std::max(1.0, UnspacedCharacterCost(*spec.model));
  return std::round(6 * cost) / 10;
}

Decoder::Decoder(DecoderSpec spec, const Decoder* similar,
                 const ContainerReader* saved)
    : spec_(Checked(std::move(spec))),
      words_(similar != nullptr && SameWords(spec_, similar->spec_)
                 ? similar->words_
                 : std::make_shared<WordTables>(
                       labels(), spec_.lexicon ? nullptr : spec_.model.get(),
                       spec_.lm_unit, spec_.vocabulary, spec_.vocabulary_allows,
                       saved)),
      pattern_(!spec_.pattern ? nullptr
               : similar != nullptr &&
                       spec_.pattern == similar->spec_.pattern &&
                       spec_.labels == similar->spec_.labels
                   ? similar->pattern_
                   : std::make_shared<PatternTables>(*spec_.pattern, labels())),
      lexicon_(!spec_.lexicon ? nullptr
               : similar != nullptr && SameWords(spec_, similar->spec_)
                   ? similar->lexicon_
                   : std::make_shared<LexiconTables>(*spec_.lexicon, labels(),
                                                     spec_.model.get())),
      hotword_keys_(similar != nullptr &&
                            text_labels() == similar->text_labels()
                        ? similar->hotword_keys_
                        : std::make_shared<LazyKeys>(text_labels())),
      hotwords_(
          spec_.hotwords.empty() ? nullptr
          : similar != nullptr && SameHotwords(spec_, similar->spec_)
              ? similar->hotwords_
              : MakeHotwords(spec_.hotwords, spec_.hotword_weight, nullptr)),
      scorer_(Compose(nullptr)) {}

Decoder::~Decoder() {
  for (std::atomic<Decoding*>& decoding : idle_) delete decoding.load();
}

int64_t Decoder::CoveringK() const {
  // A constraint may forbid all of a frame's best labels.
  const bool constrains = spec_.pattern || spec_.vocabulary || spec_.lexicon;
  const int64_t size = spec_.search.selection.size, all = labels().size();
  return constrains || size == 0 || size >= all ? all : size + 1;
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
        return MakeHotwords(list, spec_.hotword_weight, shared);
      });
}

std::shared_ptr<const Hotwords> Decoder::CompileWithAutoWeights(
    const std::vector<Hotword>& hotwords) const {
  return MakeHotwords(hotwords, std::nullopt, hotwords_);
}

std::shared_ptr<const Hotwords> Decoder::MakeHotwords(
    const std::vector<Hotword>& hotwords, std::optional<double> weight,
    std::shared_ptr<const Hotwords> base) const {
  for (const Hotword& hotword : hotwords) {
    if (!spec_.pattern || hotword.sounds_like.empty()) continue;
    throw InvalidArgument(Concat(
        "the hotword \"", RepairUtf8(hotword.phrase),
        "\" has sounds_like, but under a pattern the text is never rewritten"));
  }
  const std::shared_ptr<const HotwordKeys> keys(hotword_keys_,
                                                &hotword_keys_->Get());
  std::unique_ptr<const Scorer> plain;
  if (!weight && spec_.model) {
    plain = ComposeScorer(PlainIngredients(*text_labels()));
  }
  const auto default_weight = [&](std::string_view spelling) {
    return weight ? *weight
                  : AutoWeight(spelling, *keys, plain.get(),
                               spec_.weights.lm_weight);
  };
  return std::make_shared<Hotwords>(hotwords, default_weight, keys,
                                    std::move(base));
}

Ingredients Decoder::PlainIngredients(const Labels& labels) const {
  Ingredients ingredients = {labels, *words_, spec_.model.get(), spec_.lm_unit,
                             spec_.weights};
  ingredients.lexicon = lexicon();
  return ingredients;
}

std::shared_ptr<const Scorer> Decoder::ScorerWith(
    const Hotwords* hotwords) const {
  if (hotwords == nullptr && !scorer_->traits().is_for_one_search)
    return scorer_;
  return Compose(hotwords);
}

Ingredients Decoder::IngredientsWith(const Hotwords* hotwords) const {
  Ingredients ingredients = PlainIngredients(labels());
  ingredients.hotwords = hotwords ? hotwords : hotwords_.get();
  ingredients.pattern = pattern_.get();
  return ingredients;
}

std::shared_ptr<const Scorer> Decoder::Compose(const Hotwords* hotwords) const {
  return ComposeScorer(IngredientsWith(hotwords));
}

Respeller Decoder::RespellerWith(const Hotwords* hotwords) const {
  if (hotwords == nullptr) hotwords = hotwords_.get();
  // A written form might not match the pattern.
  return hotwords && !pattern_ ? hotwords->MakeRespeller() : Respeller();
}

Hypothesis Decoder::Decode(const Emissions& emissions, const Hotwords* hotwords,
                           const Heartbeat& heartbeat) const {
  auto decoding = Search(emissions, Decoding::Goal::kBest, /*records=*/false,
                         hotwords, heartbeat);
  Hypothesis best = std::move(Results(*decoding, 1, hotwords)[0]);
  Keep(std::move(decoding));
  return best;
}

std::vector<Hypothesis> Decoder::DecodeNbest(const Emissions& emissions,
                                             int64_t count,
                                             const Hotwords* hotwords,
                                             const Heartbeat& heartbeat) const {
  CheckNbest(count);
  auto decoding = Search(emissions, Decoding::Goal::kNbest, /*records=*/false,
                         hotwords, heartbeat);
  std::vector<Hypothesis> results = Results(*decoding, count, hotwords);
  Keep(std::move(decoding));
  if (emissions.frames <= kShortInput) return results;
  // On a long input old rivals fill that beam, and crowd out better texts.
  decoding = Search(emissions, Decoding::Goal::kBest, /*records=*/false,
                    hotwords, heartbeat);
  results =
      Merge(std::move(results), Results(*decoding, count, hotwords), count);
  Keep(std::move(decoding));
  return results;
}

std::pair<Hypothesis, Lattice> Decoder::DecodeLattice(
    const Emissions& emissions, const Hotwords* hotwords,
    const Heartbeat& heartbeat, double most_lag) const {
  auto decoding = Search(emissions, Decoding::Goal::kBest, /*records=*/true,
                         hotwords, heartbeat);
  Hypothesis best = std::move(Results(*decoding, 1, hotwords)[0]);
  if (pattern_) {
    // That search left out whatever could not win, however near it came.
    auto deeper = Search(emissions, Decoding::Goal::kBestAndRivals,
                         /*records=*/true, hotwords, heartbeat);
    if (Results(*deeper, 1, hotwords)[0].text == best.text) {
      std::swap(decoding, deeper);
    }
    Keep(std::move(deeper));
  }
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
    results = Rewrite(std::move(results), count, lexicon(), respeller);
  }
  Hypothesis& best = results[0];
  best.warning = decoding.InputWarning();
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
  decoding->set_records(records);
  decoding->Run(ScorerWith(hotwords), goal, emissions, heartbeat);
  return decoding;
}

std::unique_ptr<Decoding> Decoder::TakeDecoding() const {
  std::unique_ptr<Decoding> decoding;
  for (auto idle = idle_.begin(); !decoding && idle != idle_.end(); ++idle) {
    if (idle->load() != nullptr) decoding.reset(idle->exchange(nullptr));
  }
  if (!decoding) decoding = std::make_unique<Decoding>(labels(), spec_.search);
  decoding->set_records(false);
  return decoding;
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
