// A decoder's sections of a saved file, beside those of its model. Their layout
// never changes within a format version.
//
// A list is a `u32` count and its elements. A flag is a byte, 0 or 1, and `f64`
// is an IEEE 754 double. Strings are UTF-8.
//
// - `labels`: The list of labels; the blank's `u32` index; a flag, and if it is
//   set, the word boundary; a flag, set if that is a separator and no marker.
// - `options`: `lm_weight`, `word_bonus`, `unknown_penalty`, `hotword_weight`
//   and `beam_margin` as `f64`; `label_selection_margin` as `f32`; `beam_width`
//   as `u32`; `label_selection_size` as `u64`; a byte for `lm_unit` (word,
//   label) and one for `input_type` (auto, logits, probabilities), counting
//   from 0; a flag each for `word_bonus` and `lm_weight`, set if it was left to
//   its default; a byte for the rule of `"auto"`, 0 for version 2's and 1 for
//   today's.
// - `hotwords`: A list, each a phrase, a flag, and if it is set, an `f64`
//   weight.
// - `vocab`: The list of words. Without this section the vocabulary is open.
// - `allows`: Two flags: whether the vocabulary allows punctuation, and
//   numbers.
// - `lexicon`: The list of words; the list of phones; a list of pronunciations,
//   each a word's `u32` index, an `f64` probability and a list of phones' `u32`
//   indices.
// - `pattern`: The expression; the parts of it that no label has, as one
//   string; a list of `u32` pairs, each the first character of a range and its
//   class; a list of states, each a flag for a match and a list of `u32` pairs,
//   a class and the next state. State 0 is the start, and ranges and classes
//   rise. The classes hold only for characters that the labels can write.
// - `joiner`: The joiner, unless it is empty.
// - `rtl`: Empty. `direction` is `"rtl"`.
// - `rate`: `frame_rate` as `f64`, unless it is `None`.
// - `language`: `language`, unless it is `None`.
// - `given.hw`: The hotwords as the user gave them, if `hotwords` holds
//   readings of numbers: laid out as `hotwords` and then `hw.forms`. The search
//   never reads it.
// - `given.vc`: The same for `vocab`.
// - `hw.auto`: Empty. `hotword_weight` is `"auto"`, whatever `options` holds.
// - `hw.forms`: For each hotword a flag, set if it has a written form, and then
//   the list of its sound-alikes. One that begins with U+FDD0, once or twice,
//   is a bond; see hotwords.h.
//
// Readers skip sections that they do not know.
//
// VERSIONS 1 AND 2
//
// Releases up to 0.1.0 wrote these. They differ from version 3 in these ways,
// all in a decoder's sections.
//
// - In place of its last flag, `labels` has a list of `u32` pairs, each a
//   capital and its small letter. The reader ignores them. Only `▁`, `##` and
//   `Ġ` can be markers.
// - `options` lacks its last three bytes. A section `bonus` may hold the first.
//   Without the section, `word_bonus` counts as left to its default if it is
//   0.6 with a model, or 0 without one. `lm_weight` does if the bonus does, and
//   it is 0.45.
// - On labels with both cases, a `vocab` with no small letter also admits its
//   words in small letters, unless they hold a digit. The reader adds those
//   forms.
// - `"auto"` keeps its rule. With a model a spelling gets 0.75 × letters − 7.8
//   − `lm_weight` × its `lm_score` as a sentence, and without one 1.25 ×
//   letters − 3.5. Up to 14 letters count, a Chinese character or Hangul
//   syllable is three, and the weight is at least 1.

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/section.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/lm/model_file.h"

namespace tfal::ctc {
namespace {

constexpr std::string_view kLabelsTag = "labels";
constexpr std::string_view kOptionsTag = "options";
constexpr std::string_view kVocabularyTag = "vocab";
constexpr std::string_view kPatternTag = "pattern";
constexpr std::string_view kLexiconTag = "lexicon";
constexpr std::string_view kHotwordsTag = "hotwords";
constexpr std::string_view kAllowsTag = "allows";
constexpr std::string_view kJoinerTag = "joiner";
constexpr std::string_view kRightToLeftTag = "rtl";
constexpr std::string_view kFrameRateTag = "rate";
constexpr std::string_view kAutoWeightTag = "hw.auto";
constexpr std::string_view kFormsTag = "hw.forms";
constexpr std::string_view kLanguageTag = "language";
constexpr std::string_view kGivenHotwordsTag = "given.hw";
constexpr std::string_view kGivenVocabularyTag = "given.vc";
// Versions 1 and 2 end the labels with a case map, which is ignored, and lack
// the options' last three bytes. One may have a section of its own.
constexpr uint32_t kLastOldVersion = 2;
constexpr std::string_view kOldBonusTag = "bonus";

void WriteText(std::string_view text, SectionWriter& out) {
  out.WriteString(text);
}

void WriteReal(double value, SectionWriter& out) { out.Write<double>(value); }

void WriteStrings(const std::vector<std::string>& strings, SectionWriter& out) {
  out.Write<uint32_t>(strings.size());
  for (const std::string& text : strings) out.WriteString(text);
}

std::string ReadText(SectionReader& in) {
  std::string text(in.ReadString());
  if (RepairUtf8(text) != text) in.Fail("a string is not valid UTF-8");
  return text;
}

std::vector<std::string> ReadStrings(SectionReader& in) {
  std::vector<std::string> strings(in.ReadCount(sizeof(uint32_t)));
  for (std::string& text : strings) text = ReadText(in);
  return strings;
}

template <typename Enum>
Enum ReadChoice(SectionReader& in, Enum last) {
  const uint8_t value = in.Read<uint8_t>();
  if (value > static_cast<uint8_t>(last))
    in.Fail("an option has an unknown value");
  return static_cast<Enum>(value);
}

void WriteLabels(const Labels& labels, SectionWriter& out) {
  WriteStrings(labels.names(), out);
  out.Write<uint32_t>(labels.blank());
  out.Write<uint8_t>(labels.has_boundary());
  if (labels.has_boundary()) out.WriteString(*labels.boundary());
  out.Write<uint8_t>(labels.separator() != Labels::kNoSeparator);
}

std::shared_ptr<const Labels> ReadLabels(SectionReader& in, bool is_old,
                                         const std::string& joiner) {
  std::vector<std::string> names = ReadStrings(in);
  const int64_t blank = in.Read<uint32_t>();
  std::optional<std::string> boundary;
  if (ReadChoice(in, true)) boundary = ReadText(in);
  if (is_old) in.ReadBytes(uint64_t{8} * in.Read<uint32_t>());
  // The old versions knew only these markers.
  const bool is_separator =
      is_old ? boundary != "▁" && boundary != "##" && boundary != "Ġ"
             : ReadChoice(in, true);
  return std::make_shared<Labels>(std::move(names), blank, boundary, joiner,
                                  is_separator);
}

void WriteOptions(const DecoderSpec& spec, SectionWriter& out) {
  out.Write<double>(spec.weights.lm_weight);
  out.Write<double>(spec.weights.word_bonus);
  out.Write<double>(spec.weights.unknown_penalty);
  out.Write<double>(spec.hotword_weight.value_or(0));
  out.Write<double>(spec.search.beam_margin);
  out.Write<float>(spec.search.selection.margin);
  out.Write<uint32_t>(spec.search.beam_width);
  out.Write<int64_t>(spec.search.selection.size);
  out.Write<uint8_t>(static_cast<uint8_t>(spec.lm_unit));
  out.Write<uint8_t>(static_cast<uint8_t>(spec.search.input_type));
  out.Write<uint8_t>(spec.word_bonus_is_default);
  out.Write<uint8_t>(spec.lm_weight_is_default);
  out.Write<uint8_t>(static_cast<uint8_t>(spec.auto_rule));
}

void ReadOptions(SectionReader& in, bool is_old, DecoderSpec& spec) {
  spec.weights.lm_weight = in.Read<double>();
  spec.weights.word_bonus = in.Read<double>();
  spec.weights.unknown_penalty = in.Read<double>();
  spec.hotword_weight = in.Read<double>();
  spec.search.beam_margin = in.Read<double>();
  spec.search.selection.margin = in.Read<float>();
  spec.search.beam_width = in.Read<uint32_t>();
  spec.search.selection.size = in.Read<int64_t>();
  spec.lm_unit = ReadChoice(in, LmUnit::kLabel);
  spec.search.input_type = ReadChoice(in, InputType::kProbabilities);
  if (is_old) {
    spec.word_bonus_is_default =
        spec.weights.word_bonus == (spec.model ? 0.6 : 0);
    spec.auto_rule = AutoRule::kOfVersion2;
  } else {
    spec.word_bonus_is_default = ReadChoice(in, true);
    spec.lm_weight_is_default = ReadChoice(in, true);
    spec.auto_rule = ReadChoice(in, AutoRule::kCurrent);
  }
}

void WriteHotwords(const std::vector<Hotword>& hotwords, SectionWriter& out) {
  out.Write<uint32_t>(hotwords.size());
  for (const Hotword& hotword : hotwords) {
    out.WriteString(hotword.phrase);
    out.Write<uint8_t>(hotword.weight.has_value());
    if (hotword.weight) out.Write<double>(*hotword.weight);
  }
}

std::vector<Hotword> ReadHotwords(SectionReader& in) {
  std::vector<Hotword> hotwords(in.ReadCount(sizeof(uint32_t) + 1));
  for (Hotword& hotword : hotwords) {
    hotword.phrase = ReadText(in);
    if (ReadChoice(in, true)) hotword.weight = in.Read<double>();
  }
  return hotwords;
}

void WriteLexicon(const Lexicon& lexicon, SectionWriter& out) {
  WriteStrings(lexicon.words(), out);
  WriteStrings(lexicon.phones(), out);
  out.Write<uint32_t>(lexicon.entries().size());
  for (const Lexicon::Entry& entry : lexicon.entries()) {
    out.Write<uint32_t>(entry.word);
    out.Write<double>(entry.probability);
    out.Write<uint32_t>(entry.phones.size());
    for (const uint32_t phone : entry.phones) out.Write<uint32_t>(phone);
  }
}

std::shared_ptr<const Lexicon> ReadLexicon(SectionReader& in) {
  std::vector<std::string> words = ReadStrings(in);
  std::vector<std::string> phones = ReadStrings(in);
  std::vector<Lexicon::Entry> entries(
      in.ReadCount(2 * sizeof(uint32_t) + sizeof(double)));
  for (Lexicon::Entry& entry : entries) {
    entry.word = in.Read<uint32_t>();
    entry.probability = in.Read<double>();
    entry.phones.resize(in.ReadCount(sizeof(uint32_t)));
    for (uint32_t& phone : entry.phones) phone = in.Read<uint32_t>();
  }
  return std::make_shared<Lexicon>(std::move(words), std::move(phones),
                                   std::move(entries));
}

void WriteForms(const std::vector<Hotword>& hotwords, SectionWriter& out) {
  for (const Hotword& hotword : hotwords) {
    out.Write<uint8_t>(hotword.as_written);
    if (hotword.as_written) WriteStrings(hotword.sounds_like, out);
  }
}

void ReadForms(SectionReader& in, std::vector<Hotword>& hotwords) {
  for (Hotword& hotword : hotwords) {
    hotword.as_written = ReadChoice(in, true);
    if (hotword.as_written) hotword.sounds_like = ReadStrings(in);
  }
}

void WriteWithForms(const std::vector<Hotword>& hotwords, SectionWriter& out) {
  WriteHotwords(hotwords, out);
  WriteForms(hotwords, out);
}

// In versions 1 and 2 a list all in capitals admitted its words in small
// letters too, but for codes such as AB12.
void AddSmallLetters(std::vector<std::string>& vocabulary) {
  std::vector<std::string> small;
  for (const std::string& word : vocabulary) {
    const Cases cases = CasesIn(word);
    if (cases.lower) return;
    std::u32string codes = DecodeUtf8(word);
    if (!cases.upper || std::any_of(codes.begin(), codes.end(), [](auto code) {
          return KindOf(code) == CharacterKind::kDigit;
        })) {
      continue;
    }
    for (char32_t& code : codes) code = ToLower(code);
    small.push_back(EncodeUtf8(codes));
  }
  vocabulary.insert(vocabulary.end(), small.begin(), small.end());
}

DecoderSpec ReadSpec(const ContainerReader& file) {
  const auto read = [&file](std::string_view tag, auto read_contents) {
    SectionReader in = file.Section(tag);
    read_contents(in);
    in.ExpectEnd();
  };
  const auto read_if_there = [&](std::string_view tag, auto read_contents) {
    if (file.Has(tag)) read(tag, read_contents);
  };
  const bool is_old = file.version() <= kLastOldVersion;
  DecoderSpec spec;
  std::string joiner;
  read_if_there(kJoinerTag, [&](auto& in) { joiner = ReadText(in); });
  read(kLabelsTag,
       [&](auto& in) { spec.labels = ReadLabels(in, is_old, joiner); });
  if (lm::HasModel(file)) spec.model = lm::ReadModel(file);
  read(kOptionsTag, [&](auto& in) { ReadOptions(in, is_old, spec); });
  read_if_there(kOldBonusTag, [&](auto& in) {
    spec.word_bonus_is_default = ReadChoice(in, true);
  });
  if (is_old) {
    // Beside a bonus that was given, 0.45 may well have been tuned.
    spec.lm_weight_is_default =
        spec.word_bonus_is_default && spec.weights.lm_weight == 0.45;
  }
  read(kHotwordsTag, [&](auto& in) { spec.hotwords = ReadHotwords(in); });
  read_if_there(kFormsTag, [&](auto& in) { ReadForms(in, spec.hotwords); });
  read_if_there(kAutoWeightTag, [&](auto&) { spec.hotword_weight.reset(); });
  read_if_there(kRightToLeftTag,
                [&](auto&) { spec.direction = Direction::kRightToLeft; });
  read_if_there(kFrameRateTag, [&](SectionReader& in) {
    spec.frame_rate = in.Read<double>();
  });
  read_if_there(kLanguageTag, [&](auto& in) { spec.language = ReadText(in); });
  read_if_there(kGivenHotwordsTag, [&](auto& in) {
    ReadForms(in, spec.given_hotwords.emplace(ReadHotwords(in)));
  });
  read_if_there(kGivenVocabularyTag,
                [&](auto& in) { spec.given_vocabulary = ReadStrings(in); });
  read_if_there(kVocabularyTag,
                [&](auto& in) { spec.vocabulary = ReadStrings(in); });
  if (is_old && spec.vocabulary && spec.labels->has_both_cases()) {
    AddSmallLetters(*spec.vocabulary);
  }
  read_if_there(kAllowsTag, [&](auto& in) {
    spec.vocabulary_allows.punctuation = ReadChoice(in, true);
    spec.vocabulary_allows.numbers = ReadChoice(in, true);
  });
  read_if_there(kLexiconTag, [&](auto& in) { spec.lexicon = ReadLexicon(in); });
  if (file.Has(kPatternTag)) {
    spec.pattern =
        std::make_shared<Regex>(Regex::Read(file.Section(kPatternTag)));
  }
  return spec;
}

}  // namespace

ContainerWriter Decoder::ToFile() const {
  ContainerWriter file;
  const auto add = [&file](std::string_view tag, auto write, const auto& what) {
    SectionWriter out;
    write(what, out);
    file.Add(tag, out.Finish());
  };
  add(kLabelsTag, WriteLabels, labels());
  add(kOptionsTag, WriteOptions, spec_);
  add(kHotwordsTag, WriteHotwords, spec_.hotwords);
  if (std::any_of(spec_.hotwords.begin(), spec_.hotwords.end(),
                  [](const Hotword& hotword) { return hotword.as_written; })) {
    add(kFormsTag, WriteForms, spec_.hotwords);
  }
  if (!spec_.hotword_weight) file.Add(kAutoWeightTag, SectionWriter().Finish());
  if (!labels().joiner().empty()) add(kJoinerTag, WriteText, labels().joiner());
  if (visual_order_) file.Add(kRightToLeftTag, SectionWriter().Finish());
  if (spec_.frame_rate) add(kFrameRateTag, WriteReal, *spec_.frame_rate);
  if (spec_.language) add(kLanguageTag, WriteText, *spec_.language);
  if (const auto& given = spec_.given_hotwords) {
    add(kGivenHotwordsTag, WriteWithForms, *given);
  }
  if (const auto& given = spec_.given_vocabulary) {
    add(kGivenVocabularyTag, WriteStrings, *given);
  }
  if (spec_.vocabulary) add(kVocabularyTag, WriteStrings, *spec_.vocabulary);
  if (const auto [marks, numbers] = spec_.vocabulary_allows; marks || numbers) {
    file.Add(kAllowsTag, Bytes::Copy(std::string{marks, numbers}));
  }
  if (spec_.lexicon) add(kLexiconTag, WriteLexicon, *spec_.lexicon);
  if (spec_.pattern) file.Add(kPatternTag, spec_.pattern->ToSection());
  if (spec_.model) spec_.model->AddTo(file);
  words_->AddTo(file);
  return file;
}

std::shared_ptr<const Decoder> Decoder::Read(const ContainerReader& file) {
  if (lm::HasModel(file) && !file.Has(kLabelsTag)) {
    throw FormatError(
        Concat(file.name(),
               ": this is a language model, not a decoder; load it as one"));
  }
  try {
    return std::make_shared<Decoder>(ReadSpec(file), nullptr, &file);
  } catch (const InvalidArgument& error) {
    throw FormatError(Concat(file.name(), ": damaged decoder: ", error.what()));
  }
}

}  // namespace tfal::ctc
