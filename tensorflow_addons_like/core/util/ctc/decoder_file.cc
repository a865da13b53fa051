// A decoder's sections of a saved file. docs/file-format.md gives the layout,
// which never changes within a format version.

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/section.h"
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
constexpr std::string_view kBonusTag = "bonus";
// Since version 2.
constexpr std::string_view kJoinerTag = "joiner";
constexpr std::string_view kAutoWeightTag = "hw.auto";
constexpr std::string_view kWrittenFormsTag = "hw.forms";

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

Bytes WriteLabels(const Labels& labels) {
  SectionWriter out;
  WriteStrings(labels.names(), out);
  out.Write<uint32_t>(labels.blank());
  out.Write<uint8_t>(labels.has_boundary());
  if (labels.has_boundary()) out.WriteString(*labels.boundary());
  out.Write<uint32_t>(labels.case_map().pairs().size());
  for (const auto& [from, to] : labels.case_map().pairs()) {
    out.Write<uint32_t>(from);
    out.Write<uint32_t>(to);
  }
  return out.Finish();
}

std::shared_ptr<const Labels> ReadLabels(const ContainerReader& file) {
  SectionReader in = file.Section(kLabelsTag);
  std::vector<std::string> names = ReadStrings(in);
  const int64_t blank = in.Read<uint32_t>();
  std::optional<std::string> boundary;
  if (ReadChoice(in, true)) boundary = ReadText(in);
  std::vector<CaseMap::Pair> pairs(in.ReadCount(2 * sizeof(uint32_t)));
  for (auto& [from, to] : pairs) {
    from = in.Read<uint32_t>();
    to = in.Read<uint32_t>();
  }
  in.ExpectEnd();
  std::string joiner;
  if (file.Has(kJoinerTag)) {
    SectionReader joiner_in = file.Section(kJoinerTag);
    joiner = ReadText(joiner_in);
    joiner_in.ExpectEnd();
  }
  return std::make_shared<Labels>(std::move(names), blank, boundary,
                                  CaseMap(std::move(pairs)), joiner);
}

Bytes WriteOptions(const DecoderSpec& spec) {
  SectionWriter out;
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
  return out.Finish();
}

void ReadOptions(SectionReader in, DecoderSpec& spec) {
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
  in.ExpectEnd();
}

Bytes WriteHotwords(const std::vector<Hotword>& hotwords) {
  SectionWriter out;
  out.Write<uint32_t>(hotwords.size());
  for (const Hotword& hotword : hotwords) {
    out.WriteString(hotword.phrase);
    out.Write<uint8_t>(hotword.weight.has_value());
    if (hotword.weight) out.Write<double>(*hotword.weight);
  }
  return out.Finish();
}

std::vector<Hotword> ReadHotwords(SectionReader in) {
  std::vector<Hotword> hotwords(in.ReadCount(sizeof(uint32_t) + 1));
  for (Hotword& hotword : hotwords) {
    hotword.phrase = ReadText(in);
    if (ReadChoice(in, true)) hotword.weight = in.Read<double>();
  }
  in.ExpectEnd();
  return hotwords;
}

Bytes WriteLexicon(const Lexicon& lexicon) {
  SectionWriter out;
  WriteStrings(lexicon.words(), out);
  WriteStrings(lexicon.phones(), out);
  out.Write<uint32_t>(lexicon.entries().size());
  for (const Lexicon::Entry& entry : lexicon.entries()) {
    out.Write<uint32_t>(entry.word);
    out.Write<double>(entry.probability);
    out.Write<uint32_t>(entry.phones.size());
    for (const uint32_t phone : entry.phones) out.Write<uint32_t>(phone);
  }
  return out.Finish();
}

std::shared_ptr<const Lexicon> ReadLexicon(SectionReader in) {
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
  in.ExpectEnd();
  return std::make_shared<Lexicon>(std::move(words), std::move(phones),
                                   std::move(entries));
}

Bytes WriteFlags(std::initializer_list<bool> flags) {
  SectionWriter out;
  for (const bool flag : flags) out.Write<uint8_t>(flag);
  return out.Finish();
}

void ReadFlags(SectionReader in, std::initializer_list<bool*> flags) {
  for (bool* flag : flags) *flag = ReadChoice(in, true);
  in.ExpectEnd();
}

// What a file without the section means: version 1's defaults.
bool BonusLooksDefault(const DecoderSpec& spec) {
  return spec.weights.word_bonus == (spec.model ? 0.6 : 0);
}

// Version 1's readers refuse a vocabulary of which they spell no word. They
// fold nothing but case, and without a boundary a word must be one label.
uint32_t VersionOf(const std::vector<std::string>& vocabulary,
                   const Labels& labels) {
  std::set<std::string> whole_labels;
  std::set<char32_t> characters;
  for (int label = 0; label < labels.size(); ++label) {
    const std::string folded = InLowerCase(labels.spelling(label));
    whole_labels.insert(folded);
    for (const char32_t code : DecodeUtf8(folded)) characters.insert(code);
  }
  const auto is_written = [&](char32_t code) {
    return characters.count(code) || (labels.has_bytes() && code > 0x7f);
  };
  for (const std::string& given : vocabulary) {
    const std::string word = InLowerCase(CollapseSpaces(given));
    const std::u32string codes = DecodeUtf8(word);
    if (word.empty()) continue;
    if (labels.has_boundary()
            ? std::all_of(codes.begin(), codes.end(), is_written)
            : whole_labels.count(word) > 0) {
      return 1;
    }
  }
  return 2;
}

void AddWrittenForms(const std::vector<Hotword>& hotwords,
                     ContainerWriter& file) {
  const auto is_written = [](const Hotword& word) { return word.as_written; };
  if (std::none_of(hotwords.begin(), hotwords.end(), is_written)) return;
  SectionWriter out;
  for (const Hotword& hotword : hotwords) {
    out.Write<uint8_t>(hotword.as_written);
    if (hotword.as_written) WriteStrings(hotword.sounds_like, out);
  }
  file.Add(kWrittenFormsTag, out.Finish(), /*version=*/2);
}

void ReadWrittenForms(SectionReader in, std::vector<Hotword>& hotwords) {
  for (Hotword& hotword : hotwords) {
    hotword.as_written = ReadChoice(in, true);
    if (hotword.as_written) hotword.sounds_like = ReadStrings(in);
  }
  in.ExpectEnd();
}

}  // namespace

ContainerWriter Decoder::ToFile() const {
  ContainerWriter file;
  file.Add(kLabelsTag, WriteLabels(labels()));
  file.Add(kOptionsTag, WriteOptions(spec_));
  file.Add(kHotwordsTag, WriteHotwords(spec_.hotwords));
  AddWrittenForms(spec_.hotwords, file);
  if (!spec_.hotword_weight) {
    file.Add(kAutoWeightTag, SectionWriter().Finish(), /*version=*/2);
  }
  if (!labels().joiner().empty()) {
    SectionWriter out;
    out.WriteString(labels().joiner());
    file.Add(kJoinerTag, out.Finish(), /*version=*/2);
  }
  if (spec_.vocabulary) {
    SectionWriter out;
    WriteStrings(*spec_.vocabulary, out);
    file.Add(kVocabularyTag, out.Finish(),
             VersionOf(*spec_.vocabulary, labels()));
  }
  if (const auto [marks, numbers] = spec_.vocabulary_allows; marks || numbers) {
    file.Add(kAllowsTag, WriteFlags({marks, numbers}), 2);
  }
  if (spec_.word_bonus_is_default != BonusLooksDefault(spec_)) {
    file.Add(kBonusTag, WriteFlags({spec_.word_bonus_is_default}));
  }
  if (spec_.lexicon) file.Add(kLexiconTag, WriteLexicon(*spec_.lexicon), 2);
  if (spec_.pattern) file.Add(kPatternTag, spec_.pattern->ToSection(), 2);
  if (spec_.model) spec_.model->AddTo(file);
  words_->AddTo(file);
  return file;
}

std::shared_ptr<const Decoder> Decoder::Read(const ContainerReader& file) {
  const bool has_model = lm::HasModel(file);
  if (has_model && !file.Has(kLabelsTag)) {
    throw FormatError(
        Concat(file.name(),
               ": this is a language model, not a decoder; load it as one"));
  }
  try {
    DecoderSpec spec;
    spec.labels = ReadLabels(file);
    ReadOptions(file.Section(kOptionsTag), spec);
    spec.hotwords = ReadHotwords(file.Section(kHotwordsTag));
    if (file.Has(kWrittenFormsTag)) {
      ReadWrittenForms(file.Section(kWrittenFormsTag), spec.hotwords);
    }
    if (file.Has(kAutoWeightTag)) {
      file.Section(kAutoWeightTag).ExpectEnd();
      spec.hotword_weight.reset();
    }
    if (file.Has(kVocabularyTag)) {
      SectionReader in = file.Section(kVocabularyTag);
      spec.vocabulary = ReadStrings(in);
      in.ExpectEnd();
    }
    if (file.Has(kLexiconTag)) {
      spec.lexicon = ReadLexicon(file.Section(kLexiconTag));
    }
    if (file.Has(kPatternTag)) {
      spec.pattern =
          std::make_shared<Regex>(Regex::Read(file.Section(kPatternTag)));
    }
    if (has_model) spec.model = lm::ReadModel(file);
    if (file.Has(kAllowsTag)) {
      VocabularyAllows& allows = spec.vocabulary_allows;
      ReadFlags(file.Section(kAllowsTag),
                {&allows.punctuation, &allows.numbers});
    }
    spec.word_bonus_is_default = BonusLooksDefault(spec);
    if (file.Has(kBonusTag)) {
      ReadFlags(file.Section(kBonusTag), {&spec.word_bonus_is_default});
    }
    return std::make_shared<Decoder>(std::move(spec), nullptr, &file);
  } catch (const InvalidArgument& error) {
    throw FormatError(Concat(file.name(), ": damaged decoder: ", error.what()));
  }
}

}  // namespace tfal::ctc
