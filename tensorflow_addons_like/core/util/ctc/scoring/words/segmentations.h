// What each label does to the word that is being spelled.
//
// Where that is in doubt the label has several ways, and the search tries each.
// After "don", an apostrophe may stay in the word or end it. After 北, the
// character 京 may go on with the word or begin the next. A text scores as the
// best of its segmentations.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SEGMENTATIONS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SEGMENTATIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/spelling_model.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_list.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// A stretch of a label that has one effect. "▁the" is a space and letters.
struct Stroke {
  enum Kind : uint8_t {
    // These add their key to the word.
    kLetters,
    kUnspaced,  // One character, or a label, that needs no space to end a word.
    kDigit,     // One.
    kRest,      // Of a character that has begun: an accent, or more bytes.
    kInnerMark,  // Punctuation as part of the word.
    kJoin,  // A space between unspaced characters, which the word passes over.
    // These end the word.
    kOuterMark,  // Punctuation between words.
    kSpace,
    kCut,  // Nothing is written, so there must be a word to end.
    kCutAfterUnspaced,
  };
  // What a mark is used for, and whether it lacks bytes yet, as bits.
  enum Use : uint8_t {
    kInWords = 1,
    kInNumbers = 2,
    kBeforeSpace = 4,
    kCutShort = 8
  };

  Kind kind;
  std::string key;  // In the form in which words are compared.
  uint8_t uses = 0;
  // Of an outer mark that the model lists.
  std::optional<lm::WordId> token = std::nullopt;

  bool ends_word() const { return kind >= kOuterMark; }
  // If not, another way gives the same segmentation.
  bool Fits(OpenWord open) const {
    if (kind == kCut) return open != OpenWord::kNone;
    return (kind != kCutAfterUnspaced && kind != kJoin) ||
           open == OpenWord::kUnspaced;
  }
  OpenWord After(OpenWord open) const {
    if (ends_word()) return OpenWord::kNone;
    if (kind == kRest || kind == kJoin) return open;
    return kind == kUnspaced ? OpenWord::kUnspaced : OpenWord::kSpaced;
  }
};

struct alignas(64) Segmentation {
  // Most segmentations have one of a few shapes, which need no loop over
  // strokes.
  enum Shape : uint8_t { kOther, kLetter, kPiece, kOpeningPiece, kSpace };

  // The word that an opening piece begins, for a word model.
  struct Opening {
    WordList::Node prefix;
    float look_ahead;  // The list's.
    float spelling_score;
    SpellingModel::History spelling_history;
  };

  // A shape reads only the first cache line. Wide frames push these tables out
  // of the cache, so each pointer that it followed would cost a miss.
  int32_t label = 0;
  Shape shape = kOther;
  char first_byte = 0;  // Of the text.
  // Of a piece, its text after any space.
  TextHashStep letters = TextHashStep("");
  Opening opening = {};
  std::string key;  // Of a shape's last stroke.

  Move move = 0;
  std::string_view text;
  std::vector<Stroke> strokes;
};

// A segmentation whose shape is known to the compiler. A part that has no
// shortcut for that shape takes it as the segmentation.
struct Shaped {
  explicit Shaped(const Segmentation& segmentation)
      : segmentation(segmentation), label(segmentation.label) {}
  operator const Segmentation&() const { return segmentation; }

  const Segmentation& segmentation;
  int32_t label;
};
// One byte within a word.
struct Letter : Shaped {
  using Shaped::Shaped;
  char text = segmentation.first_byte;
  char key = segmentation.key[0];
};
// Letters within a word, or with `kOpens` after a space.
template <bool kOpens>
struct Piece : Shaped {
  using Shaped::Shaped;
  std::string_view key = segmentation.key;
  TextHashStep letters = segmentation.letters;
};
struct Space : Shaped {
  using Shaped::Shaped;
};

// The end of a word that no label marks, where a stream is flushed.
struct Pause : Segmentation {
  explicit Pause(const Labels& labels) {
    label = labels.label_before_text();
    text = labels.has_boundary() ? " " : "";
    strokes = {{Stroke::kSpace, ""}};
  }
};

// What the segmentations need to know that takes a pass over all the words.
struct WordSurvey {
  // `model` may be null.
  static WordSurvey Of(const Keys& keys,
                       const std::vector<ModelIndex::Entry>& words,
                       const ModelIndex* model);

  // For labels with bytes, the first bytes of the words that begin with an
  // unspaced character. Thai shares its first byte with Hindi, so only the
  // words can tell which it is.
  std::set<char> unspaced_leads;
  std::set<std::string> marks_in_words;
  // The labels' marks that the model lists.
  std::map<std::string, lm::WordId> mark_tokens;
};

// The labels must outlive their segmentations.
class Segmentations {
 public:
  // For a decoder that lists no words. A word is then what stands between
  // spaces, or without a boundary each label, and there is one way.
  explicit Segmentations(const Labels& labels);
  // For finding `words`, and no others if `is_closed`. Punctuation may stand
  // between them if `marks_pass`, and is scored if the model lists it.
  // `spelling` is a word model's, if there is one.
  Segmentations(const Keys& keys, const WordList& words,
                const std::optional<SpellingModel>& spelling,
                const WordSurvey& survey, bool is_closed, bool marks_pass);

  bool has_choices() const {
    return segmentations_.size() + 1 > firsts_.size();
  }
  int Ways(int32_t label) const { return firsts_[label + 1] - firsts_[label]; }
  const Segmentation& Of(Move move) const {
    return segmentations_[firsts_[LabelOf(move)] + WayOf(move)];
  }

 private:
  void Add(const Labels& labels, std::vector<std::vector<Stroke>> ways);

  std::vector<Segmentation> segmentations_;
  std::vector<uint32_t> firsts_ = {0};  // By label, and then the end.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_WORDS_SEGMENTATIONS_H_
