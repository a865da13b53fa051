#include "tensorflow_addons_like/core/util/ctc/text/spelling.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

using Fit = Alphabet::Fit;
using Text = std::u32string_view;

constexpr Text kOpening = U"([{（［｛「『〈《【〔〖“‘«";
constexpr Text kClosing = U"）］｝」』〉》】〕〗";
// It bounds the ways to spell a row of dots or quotes.
constexpr int kMaxOptionalRun = 2;
// A piece of a script without spaces has no more characters.
constexpr size_t kMaxJoinedParts = 16;
// A phrase with more optional bytes has all of them or none.
constexpr size_t kMaxChoices = 3;

bool IsIn(Text set, char32_t code) { return set.find(code) != set.npos; }

bool IsLetter(char32_t code) {
  const CharacterKind kind = KindOf(code);
  return (kind == CharacterKind::kLetter || kind == CharacterKind::kDigit) &&
         !IsApostrophe(code);
}

// Brackets, other scripts' punctuation, and accents that are no labels stay
// with a neighbour.
std::vector<Text> SplitUnspaced(const Alphabet& alphabet, Text word) {
  std::vector<Text> parts;
  size_t begin = 0, end = 0;  // Opening brackets wait after `end`.
  std::optional<bool> was_unspaced;
  for (size_t at = 0; at < word.size(); ++at) {
    const char32_t code = word[at];
    if (IsIn(kOpening, code)) continue;
    const bool unspaced = IsUnspaced(code);
    const bool attached = KindOf(code) == CharacterKind::kMark
                              ? !unspaced || !alphabet.Has(code)
                          : unspaced ? IsIn(kClosing, code)
                                     : !IsLetter(code) && !IsSpokenSign(code);
    if (!attached) {
      if (was_unspaced && (unspaced || *was_unspaced)) {
        parts.push_back(word.substr(begin, end - begin));
        begin = end;
      }
      was_unspaced = unspaced;
    }
    end = at + 1;
  }
  parts.push_back(word.substr(begin));
  return parts;
}

class FormBuilder {
 public:
  void Add(std::string_view key, bool optional) {
    if (key.empty()) return;
    run_ = optional ? run_ + 1 : 0;
    const bool doubled =
        key == " " && !form_.key.empty() && form_.key.back() == ' ';
    if (run_ > kMaxOptionalRun || doubled) return;
    if (optional) form_.optional.push_back(form_.key.size());
    form_.key += key;
  }
  Form Finish() && { return std::move(form_); }

 private:
  Form form_;
  int run_ = 0;
};

// Returns nothing if the labels lack a letter.
std::optional<Form> Convert(const Keys& keys, Text word, bool turkic,
                            bool keep_punctuation) {
  const auto first = std::find_if(word.begin(), word.end(), IsLetter);
  const auto last = std::find_if(word.rbegin(), word.rend(), IsLetter).base();
  FormBuilder form;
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
      form.Add(key, key == "'" && !inside && first != word.end());
    } else if (is_letter) {
      return std::nullopt;
    } else if (inside && !IsApostrophe(*at) && kind != CharacterKind::kOther) {
      form.Add(" ", true);
    }
  }
  return std::move(form).Finish();
}

// An optional space may be left out, but no label reaches across it.
std::string NeededKey(const Form& form) {
  std::string key = form.key;
  for (auto at = form.optional.rbegin(); at != form.optional.rend(); ++at) {
    if (key[*at] != ' ') key.erase(*at, 1);
  }
  return key;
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
  std::optional<Form> form;  // Nothing if the labels lack a letter.
  bool stands_alone = false;
};

// Takes the most faithful form that the labels can spell.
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
        auto form = Convert(keys, cased, turkic, keep_punctuation);
        if (!form) continue;
        const std::string needed = NeededKey(*form);
        if (needed.find_first_not_of(' ') == needed.npos) {
          form = Form();
        } else if (CanSpell(keys, needed, with_break)) {
          form->has_break = with_break;
          return {std::move(form), true};
        }
        if (!part.form) part.form = std::move(form);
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
    for (size_t end = begin; end < parts.size() && parts[end].form &&
                             end - begin < kMaxJoinedParts;) {
      key += NeededKey(*parts[end++].form);
      if (end == begin + 1 || runs[end].lost >= best.lost) continue;
      const bool has_break = CanSpell(keys, key, true);
      if (has_break || CanSpell(keys, key, false)) {
        best = {runs[end].lost, end - begin, has_break};
      }
    }
  }
  for (size_t begin = 0; begin < parts.size(); begin += runs[begin].size) {
    const Run& run = runs[begin];
    if (run.size == 1 && !parts[begin].stands_alone) parts[begin].form.reset();
    for (size_t i = begin; run.size > 1 && i < begin + run.size; ++i) {
      parts[i].form->has_break = run.has_break;
    }
  }
}

std::vector<Form> Spell(const Keys& keys, Text word, bool turkic) {
  const std::string bytes = EncodeUtf8(word);
  if (std::string key = keys.OfSpecial(bytes); !key.empty()) {
    const bool has_break = CanSpell(keys, key, true);
    return {{bytes, std::move(key), {}, has_break}};
  }
  const std::vector<Text> texts = SplitUnspaced(keys.alphabet(), word);
  std::vector<Part> parts;
  for (const Text text : texts) parts.push_back(SpellPart(keys, text, turkic));
  JoinParts(keys, parts);
  std::vector<Form> forms;
  for (size_t i = 0; i < parts.size(); ++i) {
    forms.push_back(std::move(parts[i].form).value_or(Form()));
    forms.back().text = EncodeUtf8(texts[i]);
  }
  return forms;
}

std::vector<Text> SplitAtSpaces(Text text) {
  const auto is_space = [](char32_t code) {
    return KindOf(code) == CharacterKind::kSpace;
  };
  std::vector<Text> words;
  for (auto at = text.begin();
       (at = std::find_if_not(at, text.end(), is_space)) != text.end();) {
    const auto end = std::find_if(at, text.end(), is_space);
    words.emplace_back(&*at, end - at);
    at = end;
  }
  return words;
}

// Whether the form lacks a sign, as + or #, that begins or ends its word.
bool LostASign(const Keys& keys, const Form& form) {
  const std::u32string word = DecodeUtf8(form.text);
  for (const char32_t code : {word.front(), word.back()}) {
    std::u32string written;
    if (IsSpokenSign(code) &&
        keys.alphabet().WriteCluster({&code, 1}, {false, false, false},
                                     written) == Fit::kNone) {
      return true;
    }
  }
  return false;
}

void AddSpoken(const Keys& keys, const std::vector<Text>& words, bool turkic,
               std::set<std::string>& spellings) {
  Form whole;
  for (const Text word : words) {
    for (const Form& form : Spell(keys, word, turkic)) {
      if ((form.key.empty() && IsSpoken(form.text)) || LostASign(keys, form)) {
        return;
      }
      for (const int32_t at : form.optional) {
        whole.optional.push_back(whole.key.size() + at);
      }
      whole.key += form.key;
    }
    whole.key += ' ';
  }
  const size_t choices = whole.optional.size();
  const bool apart = choices <= kMaxChoices;
  for (uint32_t left_out = 0; left_out < (apart ? 1u << choices : 2);
       ++left_out) {
    std::string key;
    size_t from = 0;
    for (size_t i = 0; i < choices; ++i) {
      if ((left_out >> (apart ? i : 0) & 1) == 0) continue;
      key.append(whole.key, from, whole.optional[i] - from);
      from = whole.optional[i] + 1;
    }
    spellings.insert(CollapseSpaces(key.append(whole.key, from)));
  }
}

// With all its punctuation, which byte pieces can spell too.
void AddLiteral(const Keys& keys, const std::vector<Text>& words,
                std::set<std::string>& spellings) {
  std::string key;
  for (const Text word : words) {
    const std::string own = keys.OfWord(EncodeUtf8(word)).key;
    if (own.empty()) return;
    key.append(own).push_back(' ');
  }
  spellings.insert(CollapseSpaces(key));
}

// Where the joiner is a space, "K AE T | D AO G" may be two words.
void AddJoined(const Keys& keys, const std::vector<Text>& parts,
               std::set<std::string>& spellings) {
  const Labels& labels = keys.labels();
  std::u32string text;
  for (const Text part : parts) {
    const bool is_break =
        labels.separator() != Labels::kNoSeparator &&
        EncodeUtf8(part) == labels.names()[labels.separator()];
    text += is_break ? U" " : part;
  }
  AddLiteral(keys, SplitAtSpaces(text), spellings);
}

}  // namespace

bool IsSpoken(std::string_view word) {
  const std::u32string codes = DecodeUtf8(word);
  return std::any_of(codes.begin(), codes.end(), [](char32_t code) {
    return IsLetter(code) || IsSpokenSign(code);
  });
}

std::vector<Form> SpellWord(const Keys& keys, std::string_view word) {
  return Spell(keys, DecodeUtf8(word), keys.alphabet().is_turkic());
}

std::vector<std::string> SpellPhrase(const Keys& keys,
                                     std::string_view phrase) {
  const std::u32string text = DecodeUtf8(phrase);
  const std::vector<Text> words = SplitAtSpaces(text);
  std::set<std::string> spellings;
  AddLiteral(keys, words, spellings);
  if (keys.labels().joiner() == " " && keys.labels().has_boundary()) {
    AddJoined(keys, words, spellings);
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
