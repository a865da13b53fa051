#include "tensorflow_addons_like/core/util/ctc/text/segment/hotword_keys.h"

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {

HotwordKeys::HotwordKeys(const Labels& labels)
    : cased_(labels, /*fold_case=*/false), folded_(labels, /*fold_case=*/true) {
  for (int label = 0; label < labels.size(); ++label) {
    Pending pending = 0;
    keys_.push_back(OfLabel(label, pending));
    is_whole_.push_back(pending == 0);
  }
}

std::string HotwordKeys::OfText(std::string_view text) const {
  const std::string folded = folded_.OfWritten(text);
  std::string key;
  for (std::string_view rest = folded; !rest.empty();) {
    const Character character = TakeCharacter(rest);
    const CharacterKind kind = KindOf(character.code);
    // Without a boundary, an accent may or may not be a label of its own.
    const bool apart =
        kind == CharacterKind::kPunctuation || kind == CharacterKind::kSymbol ||
        (kind == CharacterKind::kMark && !labels().has_boundary()) ||
        (character.bytes.size() > 1 && IsUnspaced(character.code));
    if (kind == CharacterKind::kSpace) {
      key.push_back(' ');
    } else if (apart) {
      key.append(" ").append(character.bytes).append(" ");
    } else {
      key += character.bytes;
    }
  }
  return key;
}

std::string HotwordKeys::OfLabel(int label, Pending& pending) const {
  std::string text;
  for (; pending != 0; pending >>= 8)
    text.push_back(static_cast<char>(pending));
  text += labels().spelling(label);
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = TakeCharacter(rest);
    if (!character.cut_short) continue;
    for (size_t count = character.bytes.size(); count > 0; --count) {
      pending = pending << 8 | static_cast<uint8_t>(text.back());
      text.pop_back();
    }
  }
  std::string key = OfText(text);
  if (!labels().has_boundary() && !key.empty() && pending == 0) key += ' ';
  return key;
}

std::string HotwordKeys::OfSpelling(std::string_view spelling) const {
  std::string key;
  if (labels().are_words() &&
      folded_.Split(' ' + folded_.OfWritten(spelling), true).empty())
    return key;
  if (labels().has_boundary()) {
    key = OfText(spelling);
  } else {
    Pending pending = 0;
    for (const int32_t label :
         folded_.Split(folded_.OfWritten(spelling), true)) {
      key += OfLabel(label, pending);
    }
  }
  key = CollapseSpaces(key);
  return key.empty() ? key : " " + key + " ";
}

std::vector<int32_t> HotwordKeys::LabelsOf(std::string_view spelling) const {
  const std::string text(spelling);
  return cased_.Split(labels().break_follows() ? text + " " : " " + text, true);
}

}  // namespace tfal::ctc
