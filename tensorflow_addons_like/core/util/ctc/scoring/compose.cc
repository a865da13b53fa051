#include "tensorflow_addons_like/core/util/ctc/scoring/compose.h"

#include "tensorflow_addons_like/core/util/ctc/scoring/composed_scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_reward.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/label_model.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_count.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_model.h"

namespace tfal::ctc {
namespace {

template <typename... Parts>
struct Chosen {};
// Stands for the first of these that is needed, or for none.
template <typename... Parts>
struct FirstOf {};

template <typename... Parts>
std::unique_ptr<const Scorer> Compose(const Ingredients& in, Chosen<Parts...>) {
  return std::make_unique<ComposedScorer<Parts...>>(in);
}

template <typename... Parts, typename... Rest>
std::unique_ptr<const Scorer> Compose(const Ingredients& in,
                                      Chosen<Parts...> chosen, FirstOf<>,
                                      Rest... rest) {
  return Compose(in, chosen, rest...);
}

template <typename... Parts, typename First, typename... Others,
          typename... Rest>
std::unique_ptr<const Scorer> Compose(const Ingredients& in,
                                      Chosen<Parts...> chosen,
                                      FirstOf<First, Others...>, Rest... rest) {
  return First::IsNeeded(in)
             ? Compose(in, Chosen<Parts..., First>(), rest...)
             : Compose(in, chosen, FirstOf<Others...>(), rest...);
}

}  // namespace

std::unique_ptr<const Scorer> ComposeScorer(const Ingredients& ingredients) {
  if (ingredients.lexicon != nullptr) return MakeLexiconScorer(ingredients);
  return Compose(ingredients, Chosen<>(),                      //
                 FirstOf<LabelModel, WordModel, WordCount>(),  //
                 FirstOf<ConstraintPart>(),                    //
                 FirstOf<HotwordReward>());
}

}  // namespace tfal::ctc
