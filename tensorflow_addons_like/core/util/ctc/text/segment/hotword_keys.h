// Segment: where a phrase may begin and end in what the labels write.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

namespace tfal::ctc {

// Puts labels and phrases into the form in which they are matched: folded, with
// a space wherever a phrase may begin or end. A punctuation mark or a character
// of a script without spaces gets one on each side, and a label gets one where
// there is no boundary. So "Kara, hi" is " kara , hi ", which holds " kara ".
// Several spaces count as one.
//
// An apostrophe in a word is read with what follows it. "Kara's" is " kara 's
// ", and "l'Oise" is " l' oise ", but "don't" and "o'hara" stay whole. A
// phrase may also end before a Korean particle, though none may begin there.
class HotwordKeys {
 public:
  // What a text ends in. No elided word ends in a vowel, but for "qu'".
  enum Ending : uint8_t { kEdge, kLetter, kVowel, kEndings };
  // What the labels so far leave open: their Ending, in the lowest byte, and
  // above it the bytes whose key depends on later ones.
  using Pending = uint64_t;
  struct Step {
    std::string key;
    Pending pending;
  };

  // `labels` must outlive the keys.
  explicit HotwordKeys(const Labels& labels);

  const Labels& labels() const { return cased_.labels(); }
  // For spelling a phrase, in the case that it has.
  const Keys& cased() const { return cased_; }

  // Null if bytes are pending, which needs Read.
  const Step* Find(int label, Pending pending) const {
    return pending < kEndings ? &steps_[kEndings * label + pending] : nullptr;
  }
  // The key of as much as the label decides.
  std::string Read(int label, Pending& pending) const;
  // The key of what is pending, and of a break.
  std::string ReadBreak(Pending& pending) const {
    return ReadText(" ", pending);
  }
  // Takes the first character off `text`, and returns its key. If later text
  // must tell, and this is not `at_end`, it returns nothing and takes nothing.
  std::optional<std::string> TakeKey(std::string_view& text, Ending& ending,
                                     bool at_end) const;
  // Of whole characters that labels wrote.
  std::string OfText(std::string_view text) const;
  // Of one of a phrase's spellings by cased(), with a space at each end. Empty
  // if no labels add up to it.
  std::string OfSpelling(std::string_view spelling) const;

  // The labels that write a spelling, as Keys::Split finds them.
  std::vector<int32_t> LabelsOf(std::string_view spelling) const;

 private:
  std::string ReadText(std::string_view text, Pending& pending) const;

  Keys cased_;
  Keys folded_;
  std::vector<Step> steps_;  // For each label, one after each Ending.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_SEGMENT_HOTWORD_KEYS_H_
