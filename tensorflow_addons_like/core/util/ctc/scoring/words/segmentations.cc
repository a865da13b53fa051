#include "tensorflow_addons_like/core/util/ctc/scoring/words/segmentations.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

using Strokes = std::vector<Stroke>;

// A piece of many characters could be cut in too many ways to try.
constexpr size_t kMostWays = 32;

uint8_t UsesOf(char32_t mark) {
  const auto use = [mark](std::u32string_view marks, uint8_t bit) {
    return marks.find(mark) != marks.npos ? bit : 0;
  };
  return use(U"'-‐‑·׳״", Stroke::kInWords) |
         use(U".,:/٫٬", Stroke::kInNumbers) |
         use(U".,;:!?)]}|…”،؛؟।", Stroke::kBeforeSpace);
}

// The first character that begins with these bytes, if they tell that much.
char32_t FirstEnding(std::string_view bytes) {
  return DecodeUtf8(std::string(bytes) + "\x80\x80\x80")[0];
}

// A mark comes back as an inner one.
Stroke::Kind KindOfStroke(const Character& character) {
  if (character.cut_short) {
    // These ranges hold next to nothing but punctuation and symbols.
    if (character.bytes[0] == '\xe2' || character.bytes == "\xe3\x80") {
      return Stroke::kInnerMark;
    }
    return IsUnspaced(FirstEnding(character.bytes)) ? Stroke::kUnspaced
                                                    : Stroke::kLetters;
  }
  if (character.code >= '\t' && character.code <= '\r') return Stroke::kSpace;
  if (character.code == kReplacementCharacter) return Stroke::kRest;
  switch (KindOf(character.code)) {
    case CharacterKind::kLetter:
      return IsUnspaced(character.code) ? Stroke::kUnspaced : Stroke::kLetters;
    case CharacterKind::kMark:
      return Stroke::kRest;
    case CharacterKind::kDigit:
      return Stroke::kDigit;
    case CharacterKind::kSpace:
      return Stroke::kSpace;
    default:
      return Stroke::kInnerMark;
  }
}

void Append(const Stroke& stroke, Strokes& strokes) {
  if (stroke.kind == Stroke::kLetters && !strokes.empty() &&
      strokes.back().kind == Stroke::kLetters) {
    strokes.back().key += stroke.key;
  } else {
    strokes.push_back(stroke);
  }
}

Strokes SplitAtSpaces(std::string_view key) {
  Strokes strokes;
  for (const char byte : key) {
    Append({byte == ' ' ? Stroke::kSpace : Stroke::kLetters, {byte}}, strokes);
  }
  return strokes;
}

// A label's strokes if it ends no word but at a space.
Strokes PlainStrokes(const Keys& keys, int label,
                     const std::set<char>& unspaced_leads) {
  const Labels& labels = keys.labels();
  std::string_view key = keys.OfLabel(label);
  Strokes strokes;
  if (labels.IsSpecial(label) && key.size() > 1) {
    strokes = SplitAtSpaces(key);  // Its brackets are no punctuation.
  } else {
    while (!key.empty()) {
      const Character character = TakeCharacter(key);
      Stroke stroke = {KindOfStroke(character), std::string(character.bytes),
                       UsesOf(character.code)};
      if (character.cut_short && stroke.kind == Stroke::kInnerMark) {
        // It may turn out an apostrophe.
        stroke.uses = Stroke::kInWords | Stroke::kCutShort;
      } else if (character.cut_short && stroke.key.size() == 1 &&
                 unspaced_leads.count(stroke.key[0])) {
        stroke.kind = Stroke::kUnspaced;
      }
      Append(stroke, strokes);
    }
  }
  for (Stroke& stroke : strokes) {
    if (stroke.kind == Stroke::kLetters && !labels.has_boundary()) {
      stroke.kind = Stroke::kUnspaced;
    }
  }
  return strokes;
}

// Labels with no marks but those inside words were learnt from text without
// quotes. A free quote would only let "did'" beat "didn't".
void SpellApostrophesUnlessPunctuated(std::vector<Strokes>& labels) {
  const auto punctuates = [](const Stroke& stroke) {
    return stroke.kind == Stroke::kInnerMark && stroke.uses != Stroke::kInWords;
  };
  for (const Strokes& strokes : labels) {
    if (std::any_of(strokes.begin(), strokes.end(), punctuates)) return;
  }
  for (Strokes& strokes : labels) {
    for (const Stroke& stroke : std::exchange(strokes, {})) {
      Append(stroke.key == "'" ? Stroke{Stroke::kLetters, "'"} : stroke,
             strokes);
    }
  }
}

// Keeps the ways that cut out the fewest unlisted words, and then the fewest.
void KeepLikeliest(const WordList& words, std::vector<Strokes>& ways) {
  const auto begins_a_word = [&words](const std::string& key, bool is_whole) {
    const WordList::Node node = words.Follow(WordList::kWordStart, key);
    return is_whole ? words[node].word != WordList::kNoWord
                    : node != WordList::kUnlisted;
  };
  std::vector<std::tuple<int, size_t, size_t>> ranking;
  for (const Strokes& way : ways) {
    int unlisted = 0;
    std::optional<std::string> word;  // Its start is known only after a cut.
    for (const Stroke& stroke : way) {
      if (stroke.ends_word()) {
        unlisted += word && !word->empty() && !begins_a_word(*word, true);
        word = "";
      } else if (word) {
        *word += stroke.key;
      }
    }
    unlisted += word && !begins_a_word(*word, false);
    // The plain way always stays.
    ranking.emplace_back(ranking.empty() ? 0 : unlisted, way.size(),
                         ranking.size());
  }
  std::sort(ranking.begin(), ranking.end());
  std::vector<Strokes> kept;
  for (size_t i = 0; i < kMostWays; ++i) {
    kept.push_back(std::move(ways[std::get<2>(ranking[i])]));
  }
  ways = std::move(kept);
}

// Lists the ways to read each of a label's strokes.
class Chooser {
 public:
  Chooser(const std::vector<Strokes>& plain, bool has_boundary,
          const WordSurvey& survey, bool is_closed, bool marks_pass)
      : has_boundary_(has_boundary),
        // If any word is allowed, a space would count both as a break and not.
        words_have_spaces_(is_closed && survey.marks_in_words.count(" ")),
        marks_pass_(marks_pass),
        survey_(survey) {
    for (const Strokes& strokes : plain) {
      for (const Stroke& stroke : strokes) {
        has_unspaced_ |= stroke.kind == Stroke::kUnspaced;
      }
    }
  }

  std::vector<Strokes> Choices(const Strokes& strokes, size_t at) const {
    const Stroke& stroke = strokes[at];
    const Stroke* const before = at > 0 ? &strokes[at - 1] : nullptr;
    std::vector<Strokes> choices;
    const bool is_mark = stroke.kind == Stroke::kInnerMark;
    if (is_mark && marks_pass_) {
      Stroke outer = {Stroke::kOuterMark, stroke.key, stroke.uses};
      const auto listed = survey_.mark_tokens.find(stroke.key);
      if (listed != survey_.mark_tokens.end()) outer.token = listed->second;
      choices.push_back({outer});
      if (!(stroke.uses & (Stroke::kInWords | Stroke::kInNumbers)) &&
          survey_.marks_in_words.count(stroke.key) == 0) {
        return choices;
      }
    }
    choices.push_back({stroke});
    // As in "wi fi", for a vocabulary's "wi-fi".
    if (stroke.kind == Stroke::kSpace && words_have_spaces_) {
      choices.push_back({{Stroke::kInnerMark, " "}});
    }
    // Some tokenizers put a break before every character of such a script.
    if (stroke.kind == Stroke::kSpace && at + 1 < strokes.size() &&
        strokes[at + 1].kind == Stroke::kUnspaced) {
      choices.push_back({{Stroke::kJoin, ""}});
    }
    if (stroke.kind == Stroke::kSpace || stroke.kind == Stroke::kRest ||
        (before != nullptr && before->kind == Stroke::kSpace)) {
      return choices;
    }
    if (stroke.kind == Stroke::kUnspaced || (!has_boundary_ && !before)) {
      choices.push_back({{Stroke::kCut, ""}, stroke});
    } else if (has_unspaced_ && !is_mark &&
               (!before || before->kind == Stroke::kUnspaced)) {
      choices.push_back({{Stroke::kCutAfterUnspaced, ""}, stroke});
    }
    return choices;
  }

 private:
  const bool has_boundary_;
  const bool words_have_spaces_;
  const bool marks_pass_;
  const WordSurvey& survey_;
  bool has_unspaced_ = false;
};

Segmentation::Shape ShapeOf(const Labels& labels, std::string_view text,
                            const Strokes& strokes) {
  if (!labels.joiner().empty() || strokes.empty()) return Segmentation::kOther;
  const bool ends_in_letters = strokes.back().kind == Stroke::kLetters;
  if (text.size() == 1 && strokes.size() == 1 && ends_in_letters &&
      strokes[0].key.size() == 1) {
    return Segmentation::kLetter;
  }
  const bool opens =
      text.substr(0, 1) == " " && strokes[0].kind == Stroke::kSpace;
  if (!labels.has_boundary() || text.find(' ', opens) != text.npos) {
    return Segmentation::kOther;
  }
  if (text == " " && strokes.size() == 1) return Segmentation::kSpace;
  if (text.size() == opens || strokes.size() != 1u + opens ||
      !ends_in_letters) {
    return Segmentation::kOther;
  }
  return opens ? Segmentation::kOpeningPiece : Segmentation::kPiece;
}

Segmentation::Opening OpeningOf(std::string_view key, const WordList& words,
                                const SpellingModel& spelling) {
  const WordList::Node prefix = words.Follow(WordList::kWordStart, key);
  Segmentation::Opening opening = {prefix, words[prefix].look_ahead, 0,
                                   SpellingModel::kWordStart};
  for (const char byte : key) {
    opening.spelling_score += spelling.Score(byte, opening.spelling_history);
  }
  return opening;
}

}  // namespace

WordSurvey WordSurvey::Of(const Keys& keys,
                          const std::vector<ModelIndex::Entry>& words,
                          const ModelIndex* model) {
  WordSurvey survey;
  for (const ModelIndex::Entry& word : words) {
    std::string_view rest = word.key;
    if (keys.labels().has_bytes() && IsUnspaced(TakeCharacter(rest).code)) {
      survey.unspaced_leads.insert(word.key[0]);
    }
    for (rest = word.key; !rest.empty();) {
      const Character character = TakeCharacter(rest);
      if (KindOfStroke(character) == Stroke::kInnerMark ||
          character.code == ' ') {
        survey.marks_in_words.emplace(character.bytes);
      }
    }
  }
  for (int label = 0; model && label < keys.labels().size(); ++label) {
    for (const Stroke& stroke : PlainStrokes(keys, label, {})) {
      if (stroke.kind != Stroke::kInnerMark) continue;
      if (const ModelIndex::Entry* listed = model->Find(stroke.key)) {
        survey.mark_tokens[stroke.key] = listed->word;
      }
    }
  }
  return survey;
}

Segmentations::Segmentations(const Labels& labels) {
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& text = labels.spelling(label);
    Add(labels,
        {labels.has_boundary() || text.empty()
             ? SplitAtSpaces(text)
             : Strokes{{Stroke::kLetters, text}, {Stroke::kSpace, ""}}});
  }
}

Segmentations::Segmentations(const Keys& keys, const WordList& words,
                             const std::optional<SpellingModel>& spelling,
                             const WordSurvey& survey, bool is_closed,
                             bool marks_pass) {
  const Labels& labels = keys.labels();
  std::vector<Strokes> plain;
  for (int label = 0; label < labels.size(); ++label) {
    plain.push_back(PlainStrokes(keys, label, survey.unspaced_leads));
  }
  if (!is_closed && labels.has_boundary() && survey.marks_in_words.count("'")) {
    SpellApostrophesUnlessPunctuated(plain);
  }
  const Chooser chooser(plain, labels.has_boundary(), survey, is_closed,
                        marks_pass);
  for (const Strokes& strokes : plain) {
    std::vector<Strokes> ways(1);
    for (size_t at = 0; at < strokes.size(); ++at) {
      const auto choices = chooser.Choices(strokes, at);
      const size_t count = ways.size();
      for (size_t i = count; i < count * choices.size(); ++i) {
        ways.push_back(ways[i % count]);
      }
      for (size_t i = 0; i < ways.size(); ++i) {
        for (const Stroke& next : choices[i / count]) ways[i].push_back(next);
      }
      if (ways.size() > kMostWays) KeepLikeliest(words, ways);
    }
    Add(labels, std::move(ways));
  }
  for (Segmentation& piece : segmentations_) {
    if (spelling && piece.shape == Segmentation::kOpeningPiece) {
      piece.opening = OpeningOf(piece.key, words, *spelling);
    }
  }
}

void Segmentations::Add(const Labels& labels, std::vector<Strokes> ways) {
  const int32_t label = firsts_.size() - 1;
  const std::string& text = labels.spelling(label);
  for (Strokes& strokes : ways) {
    const int way = segmentations_.size() - firsts_.back();
    Segmentation& added = segmentations_.emplace_back();
    added.label = label;
    added.shape = ShapeOf(labels, text, strokes);
    added.first_byte = text[0];
    added.letters = TextHashStep(std::string_view(text).substr(
        added.shape == Segmentation::kOpeningPiece));
    if (added.shape != Segmentation::kOther) added.key = strokes.back().key;
    added.move = MoveOf(label, way);
    added.text = text;
    added.strokes = std::move(strokes);
  }
  firsts_.push_back(segmentations_.size());
}

}  // namespace tfal::ctc
