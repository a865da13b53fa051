#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_keys.h"

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

// As Keys::CanSpell, but it says how. A space that no label spells is passed
// over if `spaces_are_free`.
std::vector<int32_t> SplitIntoLabels(const Keys& keys, std::string_view key,
                                     bool spaces_are_free) {
  struct Step {
    size_t size = 0;  // 0 if the rest cannot be spelled.
    int32_t label = Keys::kNoLabel;
  };
  std::vector<Step> steps(key.size() + 1);
  steps.back().size = 1;
  for (size_t from = key.size(); from-- > 0;) {
    if (spaces_are_free && key[from] == ' ' && steps[from + 1].size != 0) {
      steps[from].size = 1;
    }
    Keys::Trie::Node node = Keys::Trie::kRoot;
    for (size_t at = from; at < key.size(); ++at) {
      node = keys.trie().Child(node, key[at]);
      if (node == Keys::Trie::kRoot) break;
      const int32_t label = keys.trie()[node].label;
      if (label != Keys::kNoLabel && steps[at + 1].size != 0) {
        steps[from] = {at + 1 - from, label};
      }
    }
  }
  std::vector<int32_t> labels;
  for (size_t at = 0; at < key.size() && steps[0].size != 0;
       at += steps[at].size) {
    if (steps[at].label != Keys::kNoLabel) labels.push_back(steps[at].label);
  }
  return labels;
}

}  // namespace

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
  if (labels().are_words() && WordLabelsOf(spelling).empty()) return key;
  if (labels().has_boundary()) {
    key = OfText(spelling);
  } else {
    Pending pending = 0;
    for (const int32_t label :
         SplitIntoLabels(folded_, folded_.OfWritten(spelling), true)) {
      key += OfLabel(label, pending);
    }
  }
  key = CollapseSpaces(key);
  return key.empty() ? key : " " + key + " ";
}

std::vector<int32_t> HotwordKeys::LabelsOf(std::string_view spelling) const {
  const std::string text(spelling);
  return SplitIntoLabels(
      cased_, labels().break_follows() ? text + " " : " " + text, true);
}

std::vector<int32_t> HotwordKeys::WordLabelsOf(
    std::string_view spelling) const {
  return SplitIntoLabels(folded_, ' ' + folded_.OfWritten(spelling), true);
}

}  // namespace tfal::ctc
