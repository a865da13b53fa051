#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/decoding.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/right_to_left.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_cache.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_weight.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/pattern_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_fit.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/lexicon.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tensorflow_addons_like/core/util/lm/model.h"

namespace tfal::ctc {

// Of the text. The frames run from left to right in both.
enum class Direction { kLeftToRight, kRightToLeft };

// All that defines a decoder, and all that its file holds. The defaults that
// users see are the Python package's.
struct DecoderSpec {
  std::shared_ptr<const Labels> labels;
  std::shared_ptr<const lm::Model> model;  // May be null.
  LmUnit lm_unit = LmUnit::kWord;
  Weights weights;
  // Whether they were left to DefaultWeights, and so follow the other options.
  bool lm_weight_is_default = false;
  bool word_bonus_is_default = false;
  std::optional<std::vector<std::string>> vocabulary;
  VocabularyAllows vocabulary_allows;
  // Null, or compiled for these labels.
  std::shared_ptr<const Regex> pattern;
  std::shared_ptr<const Lexicon> lexicon;  // May be null.
  std::vector<Hotword> hotwords;
  std::optional<double> hotword_weight = 0;  // None is "auto".
  AutoRule auto_rule = AutoRule::kCurrent;
  SearchOptions search;
  Direction direction = Direction::kLeftToRight;
  // Frames a second. The search never reads it.
  std::optional<double> frame_rate;
  // Nor does it read these. Python puts the language's words for numbers into
  // `hotwords` and `vocabulary`, and then keeps here what the user gave.
  std::optional<std::string> language;
  std::optional<std::vector<Hotword>> given_hotwords;
  std::optional<std::vector<std::string>> given_vocabulary;
};

// Immutable, and safe to share between threads. Methods throw InvalidArgument
// for bad input.
class Decoder {
 public:
  // A table is shared with `similar` if it is built from equal inputs, or taken
  // from `saved`, the file that `spec` was read from.
  explicit Decoder(DecoderSpec spec, const Decoder* similar = nullptr,
                   const ContainerReader* saved = nullptr);
  ~Decoder();

  // Throws FormatError. The decoder keeps the file's bytes alive.
  static std::shared_ptr<const Decoder> Read(const ContainerReader& file);
  ContainerWriter ToFile() const;

  const DecoderSpec& spec() const { return spec_; }
  const Labels& labels() const { return *spec_.labels; }
  // Null without a lexicon.
  const LexiconTables* lexicon() const { return lexicon_.get(); }
  // What texts are written with: a lexicon's words, or else the labels.
  const std::shared_ptr<const Labels>& text_labels() const {
    return lexicon_ ? lexicon_->word_labels() : spec_.labels;
  }
  // False under a constraint on the whole text, which a written form or the
  // space of a flush might break.
  bool may_rewrite() const { return !policy_ || policy_->graph->lists_words; }
  // The least k with which a TopK always gives the results of all the classes.
  int64_t CoveringK() const;
  // Likely mistakes in the spec, for the host to show.
  std::vector<std::string> Warnings() const;

  // Prepares hotwords for calls on this decoder; null if there are none. A list
  // that comes again is not compiled again. An item's list adds to `shared`,
  // which is null or the call's own.
  std::shared_ptr<const Hotwords> CompileHotwords(
      std::vector<Hotword> hotwords,
      std::shared_ptr<const Hotwords> shared = nullptr) const;
  // For a lattice in which to find the phrases. They take the place of the
  // decoder's hotwords. Never null, and never remembered.
  std::shared_ptr<const Hotwords> CompileForFinding(
      const std::vector<Hotword>& phrases) const;

  // `hotwords` is null or from CompileHotwords.
  Hypothesis Decode(const Emissions& emissions,
                    const Hotwords* hotwords = nullptr,
                    const Heartbeat& heartbeat = {}) const;
  // From one to `count` distinct texts, best first.
  std::vector<Hypothesis> DecodeNbest(const Emissions& emissions, int64_t count,
                                      const Hotwords* hotwords = nullptr,
                                      const Heartbeat& heartbeat = {}) const;
  static void CheckNbest(int64_t count);

  // Only for that direction.
  RightToLeft OpenRightToLeft(const Emissions& emissions,
                              const Heartbeat& heartbeat) const;
  // These two take frames in the order of reading, whatever the direction.
  // Without `nbest` the first gives the one result of Decode.
  std::vector<Hypothesis> DecodeInOrder(const Emissions& emissions,
                                        std::optional<int64_t> nbest,
                                        const Hotwords* hotwords,
                                        const Heartbeat& heartbeat) const;
  // That result, and a lattice that has it as a path. `most_lag` may narrow the
  // beam margin, for the lattice alone.
  std::pair<Hypothesis, Lattice> DecodeLattice(
      const Emissions& emissions, const Hotwords* hotwords = nullptr,
      const Heartbeat& heartbeat = {}, double most_lag = -kImpossible) const;

  // For one search. Valid while the decoder and `hotwords` live.
  std::shared_ptr<const Scorer> ScorerWith(const Hotwords* hotwords) const;
  // The same. It gives a search's result the hotwords' written forms, and the
  // vocabulary's capitals.
  Respeller RespellerWith(const Hotwords* hotwords) const;

  // The results of a decoding, with any warning on the first.
  std::vector<Hypothesis> Results(Decoding& decoding, int64_t count,
                                  const Hotwords* hotwords) const;

  // A decoding that has yet to Begin, if possible in the memory of an old one.
  // Keep takes it back, unless it has thrown.
  std::unique_ptr<Decoding> TakeDecoding() const;
  void Keep(std::unique_ptr<Decoding> decoding) const;

 private:
  class LazyKeys;

  template <typename Table, typename Inputs, typename Build>
  std::shared_ptr<const Table> Share(
      const Decoder* similar,
      const std::shared_ptr<const Table> Decoder::* table, Inputs inputs,
      Build build) const;
  std::optional<Policy> ChoosePolicy() const;
  // For scoring words alone, as "auto" does to weigh a hotword.
  Ingredients PlainIngredients(const Labels& labels) const;
  Ingredients IngredientsWith(const Hotwords* hotwords) const;
  struct HotwordRecipe;
  // `weight` is for phrases that have none. Without it, theirs is "auto".
  HotwordRecipe RecipeWith(std::optional<double> weight) const;
  std::vector<Hypothesis> DecodeInDirection(const Emissions& emissions,
                                            std::optional<int64_t> nbest,
                                            const Hotwords* hotwords,
                                            const Heartbeat& heartbeat) const;
  // Returns a decoding that has read the emissions.
  std::unique_ptr<Decoding> Search(const Emissions& emissions,
                                   Decoding::Goal goal, bool records,
                                   const Hotwords* hotwords,
                                   const Heartbeat& heartbeat) const;

  const DecoderSpec spec_;
  const std::shared_ptr<const VisualOrder> visual_order_;  // Or null.
  const std::shared_ptr<const WordTables> words_;
  const std::shared_ptr<const PatternTables> pattern_;
  const std::shared_ptr<const LexiconTables> lexicon_;
  const std::optional<Policy> policy_;  // Only under a constraint.
  const std::shared_ptr<const LazyKeys> hotword_keys_;
  const std::shared_ptr<const Hotwords> hotwords_;
  const std::shared_ptr<const WrittenForms> listed_cases_;  // Or null.
  const std::shared_ptr<const Scorer> scorer_;
  mutable ModelFit model_fit_;
  mutable HotwordCache hotword_cache_;
  // Idle decodings, owned, whose memory the next calls reuse. There is no lock,
  // so a fork cannot catch one held.
  mutable std::array<std::atomic<Decoding*>, 32> idle_ = {};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODER_H_
