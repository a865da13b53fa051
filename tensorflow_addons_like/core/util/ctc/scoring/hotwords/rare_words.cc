#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/rare_words.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_weight.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

namespace tfal::ctc {
namespace {

// The cost of a word that comes once in 160,000. In English, about 8,000 are
// likelier.
constexpr double kCommonCost = 12;
// In letters: four Chinese characters. More are a phrase, and seldom a name.
constexpr double kLongestUnspacedWord = 12;
// Such a word that the model lacks may be two common ones. The model may prefer
// them to what was said, so the pay stays well under kMostOnAGuess.
constexpr double kMostForUnlistedRun = 3;

// Digits do not count, since a number is no rarer than its rivals. A Chinese
// character or a Hangul syllable says as much as three letters.
double LettersIn(std::string_view word) {
  double letters = 0;
  for (const char32_t code : DecodeUtf8(word)) {
    if (KindOf(code) != CharacterKind::kLetter) continue;
    letters += code >= 0x3400 && code < 0xd800 ? 3 : 1;
  }
  return letters;
}

bool IsInUnspacedText(char32_t code, const Labels& labels) {
  return IsUnspaced(code) && !labels.are_words();
}

// Without the marks around them. Labels with no boundary make no words. In a
// script without spaces a short run is one, as is each character of a long run.
std::vector<std::string> WordsIn(std::string_view spelling,
                                 const Labels& labels) {
  std::vector<std::string> words;
  std::string marks, run;
  bool is_open = false;
  const auto end_run = [&] {
    const bool is_long = LettersIn(run) > kLongestUnspacedWord;
    for (std::string_view rest = run; is_long && !rest.empty();) {
      words.emplace_back(TakeCharacter(rest).bytes);
    }
    if (!is_long && !run.empty()) words.push_back(run);
    run.clear();
  };
  while (!spelling.empty()) {
    const Character character = TakeCharacter(spelling);
    const CharacterKind kind = KindOf(character.code);
    const bool is_mark =
        kind == CharacterKind::kPunctuation || kind == CharacterKind::kSymbol;
    const bool is_space = kind == CharacterKind::kSpace;
    if (!is_mark && !is_space && IsInUnspacedText(character.code, labels)) {
      run += character.bytes;
      is_open = false;
      continue;
    }
    end_run();
    if (is_space) {
      is_open = false;
    } else if (is_mark) {
      marks += character.bytes;
    } else if (labels.has_boundary()) {
      is_open ? words.back() += marks : words.emplace_back();
      words.back() += character.bytes;
      marks.clear();
      is_open = true;
    }
  }
  end_run();
  return words;
}

// Minus the model's score for a word that it lists, with no history.
std::optional<double> ListedCostOf(std::string_view word,
                                   const lm::Model& model) {
  for (const auto in_one_case : {ToLower, ToUpper}) {
    std::u32string codes = DecodeUtf8(word);
    std::transform(codes.begin(), codes.end(), codes.begin(), in_one_case);
    const lm::WordId id = model.Find(EncodeUtf8(codes));
    if (id != lm::kUnknownWord) return -model.UnigramScore(id);
  }
  return std::nullopt;
}

std::optional<double> CostOf(std::string_view word, const HotwordKeys& keys,
                             const Charges& charges) {
  if (const auto listed = ListedCostOf(word, charges.model)) return listed;
  const std::vector<int32_t> labels = keys.LabelsOf(word);
  const std::optional<double> score =
      labels.empty() ? std::nullopt : ScoreAsSentence(charges.scorer, labels);
  if (!score) return std::nullopt;
  return charges.model.UnigramScore(lm::kSentenceEnd) - *score;
}

// The lines were fitted to names in speech, in letters and in pieces.
double PayFor(std::string_view word, const HotwordKeys& keys,
              const Charges* charges) {
  const double letters = LettersIn(word);
  const std::optional<double> cost =
      charges ? CostOf(word, keys, *charges) : std::nullopt;
  // Length is then the only sign that a word is rare. Chance spells three
  // letters too often.
  if (!cost) return letters < 4 ? 0 : std::min(0.75 * letters, kMostOnAGuess);
  const double rarity = *cost - kCommonCost;
  // The network charges too: it spells a rare word like the common ones.
  const double charge =
      charges->lm_weight * rarity + std::min(letters - 1, 6.0);
  // The pay sets in by degrees. A short word gets little in any case, since
  // chance spells it often, and a small model may lack even "now".
  const double pay =
      std::max(std::min({charge, 4 * rarity, 3 * letters - 5}), 0.0);
  return charges->are_repaid_in_full ? pay : std::min(pay, kMostOnAGuess);
}

// A word of a script without spaces may hold another of `words`, which is paid
// there too. Together they get no more than one of them.
double PayForRun(const std::u32string& run, const std::set<std::string>& words,
                 const HotwordKeys& keys, const Charges* charges) {
  const auto pay = [&](const std::string& word) {
    const double full = PayFor(word, keys, charges);
    const bool is_unlisted = charges && !ListedCostOf(word, charges->model);
    return is_unlisted ? std::min(full, kMostForUnlistedRun) : full;
  };
  // Digits and accents can make a run of any length.
  const size_t longest = std::min<size_t>(run.size() - 1, kLongestUnspacedWord);
  double inside = 0;
  for (size_t size = 1; size <= longest; ++size) {
    for (size_t at = 0; at + size <= run.size(); ++at) {
      const std::string part = EncodeUtf8(run.substr(at, size));
      if (words.count(part)) inside = std::max(inside, pay(part));
    }
  }
  return std::max(pay(EncodeUtf8(run)) - inside, 0.0);
}

}  // namespace

std::shared_ptr<const Hotwords> PayRareWords(
    const std::vector<Hotword>& phrases, std::vector<Hotword> hotwords,
    const std::shared_ptr<const HotwordKeys>& keys, const Charges* charges) {
  std::set<std::string> inner_words, all_words;
  const auto pay = [&](std::string_view spelling) {
    const std::vector<std::string> words = WordsIn(spelling, keys->labels());
    // With its marks, one word takes the place of the word without them.
    const bool is_one =
        words.size() == 1 && spelling.find(' ') == spelling.npos;
    if (!is_one) return 0.0;
    const std::u32string codes = DecodeUtf8(words[0]);
    return IsInUnspacedText(codes[0], keys->labels())
               ? PayForRun(codes, all_words, *keys, charges)
               : PayFor(words[0], *keys, charges);
  };
  const auto take_apart = [&](const Hotword& hotword) {
    if (hotword.weight) return;
    std::vector<std::string> texts = SoundsOf(hotword);
    texts.push_back(hotword.phrase);
    for (const std::string& text : texts) {
      for (const std::string& spelling : SpellPhrase(keys->cased(), text)) {
        for (std::string& word : WordsIn(spelling, keys->labels())) {
          if (word != spelling) inner_words.insert(word);
          all_words.insert(std::move(word));
        }
      }
    }
  };
  for (Hotword& hotword : hotwords) {
    const bool is_expected = hotword.weight.value_or(1) > 0;
    hotword.weight = is_expected ? std::nullopt : std::optional(0.0);
    take_apart(hotword);
  }
  for (const Hotword& phrase : phrases) take_apart(phrase);
  for (const std::string& word : inner_words) hotwords.push_back({word, {}});
  // The phrases are a set of their own, so that its warning is about them.
  return std::make_shared<const Hotwords>(
      phrases, pay, keys,
      hotwords.empty() ? nullptr
                       : std::make_shared<const Hotwords>(hotwords, pay, keys));
}

bool IsPaid(const Hotword& phrase, const Hotwords& pay) {
  std::vector<std::string> texts = SoundsOf(phrase);
  texts.push_back(phrase.phrase);
  for (const std::string& text : texts) {
    for (const std::string& spelling : SpellPhrase(pay.keys().cased(), text)) {
      const std::string key = pay.keys().OfSpelling(spelling);
      for (const Hotwords* set = &pay; set != nullptr; set = set->base()) {
        Hotwords::State state = set->start();
        if (set->Advance(key, state) > 0) return true;
      }
    }
  }
  return false;
}

}  // namespace tfal::ctc
