#include "tensorflow_addons_like/core/util/ctc/text/normalise/alphabet.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

using Fit = Alphabet::Fit;

// The members of each group stand in for each other, the first by choice.
constexpr std::u32string_view kApostrophes = U"'’ʼ‘`´′";
constexpr std::u32string_view kQuotes = U"\"“”„«»";
constexpr std::u32string_view kHyphens = U"-‐‑";
// Forms of one letter, which Arabic, Persian and Urdu texts mix.
constexpr std::u32string_view kArabicForms[] = {
    U"\u0627\u0671\u0672\u0673",         // Alef.
    U"\u064a\u06cc\u0649",               // Yeh.
    U"\u0643\u06a9\u06aa",               // Kaf.
    U"\u0647\u06c1\u06be\u06d5\u0629"};  // Heh.
// Letters that Unicode does not take apart.
constexpr std::pair<char32_t, std::u32string_view> kPlainLetters[] = {
    {U'ø', U"o"},  {U'ł', U"l"}, {U'đ', U"d"},  {U'ð', U"d"},
    {U'ı', U"i"},  {U'ħ', U"h"}, {U'æ', U"ae"}, {U'œ', U"oe"},
    {U'þ', U"th"}, {U'ŧ', U"t"}, {U'ґ', U"г"}};
// It only stretches an Arabic word.
constexpr char32_t kTatweel = 0x640;
constexpr char32_t kFullWidthOffset = 0xfee0;
// Turkish has 6 letters beyond ASCII, and loan words bring a few more.
constexpr int kMaxTurkicLetters = 24;
// It bounds the work for a pile of accents.
constexpr size_t kMaxClusterSize = 8;

bool IsMark(char32_t code) { return KindOf(code) == CharacterKind::kMark; }

bool IsLetterOrDigit(char32_t code) {
  const CharacterKind kind = KindOf(code);
  return kind == CharacterKind::kLetter || kind == CharacterKind::kDigit;
}

bool ContinuesSyllable(char32_t code) { return code > 0x1160 && code < 0x1200; }

char32_t Lower(char32_t code, Alphabet::Context context) {
  if (code == 'I' && context.turkic) return U'ı';
  return code == U'Σ' && context.ends_word ? U'ς' : ToLower(code);
}

char32_t Upper(char32_t code, Alphabet::Context context) {
  return code == 'i' && context.turkic ? U'İ' : ToUpper(code);
}

}  // namespace

std::u32string_view TakeCluster(std::u32string_view& text) {
  size_t size = 1;
  while (size < std::min(text.size(), kMaxClusterSize) &&
         (IsMark(text[size]) || ContinuesSyllable(text[size]))) {
    ++size;
  }
  return std::exchange(text, text.substr(size)).substr(0, size);
}

bool IsApostrophe(char32_t code) {
  return kApostrophes.find(code) != kApostrophes.npos;
}

Alphabet::Alphabet(const Labels& labels) {
  for (int label = 0; label < labels.size(); ++label) {
    std::string_view rest = labels.spelling(label);
    if (labels.IsSpecial(label) || labels.IsSpareLetter(label)) {
      if (rest.size() == 1) loose_bytes_.set(static_cast<uint8_t>(rest[0]));
      continue;
    }
    while (!rest.empty()) {
      const Character character = TakeCharacter(rest);
      const char32_t code = character.code;
      if (code == kReplacementCharacter && labels.has_bytes()) {
        for (const uint8_t byte : character.bytes) loose_bytes_.set(byte);
      } else if (!Has(code)) {
        if (code >= has_.size()) has_.resize(code + 1);
        has_[code] = true;
        characters_.push_back(code);
      }
    }
  }
  int capitals_beyond_ascii = 0, small_beyond_ascii = 0;
  for (const char32_t code : characters_) {
    const bool capital = ToLower(code) != code, small = ToUpper(code) != code;
    has_capitals_ |= capital;
    has_small_letters_ |= small;
    capitals_beyond_ascii += capital && code > 0x7f;
    small_beyond_ascii += small && code > 0x7f;
    composed_.emplace(Nfd({&code, 1}), code);
  }
  is_turkic_ =
      has_turkic_i() &&
      std::max(capitals_beyond_ascii, small_beyond_ascii) <= kMaxTurkicLetters;
}

bool Alphabet::WriteAsIs(std::u32string_view text, std::u32string& out) const {
  for (const char32_t code : text) {
    if (!Has(code)) return false;
  }
  out += text;
  return true;
}

// The labels may have any of the accents on the letter, and the rest apart:
// Vietnamese "ệ" can be "ê" and a dot.
bool Alphabet::WriteEquivalent(std::u32string_view cluster,
                               std::u32string& out) const {
  const std::u32string composed = Nfc(cluster);
  // The order of accents stays as written, since models learn the typists'.
  if ((composed.size() < cluster.size() && WriteAsIs(composed, out)) ||
      WriteAsIs(cluster, out) || WriteAsIs(composed, out)) {
    return true;
  }
  const std::u32string parts = Nfd(cluster);
  if (parts.size() > kMaxClusterSize) return false;
  for (uint32_t apart = 0; apart < 1u << parts.size(); apart += 2) {
    std::u32string head, rest;
    for (size_t i = 0; i < parts.size(); ++i) {
      (apart >> i & 1 ? rest : head).push_back(parts[i]);
    }
    const auto found = composed_.find(head);
    if (found != composed_.end() &&
        (WriteAsIs(found->second + rest, out) ||
         WriteAsIs(found->second + Nfc(rest), out))) {
      return true;
    }
  }
  return false;
}

Fit Alphabet::WriteInEitherCase(std::u32string_view cluster, Context context,
                                std::u32string& out) const {
  if (WriteEquivalent(cluster, out)) return Fit::kSame;
  std::u32string other = Nfc(cluster);
  const char32_t code = other[0];
  // The last serves letters with two small forms, as ς and σ.
  for (const char32_t cased :
       {Lower(code, context), Upper(code, context), ToLower(ToUpper(code))}) {
    other[0] = cased;
    if (cased != code && (code != U'ı' || cased != 'i') &&
        WriteEquivalent(other, out)) {
      return Fit::kOtherCase;
    }
  }
  return Fit::kNone;
}

// Bytes spell either case, but a model writes the one that its pieces have.
Fit Alphabet::WriteInBytes(std::u32string cluster, Context context,
                           std::u32string& out) const {
  const char32_t given = cluster[0];
  if (has_capitals_ != has_small_letters_) {
    cluster[0] = has_capitals_ ? Upper(given, context) : Lower(given, context);
  }
  for (const char32_t code : cluster) {
    if (Has(code)) continue;
    for (const uint8_t byte : EncodeUtf8({&code, 1})) {
      if (!loose_bytes_[byte]) return Fit::kNone;
    }
  }
  out += cluster;
  return cluster[0] == given ? Fit::kSame : Fit::kOtherCase;
}

bool Alphabet::WriteLookAlike(char32_t code, std::u32string& out) const {
  std::u32string others(1, JamoLetter(code));
  if (code < 0x80 && IsLetterOrDigit(code)) {
    others = {code + kFullWidthOffset, ToLower(code) + kFullWidthOffset,
              ToUpper(code) + kFullWidthOffset};
  }
  if (IsApostrophe(code)) others = kApostrophes.substr(0, 4);
  if (kQuotes.find(code) != kQuotes.npos) others = kQuotes.substr(0, 1);
  if (kHyphens.find(code) != kHyphens.npos) others = kHyphens;
  for (const std::u32string_view forms : kArabicForms) {
    if (forms.find(code) != forms.npos) others = forms;
  }
  return std::any_of(others.begin(), others.end(), [&](char32_t other) {
    return WriteAsIs({&other, 1}, out);
  });
}

bool Alphabet::WriteInstead(std::u32string_view text, Context context,
                            std::u32string& out) const {
  const size_t size = out.size();
  if (Write(text, context, out) != Fit::kNone) return true;
  out.resize(size);
  return false;
}

// Each way leads to a simpler text, so the recursion ends.
bool Alphabet::WritePlainer(std::u32string_view cluster, Context context,
                            std::u32string& out) const {
  const std::u32string parts = Nfd(cluster);
  const char32_t base = parts[0];
  if (parts.size() == 1) {
    if (IsMark(base) || base == kTatweel ||
        KindOf(base) == CharacterKind::kOther) {
      return true;
    }
    const std::u32string folded = FoldCase(base);
    if (folded.size() > 1) return WriteInstead(folded, context, out);
    for (const auto& [letter, plain] : kPlainLetters) {
      if (folded[0] != letter) continue;
      std::u32string cased(plain);
      if (base != letter) cased[0] = ToUpper(cased[0]);
      return WriteInstead(cased, context, out);
    }
    return false;
  }
  // Keeps the accents that the labels can put on the letter.
  std::u32string kept(1, base), others, trial;
  for (const char32_t part : parts.substr(1)) {
    if (!IsMark(part)) {
      others.push_back(part);
    } else if (WriteInEitherCase(kept + part, context, trial) != Fit::kNone) {
      kept.push_back(part);
    }
  }
  std::u32string written;
  if (WriteCluster(kept, context, written) == Fit::kNone) return false;
  for (const char32_t jamo : others) {
    if (WriteCluster({&jamo, 1}, context, written) == Fit::kNone) return false;
  }
  out += written;
  return true;
}

Fit Alphabet::WriteCluster(std::u32string_view cluster, Context context,
                           std::u32string& out) const {
  if (cluster.size() == 1 && WriteAsIs(cluster, out)) return Fit::kSame;
  if (const Fit fit = WriteInEitherCase(cluster, context, out);
      fit != Fit::kNone) {
    return fit;
  }
  if (cluster.size() == 1 && WriteLookAlike(cluster[0], out)) {
    return Fit::kLossy;
  }
  // Ligatures and full-width forms; but ™ is not read as letters.
  const std::u32string compatible = Nfkd(cluster);
  Context without_bytes = context;
  without_bytes.use_bytes = false;
  if (compatible != Nfd(cluster) && compatible.find(' ') == compatible.npos &&
      IsLetterOrDigit(compatible[0]) == IsLetterOrDigit(cluster[0]) &&
      WriteInstead(compatible, without_bytes, out)) {
    return Fit::kLossy;
  }
  if (context.use_bytes && loose_bytes_.any()) {
    const Fit fit = WriteInBytes(Nfc(cluster), context, out);
    if (fit != Fit::kNone) return fit;
  }
  return WritePlainer(cluster, context, out) ? Fit::kLossy : Fit::kNone;
}

Fit Alphabet::Write(std::u32string_view word, Context context,
                    std::u32string& out) const {
  Fit worst = Fit::kSame;
  for (bool first = true; !word.empty(); first = false) {
    const std::u32string_view cluster = TakeCluster(word);
    context.ends_word = !first && (word.empty() || !IsLetterOrDigit(word[0]));
    const Fit fit = WriteCluster(cluster, context, out);
    if (fit == Fit::kNone) out += cluster;
    worst = std::max(worst, fit);
  }
  return worst;
}

}  // namespace tfal::ctc
