// The input is a saved model or decoder. It is refused with a FormatError, or
// what it holds is safe to use. The first byte says how the rest makes a file.
#include <cmath>
#include <iterator>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/crc32c.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tools/fuzz/decoding_checks.h"
#include "tools/fuzz/models.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

enum Form : char {
  kAsItIs,
  kResealed,  // The header's size and the checksum are put right.
  kSections,  // Only the contents are given, so they may grow and shrink.
  kForms
};

// In kSections, each of these in turn ends at a kDivider or is kAbsent.
constexpr std::string_view kTags[] = {
    "labels",   "options",  "hotwords", "vocab",  "lm.shape", "lm.words",
    "lm.value", "lm.slots", "pattern",  "joiner", "hw.auto",  "hw.forms",
    "lexicon",  "w.survey", "w.trie",   "allows", "rtl",      "rate",
    "language", "given.hw", "given.vc"};
constexpr std::string_view kDivider = "\n--\n";
constexpr std::string_view kAbsent = "-";

std::string Reseal(std::string file) {
  constexpr size_t kSizeOffset = 16;
  if (file.size() < kSizeOffset + sizeof(uint64_t)) return file;
  StoreLittleEndian<uint64_t>(file.size(), &file[kSizeOffset]);
  const size_t end = file.size() - sizeof(uint32_t);
  StoreLittleEndian(Crc32c({file.data(), end}), &file[end]);
  return file;
}

std::string JoinSections(std::string_view rest) {
  ContainerWriter file;
  for (const std::string_view tag : kTags) {
    const std::string_view contents = rest.substr(0, rest.find(kDivider));
    if (contents != kAbsent) file.Add(tag, Bytes::Copy(contents));
    rest.remove_prefix(
        std::min(rest.size(), contents.size() + kDivider.size()));
  }
  return file.ToString();
}

std::string MakeFile(std::string_view input) {
  if (input.empty()) return "";
  const int form = static_cast<uint8_t>(input[0]) % kForms;
  const std::string rest(input.substr(1));
  return form == kAsItIs     ? rest
         : form == kResealed ? Reseal(rest)
                             : JoinSections(rest);
}

// Gives each section a block of its own, so that a read past its end shows.
ModelPointer ReadModel(const ContainerReader& file) {
  lm::NgramModel::Read(file);
  const auto copy = [&file](std::string_view tag) {
    return Bytes::Copy(file.Contents(Concat(lm::kModelPrefix, tag)).view());
  };
  return std::make_shared<lm::NgramModel>(
      lm::NgramModel::Sections{copy(lm::kShapeTag), copy(lm::kWordsTag),
                               copy(lm::kValuesTag), copy(lm::kSlotsTag)},
      file.name());
}

void UseModel(const lm::NgramModel& model) {
  std::minstd_rand random(1);
  lm::State state = model.start_state();
  for (int i = 0; i < 100; ++i) {
    if (i % 4 == 3) state = random() % 256;
    const lm::WordId word = random() % (model.vocabulary_size() + 1);
    const lm::Transition transition = model.Score(state, word);
    FUZZ_CHECK(std::isfinite(transition.score));
    FUZZ_CHECK(model.Find(model.Spelling(word)) < model.vocabulary_size());
    state = transition.next;
  }
  ArpaOf(model);
}

// Returns false if `use` throws a FormatError, which must name the file.
template <typename Use>
bool Accepts(Use use) {
  try {
    use();
    return true;
  } catch (const FormatError& error) {
    FUZZ_CHECK(std::string_view(error.what()).substr(0, 5) == "input",
               error.what());
    return false;
  }
}

// Its classes are the space, a, what is past ASCII, and the rest.
std::shared_ptr<const ctc::Regex> SamplePattern() {
  SparseAutomaton automaton;
  automaton.AddState(false);
  automaton.AddArc({1, 0});
  automaton.AddArc({2, 1});
  automaton.AddState(true);
  automaton.AddArc({0, 0});
  return std::make_shared<ctc::Regex>(
      "a*[^\\0-\\x7f]( a*[^\\0-\\x7f])*", "",
      std::vector<ctc::Regex::Range>{
          {0, 3}, {' ', 0}, {'!', 3}, {'a', 1}, {'b', 3}, {0x80, 2}},
      std::move(automaton));
}

std::vector<ContainerWriter> SampleFiles() {
  std::vector<ContainerWriter> files;
  ctc::DecoderSpec spec;
  spec.labels = std::make_shared<ctc::Labels>(
      std::vector<std::string>{"", "a", "B", "É", "|", "<0xE8>"}, 0, "|");
  spec.weights = {0.5, 1, 2};
  spec.search = {4, 10, {3, 7}};
  spec.hotwords = {{"ab a", 2}, {"é", std::nullopt}};
  files.push_back(ctc::Decoder(spec).ToFile());
  ctc::DecoderSpec constrained = spec;
  constrained.hotwords = {{"ab a", 2}};
  constrained.pattern = SamplePattern();
  files.push_back(ctc::Decoder(constrained).ToFile());
  constrained.pattern = nullptr;
  constrained.lexicon = std::make_shared<ctc::Lexicon>(
      std::vector<std::string>{"a", "ab", "茶"},
      std::vector<std::string>{"a", "B1", "|"},
      std::vector<ctc::Lexicon::Entry>{
          {0, 1, {0, 2}}, {1, 0.5, {0}}, {1, 1, {0, 1}}, {2, 1, {1, 2, 1}}});
  constrained.model = SampleModels()[0];
  files.push_back(ctc::Decoder(constrained).ToFile());
  ctc::DecoderSpec newer = spec;
  newer.labels =
      std::make_shared<ctc::Labels>(spec.labels->names(), 0, "|", "+");
  newer.hotwords.push_back({"Ab!", std::nullopt, true, {"b a"}});
  newer.hotword_weight.reset();
  files.push_back(ctc::Decoder(newer).ToFile());
  ctc::DecoderSpec spoken = spec;
  spoken.labels = std::make_shared<ctc::Labels>(
      std::vector<std::string>{"", "a", "b", "א", " "}, 0, " ");
  spoken.direction = ctc::Direction::kRightToLeft;
  spoken.frame_rate = 12.5;
  spoken.language = "en";
  spoken.vocabulary = {"a", "ab"};
  spoken.vocabulary_allows = {true, true};
  spoken.given_hotwords = {{"2", 1, true, {"b"}}};
  spoken.given_vocabulary = {"2"};
  files.push_back(ctc::Decoder(spoken).ToFile());
  for (const ModelPointer& model : SampleModels()) {
    model->AddTo(files.emplace_back());
    spec.model = model;
    spec.lm_unit =
        model->order() == 3 ? ctc::LmUnit::kLabel : ctc::LmUnit::kWord;
    files.push_back(ctc::Decoder(spec).ToFile());
    spec.vocabulary = {"a", "ab", "bé"};
  }
  // Enough words for their tables to be saved.
  std::string arpa = "\\data\\\nngram 1=1024\n\n\\1-grams:\n";
  for (int number = 0; number < 1024; ++number) {
    arpa += "-3\t";
    for (int bit = 0; bit < 10; ++bit) arpa += "ab"[number >> bit & 1];
    arpa += "\n";
  }
  ctc::DecoderSpec wordy = spec;
  wordy.model = ParseArpa(arpa + "\n\\end\\\n");
  wordy.lm_unit = ctc::LmUnit::kWord;
  wordy.vocabulary.reset();
  files.push_back(ctc::Decoder(wordy).ToFile());
  spec.model = std::make_shared<lm::Mixture>(
      lm::Mixture::Models{SampleModels()[0], SampleModels().back()},
      std::vector<double>{0.25, 0.75});
  files.push_back(ctc::Decoder(spec).ToFile());
  return files;
}

}  // namespace

bool Run(std::string_view input) {
  std::optional<ContainerReader> file;
  if (!Accepts([&] { file.emplace(Bytes::Copy(MakeFile(input)), "input"); })) {
    return false;
  }
  const bool has_model = Accepts([&] { UseModel(*ReadModel(*file)); });
  std::shared_ptr<const ctc::Decoder> decoder;
  if (!Accepts([&] { decoder = ctc::Decoder::Read(*file); })) return has_model;
  // The same few inputs for every file, so that coverage follows the file.
  static const std::vector<std::string> scripts = RandomSeeds(3, 40);
  Choices choices(scripts[input.size() % scripts.size()]);
  CheckDecoding(decoder, {{"b", 1}}, choices);
  return true;
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const ContainerWriter& sample : SampleFiles()) {
    const std::string bytes = sample.ToString();
    const ContainerReader file(Bytes::Copy(bytes), "sample");
    std::string sections(1, kSections);
    for (const std::string_view tag : kTags) {
      sections += file.Has(tag) ? file.Contents(tag).view() : kAbsent;
      sections += kDivider;
    }
    seeds.push_back(sections);
    seeds.push_back(char{kResealed} + bytes);
    if (seeds.size() == 2) seeds.push_back(char{kAsItIs} + bytes);
  }
  return seeds;
}

}  // namespace tfal::fuzz
