#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {
namespace {

using Fit = Alphabet::Fit;

std::string SpecialName(std::string_view text) {
  return Composed(CollapseSpaces(text), /*fold_case=*/true);
}

}  // namespace

Keys::Keys(const Labels& labels, bool fold_case)
    : labels_(labels), alphabet_(labels), fold_case_(fold_case) {
  // A character that comes byte by byte cannot be taken apart.
  if (!labels.has_bytes()) FindComposites();
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& spelling = labels.spelling(label);
    label_keys_.push_back(OfWritten(spelling));
    if (labels.IsSpecial(label) && spelling.size() > 1) {
      specials_.emplace(SpecialName(spelling), label);
    }
  }
  BuildTrie();
  for (char32_t code = '!'; code <= '~'; ++code) {
    if ((code == 'I' || code == 'i') && alphabet_.has_turkic_i()) continue;
    std::u32string written;
    const Fit fit = alphabet_.WriteCluster({&code, 1}, {false}, written);
    const std::string key = OfWritten(EncodeUtf8(written));
    if (fit <= (fold_case ? Fit::kOtherCase : Fit::kSame) && key.size() == 1) {
      ascii_keys_[code] = key[0];
    }
  }
}

char32_t Keys::Fold(char32_t code) const {
  if (code == U'’') return '\'';
  if (!fold_case_) return code;
  if (code == 'I' && alphabet_.is_turkic()) return U'ı';
  return code == U'ς' ? U'σ' : ToLower(code);
}

void Keys::FindComposites() {
  std::set<char32_t> folded;
  for (const char32_t code : alphabet_.characters()) folded.insert(Fold(code));
  for (const char32_t code : folded) {
    const std::u32string parts = Nfd({&code, 1});
    if (parts[0] != code &&
        std::all_of(parts.begin(), parts.end(),
                    [&](char32_t part) { return folded.count(part); })) {
      composites_[code] = EncodeUtf8(parts);
    }
  }
}

void Keys::BuildTrie() {
  std::vector<std::string_view> keys(label_keys_.begin(), label_keys_.end());
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  const std::vector<Trie::Node> ends = trie_.Build(keys);
  next_alike_.assign(labels_.size(), kNoLabel);
  for (int label = labels_.size() - 1; label >= 0; --label) {
    const std::string_view key = label_keys_[label];
    if (key.empty()) continue;
    const auto found = std::lower_bound(keys.begin(), keys.end(), key);
    next_alike_[label] =
        std::exchange(trie_[ends[found - keys.begin()]].label, label);
  }
}

std::string Keys::OfWritten(std::string_view text) const {
  std::string key;
  while (!text.empty()) {
    const Character character = TakeCharacter(text);
    const char32_t code = Fold(character.code);
    if (code == kReplacementCharacter) {
      key += character.bytes;
    } else if (const auto parts = composites_.find(code);
               parts != composites_.end()) {
      key += parts->second;
    } else {
      AppendCharacter(code, key);
    }
  }
  return key;
}

std::string Keys::OfSpecial(std::string_view word) const {
  if (word.empty() || (word[0] != '<' && word[0] != '[')) return "";
  const auto found = specials_.find(SpecialName(word));
  return found == specials_.end() ? "" : CollapseSpaces(OfLabel(found->second));
}

std::string Keys::FoldWord(std::string_view word) const {
  const bool turkic = alphabet_.is_turkic();
  std::u32string folded = DecodeUtf8(word), marked;
  if (OfSpecial(word).empty()) {
    // Byte pieces spell any mark, whatever the model was taught to write.
    const Alphabet::Context without_bytes = {turkic, false, false};
    for (const char32_t code : std::exchange(folded, {})) {
      const CharacterKind kind = KindOf(code);
      if (kind != CharacterKind::kPunctuation &&
          kind != CharacterKind::kOther && !IsApostrophe(code)) {
        marked.push_back(code);
      } else if (alphabet_.WriteCluster({&code, 1}, without_bytes, marked) ==
                     Fit::kNone &&
                 !IsApostrophe(code)) {
        marked.push_back(' ');
      }
    }
    alphabet_.Write(marked, {turkic}, folded);
  }
  if (!labels_.has_both_cases()) folded = InLowerCase(folded, turkic);
  return EncodeUtf8(Nfc(folded));
}

std::vector<int32_t> Keys::Split(std::string_view key,
                                 bool spaces_are_free) const {
  struct Step {
    size_t size = 0;  // 0 if the rest cannot be spelled.
    int32_t label = kNoLabel;
  };
  std::vector<Step> steps(key.size() + 1);
  steps.back().size = 1;
  for (size_t from = key.size(); from-- > 0;) {
    steps[from].size =
        spaces_are_free && key[from] == ' ' && steps[from + 1].size != 0;
    Trie::Node node = Trie::kRoot;
    for (size_t at = from; at < key.size(); ++at) {
      node = trie_.Child(node, key[at]);
      if (node == Trie::kRoot) break;
      if (trie_[node].label != kNoLabel && steps[at + 1].size != 0) {
        steps[from] = {at + 1 - from, trie_[node].label};
      }
    }
  }
  std::vector<int32_t> labels;
  if (steps[0].size == 0) return labels;
  for (size_t at = 0; at < key.size(); at += steps[at].size) {
    if (steps[at].label != kNoLabel) labels.push_back(steps[at].label);
  }
  return labels;
}

bool Keys::CanSpell(std::string_view key) const {
  // Most alphabets have a label for each character, which needs no search.
  Trie::Node node = Trie::kRoot;
  for (const char byte : key) {
    node = trie_.Child(node, byte);
    if (node == Trie::kRoot) return !Split(key, false).empty();
    if (trie_[node].label != kNoLabel) node = Trie::kRoot;
  }
  return node == Trie::kRoot || !Split(key, false).empty();
}

Keys::Word Keys::Convert(std::string_view word, bool turkic) const {
  std::u32string written;
  const Fit fit = alphabet_.Write(DecodeUtf8(word), {turkic}, written);
  if (fit == Fit::kNone) return {};
  std::string key = OfWritten(EncodeUtf8(written));
  if (!labels_.has_boundary() && !CanSpell(key)) return {};
  return {std::move(key), fit <= (fold_case_ ? Fit::kOtherCase : Fit::kSame),
          ""};
}

Keys::Word Keys::OfWord(std::string_view word) const {
  Word found = {std::string(word), true, ""};
  bool plain = true;
  for (char& byte : found.key) {
    byte = ascii_keys_[static_cast<uint8_t>(byte)];
    plain &= byte != 0;
  }
  if (plain && (labels_.has_boundary() || CanSpell(found.key))) return found;
  if (found.key = OfSpecial(word); !found.key.empty()) return found;

  found = Convert(word, alphabet_.is_turkic());
  if (alphabet_.has_turkic_i()) {
    Word other = Convert(word, !alphabet_.is_turkic());
    if (found.key.empty()) return other;
    if (other.key != found.key) found.other_key = std::move(other.key);
  }
  return found;
}

}  // namespace tfal::ctc
