// The part of unicode.h that needs Unicode's tables.
#include <algorithm>
#include <cstdint>
#include <iterator>
#include <tuple>

#include "tensorflow_addons_like/core/util/base/bidi.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal {
namespace {

// It lasts until the next run's first character.
template <typename Value>
struct Run {
  char32_t first;
  Value value;
};

struct Mapping {
  char32_t from;
  uint16_t offset;  // Into kPool.
  uint8_t size;
};

struct Composition {
  char32_t first, second, composed;
};

#include "tensorflow_addons_like/core/util/base/unicode_tables.inc"

// A Hangul syllable is a leading consonant, a vowel and perhaps a tail, and
// its code counts through them in that order.
constexpr char32_t kFirstSyllable = 0xac00, kFirstLead = 0x1100,
                   kFirstVowel = 0x1161, kNoTail = 0x11a7;
constexpr char32_t kLeads = 19, kVowels = 21, kTails = 28;

bool IsSyllable(char32_t code) {
  return code - kFirstSyllable < kLeads * kVowels * kTails;
}

template <typename Value, size_t kSize>
Value ValueIn(const Run<Value> (&runs)[kSize], char32_t code) {
  return std::partition_point(
             runs, runs + kSize,
             [code](auto run) { return run.first <= code; })[-1]
      .value;
}

// Empty if the character maps to itself.
template <size_t kSize>
std::u32string_view Find(const Mapping (&table)[kSize], char32_t code) {
  const Mapping* row = std::partition_point(
      table, table + kSize, [code](Mapping row) { return row.from < code; });
  if (row == table + kSize || row->from != code) return {};
  return {kPool + row->offset, row->size};
}

char32_t FirstOr(std::u32string_view text, char32_t otherwise) {
  return text.empty() ? otherwise : text[0];
}

int CombiningClass(char32_t code) { return ValueIn(kCombiningClasses, code); }

template <size_t kSize>
std::u32string Decompose(const Mapping (&table)[kSize],
                         std::u32string_view text) {
  std::u32string parts;
  for (const char32_t code : text) {
    if (IsSyllable(code)) {
      const char32_t index = code - kFirstSyllable;
      parts.push_back(kFirstLead + index / kTails / kVowels);
      parts.push_back(kFirstVowel + index / kTails % kVowels);
      if (index % kTails != 0) parts.push_back(kNoTail + index % kTails);
    } else if (const auto found = Find(table, code); !found.empty()) {
      parts += found;
    } else {
      parts.push_back(code);
    }
  }
  for (auto begin = parts.begin(); begin != parts.end();) {
    const auto end = std::find_if_not(begin, parts.end(), CombiningClass);
    std::stable_sort(begin, end, [](char32_t a, char32_t b) {
      return CombiningClass(a) < CombiningClass(b);
    });
    begin = std::find_if(end, parts.end(), CombiningClass);
  }
  return parts;
}

// 0 if they form no one character.
char32_t Compose(char32_t first, char32_t second) {
  if (first - kFirstLead < kLeads && second - kFirstVowel < kVowels) {
    return kFirstSyllable +
           ((first - kFirstLead) * kVowels + second - kFirstVowel) * kTails;
  }
  if (IsSyllable(first) && (first - kFirstSyllable) % kTails == 0 &&
      second - kNoTail - 1 < kTails - 1) {
    return first + second - kNoTail;
  }
  const auto row = std::partition_point(
      std::begin(kCompositions), std::end(kCompositions), [&](Composition row) {
        return std::tie(row.first, row.second) < std::tie(first, second);
      });
  return row != std::end(kCompositions) && row->first == first &&
                 row->second == second
             ? row->composed
             : 0;
}

}  // namespace

CharacterKind KindOf(char32_t code) {
  if ((code | 0x20) - 'a' < 26) return CharacterKind::kLetter;
  return ValueIn(kKinds, code);
}

BidiClass BidiClassOf(char32_t code) { return ValueIn(kBidiClasses, code); }

bool IsSpokenSign(char32_t code) {
  return std::u32string_view(U"#%&*@§").find(code) !=
             std::u32string_view::npos ||
         ValueIn(kSigns, code);
}

char32_t ToLower(char32_t code) {
  if (code < 0x80) return code - 'A' < 26 ? code + ('a' - 'A') : code;
  return FirstOr(Find(kLower, code), code);
}

char32_t ToUpper(char32_t code) {
  if (code < 0x80) return code - 'a' < 26 ? code - ('a' - 'A') : code;
  return FirstOr(Find(kUpper, code), code);
}

std::u32string FoldCase(char32_t code) {
  const std::u32string_view folded = Find(kFolded, code);
  return folded.empty() ? std::u32string(1, code) : std::u32string(folded);
}

char32_t JamoLetter(char32_t code) {
  return FirstOr(Find(kJamoLetters, code), code);
}

std::u32string Nfd(std::u32string_view text) {
  return Decompose(kCanonical, text);
}

std::u32string Nfkd(std::u32string_view text) {
  return Decompose(kCompatible, text);
}

std::u32string Nfc(std::u32string_view text) {
  std::u32string composed;
  size_t starter = std::u32string::npos;
  for (const char32_t code : Nfd(text)) {
    const int own_class = CombiningClass(code);
    const bool in_reach = starter != std::u32string::npos &&
                          (starter + 1 == composed.size() ||
                           CombiningClass(composed.back()) < own_class);
    if (const char32_t both = in_reach ? Compose(composed[starter], code) : 0) {
      composed[starter] = both;
      continue;
    }
    if (own_class == 0) starter = composed.size();
    composed.push_back(code);
  }
  return composed;
}

}  // namespace tfal
