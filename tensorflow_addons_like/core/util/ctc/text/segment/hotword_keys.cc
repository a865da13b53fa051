#include "tensorflow_addons_like/core/util/ctc/text/segment/hotword_keys.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {

namespace {

// After a space, it keeps a phrase from beginning there.
constexpr std::string_view kEndOnly = " \x01";

constexpr std::u32string_view kVowels = U"aeioy";

// The first syllables of Korean's particles, of its copula, and of the titles
// and the plural that are written onto a name.
constexpr std::u32string_view kParticleStarts =
    U"이가은는을를의에께한로으와과도만부까보처랑아야여요나라든조마밖뿐같하더서"
    U"란고며다예였인일입임님씨들네";

// Labels that spell syllables in parts show a particle too late, so there any
// syllable counts.
bool MayBeginParticle(char32_t code) {
  return (code >= 0x1100 && code <= 0x1112) ||
         (code >= 0xac00 && kParticleStarts.find(code) != kParticleStarts.npos);
}

bool IsPartOfWord(char32_t code) {
  const CharacterKind kind = KindOf(code);
  return kind == CharacterKind::kLetter || kind == CharacterKind::kDigit ||
         kind == CharacterKind::kMark;
}

// The key of an apostrophe that follows a letter, from the text after it.
// Nothing if that is too short to tell.
std::optional<std::string> KeyOfApostrophe(std::string_view after, bool at_end,
                                           bool takes_any_suffix,
                                           bool may_elide) {
  constexpr std::u32string_view kClitics[] = {U"s",  U"d",  U"m",
                                              U"ll", U"re", U"ve"};
  // French and Italian elide a vowel before these.
  constexpr std::u32string_view kAfterElision = U"aeiouyhœæ";
  std::u32string suffix;
  while (suffix.size() < 3) {
    if (after.empty() && at_end) break;
    if (after.empty()) return std::nullopt;
    const Character next = TakeCharacter(after);
    if (next.cut_short && after.empty() && !at_end) return std::nullopt;
    if (!IsPartOfWord(next.code) || IsUnspaced(next.code)) break;
    suffix += ToLower(next.code);
    if (next.code > 0x7f) break;  // So that what is pending stays short.
  }
  if (suffix.empty()) return " ' ";
  if (std::find(std::begin(kClitics), std::end(kClitics), suffix) !=
      std::end(kClitics)) {
    return " '";
  }
  const bool is_elision =
      may_elide && kAfterElision.find(Nfd(suffix)[0]) != kAfterElision.npos;
  return std::string(takes_any_suffix && suffix != U"t" ? " '" : "'") +
         (is_elision ? " " : "");
}

}  // namespace

HotwordKeys::HotwordKeys(const Labels& labels)
    : cased_(labels, /*fold_case=*/false), folded_(labels, /*fold_case=*/true) {
  for (int label = 0; label < labels.size(); ++label) {
    for (Pending pending : {kEdge, kLetter, kVowel}) {
      std::string key = Read(label, pending);
      steps_.push_back({std::move(key), pending});
    }
  }
}

std::optional<std::string> HotwordKeys::TakeKey(std::string_view& text,
                                                Ending& ending,
                                                bool at_end) const {
  std::string_view rest = text;
  const auto [code, bytes, cut_short] = TakeCharacter(rest);
  if (cut_short && rest.empty() && !at_end) return std::nullopt;
  const CharacterKind kind = KindOf(code);
  std::optional<std::string> key = folded_.OfWritten(bytes);
  if (std::string_view parts = *key; TakeCharacter(parts).bytes != *key) {
    // The labels can also write this character in parts.
    std::string keys;
    for (parts = *key; !parts.empty();) keys += *TakeKey(parts, ending, true);
    text = rest;
    return keys;
  }
  // Without a boundary, an accent may or may not be a label of its own.
  const bool apart =
      kind == CharacterKind::kPunctuation || kind == CharacterKind::kSymbol ||
      (kind == CharacterKind::kMark && !labels().has_boundary()) ||
      (bytes.size() > 1 && IsUnspaced(code));
  if (kind == CharacterKind::kSpace) {
    key = " ";
  } else if (ending != kEdge && key == "'") {
    // Turkish writes all of a name's suffixes after one.
    key = KeyOfApostrophe(rest, at_end, folded_.alphabet().has_turkic_i(),
                          ending != kVowel);
    if (!key) return key;
  } else if (apart) {
    key = ' ' + *key + ' ';
  } else if (ending != kEdge && MayBeginParticle(DecodeUtf8(*key)[0])) {
    key->insert(0, kEndOnly);
  }
  if (!labels().has_boundary() || apart || kind == CharacterKind::kSpace) {
    ending = kEdge;
  } else {
    ending = kVowels.find(ToLower(code)) == kVowels.npos ? kLetter : kVowel;
  }
  text = rest;
  return key;
}

std::string HotwordKeys::OfText(std::string_view text) const {
  std::string key;
  for (Ending ending = kEdge; !text.empty();) {
    key += *TakeKey(text, ending, /*at_end=*/true);
  }
  return key;
}

std::string HotwordKeys::ReadText(std::string_view text,
                                  Pending& pending) const {
  auto ending = static_cast<Ending>(pending & 0xff);
  std::string all, key;
  while (pending >>= 8) all.push_back(static_cast<char>(pending));
  std::string_view rest = all += text;
  while (!rest.empty()) {
    const auto more = TakeKey(rest, ending, /*at_end=*/false);
    if (!more) break;
    key += *more;
  }
  // Folded, they are at most an apostrophe, two letters and three bytes.
  const std::string held = folded_.OfWritten(rest);
  for (auto byte = held.rbegin(); byte != held.rend(); ++byte) {
    pending = (pending | static_cast<uint8_t>(*byte)) << 8;
  }
  pending |= ending;
  return key;
}

std::string HotwordKeys::Read(int label, Pending& pending) const {
  std::string key = ReadText(labels().spelling(label), pending);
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
      key += Read(label, pending);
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
