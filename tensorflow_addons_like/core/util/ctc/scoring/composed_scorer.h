#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSED_SCORER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSED_SCORER_H_

#include <new>
#include <tuple>
#include <type_traits>

#include "tensorflow_addons_like/core/util/ctc/scoring/constraint_part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/part.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/prefix_text.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {

// A scorer whose parts are inlined into one loop over a beam.
template <typename... Parts>
class ComposedScorer final : public Scorer {
 public:
  explicit ComposedScorer(const Ingredients& in)
      : Scorer(in.labels, in.model),
        segmentations_(in.words.segmentations()),
        text_(in.labels, segmentations_),
        parts_(Parts(WithWalker(in))...) {
    traits_.context_size = sizeof(Whole);
    traits_.has_segmentations = segmentations_.has_choices();
    traits_.is_flat = traits_.pause_ends_word = true;
    (part<Parts>().Describe(traits_), ...);
  }

  void Start(std::byte* context) const override {
    Whole& whole = *new (context) Whole{};
    text_.Start(whole);
    (part<Parts>().Start(StateOf<Parts>(whole)), ...);
    whole.recombination_key = RecombinationKey(whole, labels_.blank());
  }

  int Ways(int32_t label) const override { return segmentations_.Ways(label); }

  bool MayLift(int32_t label) const override {
    return !traits_.is_flat &&
           (Ways(label) > 1 ||
            (part<Parts>().MayLift(segmentations_.Of(label)) || ...));
  }

  void Extend(Move move, const std::byte* contexts, const uint32_t* parents,
              uint32_t count, std::byte* children) const override {
    const Segmentation& segmentation = segmentations_.Of(move);
    const auto extend = [&](const auto& next) {
      ExtendAll(next, contexts, parents, count, children);
    };
    switch (segmentation.shape) {
      case Segmentation::kLetter:
        return extend(Letter(segmentation));
      case Segmentation::kPiece:
        return extend(Piece<false>(segmentation));
      case Segmentation::kOpeningPiece:
        return extend(Piece<true>(segmentation));
      case Segmentation::kSpace:
        return extend(Space(segmentation));
      case Segmentation::kOther:
        return extend(segmentation);
    }
  }

  void PrefetchLabels(const int32_t* labels, int count) const override {
    for (int i = 0; i < count; ++i) {
      __builtin_prefetch(&segmentations_.Of(labels[i]));
    }
  }

  void EndWord(Context& context) const override {
    const Pause pause(labels_);
    ExtendInPlace(static_cast<Whole&>(context), pause,
                  part<Parts>().Prepare(pause)...);
  }

  StatePair GraphStates(
      [[maybe_unused]] const Context& context) const override {
    if constexpr ((std::is_same_v<Parts, ConstraintPart> || ...)) {
      return part<ConstraintPart>().GraphStates(WholeOf(context));
    }
    return {};
  }

  bool HaveOneKey(const Context& a, const Context& b) const override {
    return (text_.HaveOneKey(a, b) && ... &&
            part<Parts>().HaveOneKey(WholeOf(a), WholeOf(b)));
  }

  TextScores End(const Context& context) const override {
    Whole whole = WholeOf(context);
    TextScores scores;
    text_.End(whole, scores);
    ((scores.bias += part<Parts>().End(StateOf<Parts>(whole), scores)), ...);
    return scores;
  }

 private:
  struct Whole : Context, Parts::State... {};
  static_assert(std::is_trivially_copyable_v<Whole>);

  Ingredients WithWalker(Ingredients in) const {
    in.walker = walker_.get();
    return in;
  }

  static const Whole& WholeOf(const Context& context) {
    return static_cast<const Whole&>(context);
  }
  template <typename Part>
  static typename Part::State& StateOf(Whole& whole) {
    return whole;
  }
  template <typename Part>
  static const typename Part::State& StateOf(const Whole& whole) {
    return whole;
  }
  template <typename Part>
  const Part& part() const {
    return std::get<Part>(parts_);
  }

  uint64_t RecombinationKey(const Whole& whole, int32_t label) const {
    uint64_t key = text_.RecombinationKey(whole, label);
    ((key = part<Parts>().RecombinationKey(StateOf<Parts>(whole), key)), ...);
    return key;
  }

  template <typename Next>
  void ExtendAll(const Next& next, const std::byte* contexts,
                 const uint32_t* parents, uint32_t count,
                 std::byte* children) const {
    ExtendEach(next, contexts, parents, count,
               reinterpret_cast<Whole*>(children),
               part<Parts>().Prepare(next)...);
  }
  template <typename Next, typename... Prepared>
  [[gnu::always_inline]] void ExtendEach(const Next& next,
                                         const std::byte* contexts,
                                         const uint32_t* parents,
                                         uint32_t count,
                                         Whole* __restrict children,
                                         const Prepared&... prepared) const {
    const auto parent = [=](uint32_t i) -> const Whole& {
      return *reinterpret_cast<const Whole*>(contexts + parents[i]);
    };
    // Lets the cache misses overlap, and not come in turn.
    for (uint32_t i = 1; i < count; ++i) {
      (part<Parts>().Prefetch(StateOf<Parts>(parent(i)), next), ...);
    }
    // Apart, since copying a parent just after a write to it stalls.
    for (uint32_t i = 0; i < count; ++i) {
      (part<Parts>().Foresee(StateOf<Parts>(parent(i)), next), ...);
    }
    for (uint32_t i = 0; i < count; ++i) {
      ExtendInPlace(*new (children + i) Whole(parent(i)), next, prepared...);
    }
  }
  template <typename Next, typename... Prepared>
  [[gnu::always_inline]] void ExtendInPlace(Whole& whole, const Next& next,
                                            const Prepared&... prepared) const {
    double bias = text_.Extend(whole, next);
    ((bias += part<Parts>().Extend(StateOf<Parts>(whole), prepared)), ...);
    whole.bias = bias;
    whole.recombination_key = RecombinationKey(whole, next.label);
  }

  const Segmentations& segmentations_;
  const PrefixText text_;
  const std::tuple<Parts...> parts_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_COMPOSED_SCORER_H_
