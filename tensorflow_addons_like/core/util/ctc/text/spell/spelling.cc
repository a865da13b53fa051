#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/words.h"

namespace tfal::ctc {
namespace {

using Fit = Alphabet::Fit;

// It bounds the ways to spell a row of dots or quotes.
constexpr int kMaxOptionalRun = 2;
// A piece of a script without spaces has no more characters.
constexpr size_t kMaxJoinedParts = 16;
// A phrase with more optional bytes has all of them or none.
constexpr size_t kMaxChoices = 3;

// Returns nothing if the labels lack a letter.
std::optional<Spelling> Convert(const Keys& keys, Text word, bool turkic,
                                bool keep_punctuation) {
  const auto first = std::find_if(word.begin(), word.end(), IsLetter);
  const auto last = std::find_if(word.rbegin(), word.rend(), IsLetter).base();
  Spelling spelling;
  int run = 0;  // Of optional bytes.
  const auto add = [&](std::string_view key, bool optional) {
    if (key.empty()) return;
    run = optional ? run + 1 : 0;
    const bool doubled =
        key == " " && !spelling.key.empty() && spelling.key.back() == ' ';
    if (run > kMaxOptionalRun || doubled) return;
    if (optional) spelling.optional.push_back(spelling.key.size());
    spelling.key += key;
  };
  for (Text rest = word; !rest.empty();) {
    const auto at = rest.begin();
    const Text cluster = TakeCluster(rest);
    const CharacterKind kind = KindOf(*at);
    const bool inside = first < at && at < last;
    const bool is_letter = IsLetter(*at) || kind == CharacterKind::kMark;
    // Bytes spell any punctuation, whatever the model was taught to write.
    const bool is_picture = kind == CharacterKind::kSymbol && *at > 0xff &&
                            !IsSpokenSign(*at) && !inside;
    std::u32string written;
    const Fit fit = keys.alphabet().WriteCluster(
        cluster,
        {turkic, at > first && at + 1 == last, is_letter || is_picture},
        written);
    if (fit != Fit::kNone && (is_letter || keep_punctuation)) {
      const std::string key = keys.OfWritten(EncodeUtf8(written));
      // Beside a word an apostrophe may be a quotation mark.
      add(key, key == "'" && !inside && first != word.end());
    } else if (is_letter) {
      return std::nullopt;
    } else if (inside && !IsApostrophe(*at) && kind != CharacterKind::kOther) {
      add(" ", true);
    }
  }
  return spelling;
}

// The key without the optional bytes whose index passes `is_left_out`.
template <typename Test>
std::string KeyWithout(const Spelling& of, Test is_left_out) {
  std::string key;
  size_t from = 0;
  for (size_t i = 0; i < of.optional.size(); ++i) {
    if (!is_left_out(i)) continue;
    key.append(of.key, from, of.optional[i] - from);
    from = of.optional[i] + 1;
  }
  return key.append(of.key, from);
}

// An optional space may be left out, but no label reaches across it.
std::string NeededKey(const Spelling& of) {
  return KeyWithout(of, [&](auto i) { return of.key[of.optional[i]] != ' '; });
}

bool CanSpell(const Keys& keys, const std::string& key, bool with_break) {
  if (with_break) {
    return keys.labels().has_boundary() &&
           keys.CanSpell(keys.labels().break_follows() ? key + " " : " " + key);
  }
  for (size_t begin = 0, end; begin < key.size(); begin = end + 1) {
    end = std::min(key.find(' ', begin), key.size());
    if (!keys.CanSpell(key.substr(begin, end - begin))) return false;
  }
  return true;
}

struct Part {
  std::optional<Spelling> spelling;  // Nothing if the labels lack a letter.
  bool stands_alone = false;
};

// Takes the most faithful spelling that the labels allow.
Part SpellPart(const Keys& keys, Text word, bool turkic) {
  std::vector<std::u32string> cases = {std::u32string(word)};
  if (keys.labels().has_both_cases()) {
    for (const auto convert : {ToLower, ToUpper}) {
      std::u32string& cased = cases.emplace_back(word);
      std::transform(cased.begin(), cased.end(), cased.begin(), convert);
    }
  }
  Part part;
  for (const bool with_break : {true, false}) {
    for (const bool keep_punctuation : {true, false}) {
      for (const std::u32string& cased : cases) {
        auto spelling = Convert(keys, cased, turkic, keep_punctuation);
        if (!spelling) continue;
        const std::string needed = NeededKey(*spelling);
        if (needed.find_first_not_of(' ') == needed.npos) {
          spelling = Spelling();
        } else if (CanSpell(keys, needed, with_break)) {
          spelling->has_break = with_break;
          return {std::move(spelling), true};
        }
        if (!part.spelling) part.spelling = std::move(spelling);
      }
    }
  }
  return part;
}

// A character may be a label only together with its neighbours. This finds the
// runs of parts that leave the fewest unspelled, and empties those.
void JoinParts(const Keys& keys, std::vector<Part>& parts) {
  struct Run {
    size_t lost = 0;  // From here to the end.
    size_t size = 1;
    bool has_break = false;
  };
  std::vector<Run> runs(parts.size() + 1);
  for (size_t begin = parts.size(); begin-- > 0;) {
    Run& best = runs[begin];
    best.lost = runs[begin + 1].lost + !parts[begin].stands_alone;
    std::string key;
    for (size_t end = begin; end < parts.size() && parts[end].spelling &&
                             end - begin < kMaxJoinedParts;) {
      key += NeededKey(*parts[end++].spelling);
      if (end == begin + 1 || runs[end].lost >= best.lost) continue;
      const bool has_break = CanSpell(keys, key, true);
      if (has_break || CanSpell(keys, key, false)) {
        best = {runs[end].lost, end - begin, has_break};
      }
    }
  }
  for (size_t begin = 0; begin < parts.size(); begin += runs[begin].size) {
    const Run& run = runs[begin];
    if (run.size == 1 && !parts[begin].stands_alone)
      parts[begin].spelling.reset();
    for (size_t i = begin; run.size > 1 && i < begin + run.size; ++i) {
      parts[i].spelling->has_break = run.has_break;
    }
  }
}

std::vector<Spelling> Spell(const Keys& keys, Text word, bool turkic) {
  const std::string bytes = EncodeUtf8(word);
  if (std::string key = keys.OfSpecial(bytes); !key.empty()) {
    const bool has_break = CanSpell(keys, key, true);
    return {{bytes, std::move(key), {}, has_break}};
  }
  const std::vector<Text> texts = SplitUnspaced(word);
  std::vector<Part> parts;
  for (const Text text : texts) parts.push_back(SpellPart(keys, text, turkic));
  JoinParts(keys, parts);
  std::vector<Spelling> spellings;
  for (size_t i = 0; i < parts.size(); ++i) {
    spellings.push_back(std::move(parts[i].spelling).value_or(Spelling()));
    spellings.back().text = EncodeUtf8(texts[i]);
  }
  return spellings;
}

// Whether something is lost that is read aloud: all of it, or a sign at an end.
bool IsCutShort(const Keys& keys, const Spelling& spelling) {
  const auto is_lost = [&keys](char32_t code) {
    std::u32string written;
    return IsSpokenSign(code) &&
           keys.alphabet().WriteCluster({&code, 1}, {false, false, false},
                                        written) == Fit::kNone;
  };
  const std::u32string word = DecodeUtf8(spelling.text);
  return (spelling.key.empty() && IsSpoken(spelling.text)) ||
         is_lost(word.front()) || is_lost(word.back());
}

// Whether the break at `at` stands between two single letters, as in "u s".
bool PartsInitials(std::string_view key, size_t at) {
  const auto is_initial = [](std::string_view part) {
    const std::u32string codes = Nfc(DecodeUtf8(part));
    return codes.size() == 1 && KindOf(codes[0]) == CharacterKind::kLetter;
  };
  const std::string_view before = key.substr(0, at), after = key.substr(at + 1);
  return key[at] == ' ' && is_initial(before.substr(before.rfind(' ') + 1)) &&
         is_initial(after.substr(0, after.find(' ')));
}

void AddSpoken(const Keys& keys, const std::vector<Text>& words, bool turkic,
               std::set<std::string>& spellings) {
  Spelling whole;
  for (const Text word : words) {
    for (const Spelling& spelling : Spell(keys, word, turkic)) {
      if (IsCutShort(keys, spelling)) return;
      for (const int32_t at : spelling.optional) {
        // Run together, "U.S." and "a.m." would be other words.
        if (PartsInitials(spelling.key, at)) continue;
        whole.optional.push_back(whole.key.size() + at);
      }
      whole.key += spelling.key;
    }
    whole.key += ' ';
  }
  const size_t choices = whole.optional.size();
  const bool apart = choices <= kMaxChoices;
  for (uint32_t bits = 0; bits < (apart ? 1u << choices : 2); ++bits) {
    const auto left_out = [&](size_t i) { return bits >> (apart ? i : 0) & 1; };
    spellings.insert(CollapseSpaces(KeyWithout(whole, left_out)));
  }
}

// With all its punctuation, which byte pieces can spell too.
std::string LiteralKey(const Keys& keys, const std::vector<Text>& words) {
  std::string key;
  for (const Text word : words) {
    const std::string own = keys.OfWord(EncodeUtf8(word)).key;
    if (own.empty()) return "";
    key.append(own).push_back(' ');
  }
  return CollapseSpaces(key);
}

}  // namespace

std::vector<Spelling> SpellWord(const Keys& keys, std::string_view word) {
  return Spell(keys, DecodeUtf8(word), keys.alphabet().is_turkic());
}

std::vector<std::string> SpellPhrase(const Keys& keys,
                                     std::string_view phrase) {
  const std::u32string text = DecodeUtf8(phrase);
  const std::vector<Text> words = SplitAtSpaces(text);
  std::set<std::string> spellings = {LiteralKey(keys, words)};
  const Labels& labels = keys.labels();
  if (labels.joiner() == " " && labels.has_boundary()) {
    // "K AE T | D AO G" may be two words.
    std::u32string joined;
    for (const Text word : words) {
      joined += EncodeUtf8(word) == labels.boundary() &&
                        labels.separator() != Labels::kNoSeparator
                    ? U" "
                    : word;
    }
    spellings.insert(LiteralKey(keys, SplitAtSpaces(joined)));
  }
  // Most phrases have one spelling, and a list may hold a million.
  const bool only_letters = std::all_of(
      text.begin(), text.end(), [](auto c) { return c == ' ' || IsLetter(c); });
  if (!only_letters || keys.alphabet().has_turkic_i()) {
    AddSpoken(keys, words, false, spellings);
  }
  if (keys.alphabet().has_turkic_i()) AddSpoken(keys, words, true, spellings);
  spellings.erase("");
  return {spellings.begin(), spellings.end()};
}

}  // namespace tfal::ctc
