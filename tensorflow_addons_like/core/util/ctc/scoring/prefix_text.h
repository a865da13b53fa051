#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_

#include <cstdint>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

// The share of a context that every scorer keeps: which text a prefix spells,
// and where it cuts that into words.
class PrefixText {
 public:
  PrefixText(const Labels& labels, const Segmentations& segmentations)
      : collapses_spaces_(labels.has_boundary()),
        has_choices_(segmentations.has_choices()),
        joiner_(labels.joiner()) {}

  void Start(Context& context) const { context.text_hash = kEmptyTextHash; }

  // These return 0, or kImpossible for a segmentation that does not fit here.
  double Extend(Context& context, const Letter& next) const {
    context.text_hash = TextHashStep(next.text).After(context.text_hash);
    context.after_text = true;
    context.open_word = OpenWord::kSpaced;
    ++context.cuts_hash;
    return 0;
  }
  template <bool kOpens>
  double Extend(Context& context, const Piece<kOpens>& next) const {
    if (kOpens) WriteSpace(context);
    context.text_hash = next.letters.After(context.text_hash);
    context.after_text = true;
    context.open_word = OpenWord::kSpaced;
    context.cuts_hash += next.key.size();
    return 0;
  }
  double Extend(Context& context, const Space&) const {
    WriteSpace(context);
    context.open_word = OpenWord::kNone;
    return 0;
  }
  double Extend(Context& context, const Segmentation& next) const {
    if (!joiner_.empty() && context.after_text && !next.text.empty() &&
        !(collapses_spaces_ && next.text[0] == ' ')) {
      Write(joiner_, context);
    }
    Write(next.text, context);
    bool fits = true;
    for (const Stroke& stroke : next.strokes) {
      fits &= stroke.Fits(context.open_word);
      NoteCuts(stroke, context);
      context.open_word = stroke.After(context.open_word);
    }
    return fits ? 0 : kImpossible;
  }

  uint64_t RecombinationKey(const Context& context, int32_t label) const {
    const OpenWord open = has_choices_ ? context.open_word : OpenWord::kNone;
    return uint64_t{1} << 62 | uint64_t{context.after_text} << 61 |
           uint64_t{static_cast<uint8_t>(open)} << 58 | label;
  }
  bool HaveOneKey(const Context& a, const Context& b) const {
    return a.after_text == b.after_text &&
           (!has_choices_ || a.open_word == b.open_word);
  }

  // The same hashes with and without a space at the end.
  void End(const Context& context, TextScores& scores) const {
    scores.text_hash = context.after_text && collapses_spaces_
                           ? TextHashStep(' ').After(context.text_hash)
                           : context.text_hash;
    scores.cuts_hash = has_choices_ ? context.cuts_hash : 0;
  }

 private:
  static void WriteSpace(Context& context) {
    if (!std::exchange(context.after_text, false)) return;
    context.text_hash = TextHashStep(' ').After(context.text_hash);
  }
  void Write(std::string_view text, Context& context) const {
    for (const char byte : text) {
      const bool is_text = (byte != ' ') | !collapses_spaces_;
      const uint64_t hash = TextHashStep(byte).After(context.text_hash);
      context.text_hash =
          (is_text | context.after_text) ? hash : context.text_hash;
      context.after_text = is_text;
    }
  }

  // Bytes only count on, so all labels for one segmentation give one hash.
  void NoteCuts(const Stroke& stroke, Context& context) const {
    // The text tells where its spaces are, unless a joiner looks the same.
    const bool is_hidden =
        stroke.kind == Stroke::kSpace
            ? !joiner_.empty() && context.open_word != OpenWord::kNone
            : stroke.ends_word() || stroke.kind == Stroke::kJoin;
    if (is_hidden) {
      context.cuts_hash = MixHash(context.cuts_hash, uint64_t{1} << 32) >> 32;
    }
    if (!stroke.ends_word()) context.cuts_hash += stroke.key.size();
  }

  bool collapses_spaces_;
  bool has_choices_;
  std::string_view joiner_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_PREFIX_TEXT_H_
