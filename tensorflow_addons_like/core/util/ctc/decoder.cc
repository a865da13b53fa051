#include "tensorflow_addons_like/core/util/ctc/decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/compose.h"

namespace tfal::ctc {
namespace {

DecoderSpec Checked(DecoderSpec spec) {
  CheckBeamWidth(spec.search.beam_width);
  spec.search.selection.Check();
  if (std::isnan(spec.search.beam_margin)) {
    throw InvalidArgument("beam_margin is NaN");
  }
  CheckWeight(spec.weights.lm_weight, "lm_weight");
  CheckWeight(spec.weights.word_bonus, "word_bonus");
  CheckWeight(spec.weights.unknown_penalty, "unknown_penalty");
  CheckWeight(spec.hotword_weight, "hotword_weight");
  if (spec.weights.lm_weight < 0) {
    throw InvalidArgument(Concat("lm_weight is ", spec.weights.lm_weight,
                                 ", but must not be negative"));
  }
  if (spec.pattern && spec.vocabulary) {
    throw InvalidArgument(
        "pattern and vocabulary do not combine; put the words into the "
        "pattern, as (one|two)");
  }
  return spec;
}

bool SameWords(const DecoderSpec& a, const DecoderSpec& b) {
  return a.labels == b.labels && a.model == b.model && a.lm_unit == b.lm_unit &&
         a.vocabulary == b.vocabulary &&
         a.vocabulary_allows == b.vocabulary_allows;
}

bool SameHotwords(const DecoderSpec& a, const DecoderSpec& b) {
  return a.labels == b.labels && a.hotword_weight == b.hotword_weight &&
         a.hotwords == b.hotwords;
}

}  // namespace

double DefaultWordBonus(const DecoderSpec& spec) {
  if (!spec.model) return 0;
  // Where one label costs the model as much as a word, it must earn that back,
  // or the search would rather drop it. Rounded, to be easy to read and type.
  const double cost = std::max(1.0, UnspacedCharacterCost(*spec.model));
  return std::round(6 * cost) / 10;
}

Decoder::Decoder(DecoderSpec spec, const Decoder* similar)
    : spec_(Checked(std::move(spec))),
      words_(similar != nullptr && SameWords(spec_, similar->spec_)
                 ? similar->words_
                 : std::make_shared<WordTables>(labels(), spec_.model.get(),
                                                spec_.lm_unit, spec_.vocabulary,
                                                spec_.vocabulary_allows)),
      pattern_(!spec_.pattern ? nullptr
               : similar != nullptr &&
                       spec_.pattern == similar->spec_.pattern &&
                       spec_.labels == similar->spec_.labels
                   ? similar->pattern_
                   : std::make_shared<PatternTables>(*spec_.pattern, labels())),
      hotword_keys_(similar != nullptr && spec_.labels == similar->spec_.labels
                        ? similar->hotword_keys_
                        : std::make_shared<HotwordKeys>(labels())),
      hotwords_(spec_.hotwords.empty() ? nullptr
                : similar != nullptr && SameHotwords(spec_, similar->spec_)
                    ? similar->hotwords_
                    : std::make_shared<Hotwords>(spec_.hotwords,
                                                 spec_.hotword_weight,
                                                 *hotword_keys_)),
      scorer_(Compose(nullptr)) {}

Decoder::~Decoder() {
  for (std::atomic<Decoding*>& decoding : idle_) delete decoding.load();
}

std::vector<std::string> Decoder::Warnings() const {
  std::vector<std::string> warnings = words_->warnings();
  if (pattern_ && !pattern_->warning().empty()) {
    warnings.push_back(pattern_->warning());
  }
  if (hotwords_ && !hotwords_->warning().empty()) {
    warnings.push_back(hotwords_->warning());
  }
  return warnings;
}

std::shared_ptr<const Hotwords> Decoder::CompileHotwords(
    std::vector<Hotword> hotwords) const {
  if (hotwords.empty()) return nullptr;
  return hotword_cache_.Get(hotwords, [&] {
    return std::make_shared<Hotwords>(hotwords, spec_.hotword_weight,
                                      *hotword_keys_, hotwords_.get());
  });
}

std::shared_ptr<const Scorer> Decoder::ScorerWith(
    const Hotwords* hotwords) const {
  if (hotwords != nullptr || scorer_->traits().is_for_one_search) {
    return Compose(hotwords);
  }
  return scorer_;
}

std::shared_ptr<const Scorer> Decoder::Compose(const Hotwords* hotwords) const {
  return ComposeScorer({labels(),
                        *words_,
                        spec_.model.get(),
                        spec_.lm_unit,
                        spec_.weights,
                        *hotword_keys_,
                        {hotwords_.get(), hotwords},
                        pattern_.get()});
}

Hypothesis Decoder::Decode(const Emissions& emissions, const Hotwords* hotwords,
                           const Heartbeat& heartbeat) const {
  return std::move(
      Search(emissions, Decoding::Goal::kBest, 1, hotwords, heartbeat)[0]);
}

std::vector<Hypothesis> Decoder::DecodeNbest(const Emissions& emissions,
                                             int64_t count,
                                             const Hotwords* hotwords,
                                             const Heartbeat& heartbeat) const {
  CheckNbest(count);
  return Search(emissions, Decoding::Goal::kNbest, count, hotwords, heartbeat);
}

void Decoder::CheckNbest(int64_t count) {
  if (count < 1) {
    throw InvalidArgument(
        Concat("the n-best size is ", count, ", but must be at least 1"));
  }
}

std::vector<Hypothesis> Decoder::Results(Decoding& decoding,
                                         int64_t count) const {
  std::vector<Hypothesis> results = decoding.search().Results(count);
  Hypothesis& best = results[0];
  best.warning = decoding.InputWarning();
  if (best.warning.empty() && spec_.model && spec_.weights.lm_weight > 0) {
    best.warning = model_fit_.Note(best.lm_score, best.unknown_score);
  }
  return results;
}

std::vector<Hypothesis> Decoder::Search(const Emissions& emissions,
                                        Decoding::Goal goal, int64_t count,
                                        const Hotwords* hotwords,
                                        const Heartbeat& heartbeat) const {
  std::unique_ptr<Decoding> decoding;
  for (auto idle = idle_.begin(); !decoding && idle != idle_.end(); ++idle) {
    if (idle->load() != nullptr) decoding.reset(idle->exchange(nullptr));
  }
  if (!decoding) decoding = std::make_unique<Decoding>(labels(), spec_.search);
  decoding->Run(ScorerWith(hotwords), goal, emissions, heartbeat);
  std::vector<Hypothesis> results = Results(*decoding, count);
  if (decoding->search().IsLarge()) return results;
  for (auto idle = idle_.begin(); decoding && idle != idle_.end(); ++idle) {
    if (idle->load() == nullptr) {
      decoding.reset(idle->exchange(decoding.release()));
    }
  }
  return results;
}

}  // namespace tfal::ctc
