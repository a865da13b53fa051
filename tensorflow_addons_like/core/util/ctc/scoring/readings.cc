#include "tensorflow_addons_like/core/util/ctc/scoring/readings.h"

#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

using Strokes = std::vector<Stroke>;

// A piece of many characters has its choices only at the first few.
constexpr size_t kMostWays = 16;

uint8_t UsesOf(char32_t mark) {
  const auto use = [mark](std::u32string_view marks, uint8_t bit) {
    return marks.find(mark) != marks.npos ? bit : 0;
  };
  return use(U"'-‐‑·׳״", Stroke::kInWords) |
         use(U".,:/٫٬", Stroke::kInNumbers) |
         use(U".,;:!?)]}|…”،؛؟।", Stroke::kBeforeSpace);
}

// A mark comes back as an inner one.
Stroke::Kind KindOfStroke(const Character& character) {
  if (character.cut_short) {
    // Any ending will do to tell the script.
    const std::string whole = std::string(character.bytes) + "\x80\x80\x80";
    return IsUnspaced(DecodeUtf8(whole)[0]) ? Stroke::kUnspaced
                                            : Stroke::kLetters;
  }
  if (character.code == kReplacementCharacter) return Stroke::kRest;
  switch (KindOf(character.code)) {
    case CharacterKind::kLetter:
      return IsUnspaced(character.code) ? Stroke::kUnspaced : Stroke::kLetters;
    case CharacterKind::kMark:
      return Stroke::kRest;
    case CharacterKind::kDigit:
      return Stroke::kDigit;
    default:
      return character.code == ' ' ? Stroke::kSpace : Stroke::kInnerMark;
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
Strokes PlainStrokes(const Keys& keys, int label) {
  const Labels& labels = keys.labels();
  std::string_view key = keys.OfLabel(label);
  Strokes strokes;
  if (labels.IsSpecial(label) && key.size() > 1) {
    strokes = SplitAtSpaces(key);  // Its brackets are no punctuation.
  } else {
    while (!key.empty()) {
      const Character character = TakeCharacter(key);
      Append({KindOfStroke(character), std::string(character.bytes),
              UsesOf(character.code)},
             strokes);
    }
  }
  for (Stroke& stroke : strokes) {
    if (stroke.kind == Stroke::kLetters && !labels.has_boundary()) {
      stroke.kind = Stroke::kUnspaced;
    }
  }
  return strokes;
}

// Lists the ways to read each of a label's strokes.
class Chooser {
 public:
  Chooser(const std::vector<Strokes>& plain, bool has_boundary,
          const std::vector<ModelIndex::Entry>& words, bool marks_pass,
          const ModelIndex* model)
      : has_boundary_(has_boundary), marks_pass_(marks_pass), model_(model) {
    for (const Strokes& strokes : plain) {
      for (const Stroke& stroke : strokes) {
        has_unspaced_ |= stroke.kind == Stroke::kUnspaced;
      }
    }
    for (const ModelIndex::Entry& word : words) {
      for (std::string_view rest = word.key; !rest.empty();) {
        const Character character = TakeCharacter(rest);
        if (KindOfStroke(character) == Stroke::kInnerMark) {
          listed_marks_.insert(character.bytes);
        }
      }
    }
  }

  // `before` is the label's previous stroke, or null.
  std::vector<Strokes> Choices(const Stroke& stroke,
                               const Stroke* before) const {
    std::vector<Strokes> choices;
    const bool is_mark = stroke.kind == Stroke::kInnerMark;
    if (is_mark && marks_pass_) {
      Stroke outer = {Stroke::kOuterMark, stroke.key, stroke.uses};
      if (const auto* listed = model_ ? model_->Find(stroke.key) : nullptr) {
        outer.token = listed->word;
      }
      choices.push_back({outer});
      if (!(stroke.uses & (Stroke::kInWords | Stroke::kInNumbers)) &&
          listed_marks_.count(stroke.key) == 0) {
        return choices;
      }
    }
    choices.push_back({stroke});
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
  const bool marks_pass_;
  const ModelIndex* const model_;
  bool has_unspaced_ = false;
  std::set<std::string_view> listed_marks_;
};

}  // namespace

Readings::Readings(const Labels& labels) {
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& text = labels.spelling(label);
    Add(labels,
        {labels.has_boundary() || text.empty()
             ? SplitAtSpaces(text)
             : Strokes{{Stroke::kLetters, text}, {Stroke::kSpace, ""}}});
  }
}

Readings::Readings(const Keys& keys,
                   const std::vector<ModelIndex::Entry>& words, bool marks_pass,
                   const ModelIndex* model) {
  const Labels& labels = keys.labels();
  std::vector<Strokes> plain;
  for (int label = 0; label < labels.size(); ++label) {
    plain.push_back(PlainStrokes(keys, label));
  }
  const Chooser chooser(plain, labels.has_boundary(), words, marks_pass, model);
  for (const Strokes& strokes : plain) {
    std::vector<Strokes> ways(1);
    const Stroke* before = nullptr;
    for (const Stroke& stroke : strokes) {
      auto choices = chooser.Choices(stroke, std::exchange(before, &stroke));
      if (ways.size() * choices.size() > kMostWays) choices.resize(1);
      const size_t count = ways.size();
      for (size_t i = count; i < count * choices.size(); ++i) {
        ways.push_back(ways[i % count]);
      }
      for (size_t i = 0; i < ways.size(); ++i) {
        for (const Stroke& next : choices[i / count]) ways[i].push_back(next);
      }
    }
    Add(labels, std::move(ways));
  }
}

void Readings::Add(const Labels& labels, std::vector<Strokes> ways) {
  const int32_t label = firsts_.size() - 1;
  const std::string& text = labels.spelling(label);
  for (Strokes& strokes : ways) {
    std::optional<Letter> letter;
    if (text.size() == 1 && strokes.size() == 1 &&
        strokes[0].kind == Stroke::kLetters && strokes[0].key.size() == 1) {
      letter = Letter{label, text[0], strokes[0].key[0]};
    }
    readings_.push_back({label, text, std::move(strokes), letter});
  }
  firsts_.push_back(readings_.size());
}

}  // namespace tfal::ctc
