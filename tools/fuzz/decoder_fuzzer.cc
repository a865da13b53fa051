// The input chooses a decoder's labels, model, vocabulary, hotwords and
// options, and then its emissions. The score is the sum of its parts, and the
// tokens form an alignment. Streams, lattices and saved copies give the same
// result. A flush takes nothing back, and a lattice's probabilities add up.
#include <cmath>

#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tools/fuzz/choices.h"
#include "tools/fuzz/decoding_checks.h"
#include "tools/fuzz/models.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

using Strings = std::vector<std::string>;

// A wide alphabet has a frame pass of its own, and a search that prefetches.
enum class Variant { kPlain, kRightToLeft, kWide };

// Up to `most` parts, mostly those of which the sample models' words are made.
std::string ChooseText(Choices& choices, int most, const char* space) {
  std::string text;
  for (int i = choices.Below(most); i >= 0; --i) {
    if (choices.OneIn(32)) {
      text += static_cast<char>(choices.Below(128));
    } else {
      text += choices.Pick<const char*>({"a", "b", "a", "b", "c", space, space,
                                         "A", "B", "é", "É", "茶", "港", "😀",
                                         ",", "'", "1"});
    }
  }
  return text;
}

std::string ChooseLabel(Choices& choices) {
  if (choices.OneIn(2)) {
    return choices.Pick<const char*>(
        {"",       " ",           "|",      "▁",      "##",     "Ġ",
         "<s>",    "</s>",        "<unk>",  "[UNK]",  "<pad>",  "<space>",
         "<0xE8>", "<0x8C>",      "<0xB6>", "<0x20>", "<0x61>", "<0xFF>",
         "<0x00>", "<0xC3>",      "<0xA9>", "Ã",      "©",      "Ċ",
         "\t",     "\xEF\xBF\xBD"});
  }
  const std::string marker =
      choices.Pick<const char*>({"", "", "", "▁", "##", "Ġ"});
  return marker + ChooseText(choices, 3, choices.Pick({"", " ", "▁"}));
}

std::shared_ptr<const ctc::Labels> ChooseLabels(Choices& choices,
                                                Variant variant) {
  Strings names =
      choices.Pick<Strings>({{"a", "b", " "},
                             {"a", "b", "c", "|"},
                             {"A", "B", "C", "É", "|", "<unk>", "</s>"},
                             {"▁a", "b", "▁ab", "a", "c", "▁"},
                             {"a", "##b", "ab", "##c", "b", "##a"},
                             {"Ġa", "b", "a", "Ġ", "Ã", "©"},
                             {"▁a", "b", "<0xE8>", "<0x8C>", "<0xB6>"},
                             {"茶", "港", "a", "b", "ab"},
                             {"茶", "港", "a", "b", " "},
                             {"a", "b", " ", ",", "'", ".", "1"},
                             {}});
  for (int i = choices.Pick({0, 0, 1, 1, 2, 3, 6, 30}); i > 0; --i) {
    names.push_back(ChooseLabel(choices));
  }
  // Where numbers are allowed, these are too many for a word's start to try.
  const bool has_many = variant == Variant::kWide && names.size() % 4 == 0;
  for (int i = has_many ? 2100 : 0; i > 0; --i) {
    names.push_back(std::to_string(i));
  }
  if (variant == Variant::kRightToLeft)
    names.insert(names.end(), {"א", "ب", "2", "٣", "(", ")", "-"});
  while (variant == Variant::kWide && names.size() < 520) {
    names.push_back(Concat(names.empty() ? "" : names[0], "d", names.size()));
  }
  const int blank = choices.Below(names.size() + 1);
  names.insert(names.begin() + blank, choices.Pick({"", "<pad>", "a"}));
  std::optional<std::string> boundary(ctc::Labels::kAutoBoundary);
  if (choices.OneIn(8)) boundary = names[choices.Below(names.size())];
  if (choices.OneIn(8)) boundary.reset();
  return std::make_shared<ctc::Labels>(
      names, choices.OneIn(4) ? std::nullopt : std::optional<int64_t>(blank),
      boundary, choices.OneIn(16) ? "+" : "");
}

double ChooseWeight(Choices& choices) {
  return choices.Pick<double>({0, 0, 0.5, 1, 3, 8, -1, -8, 100, 1e9, -1e9});
}

std::vector<ctc::Hotword> ChooseHotwords(Choices& choices) {
  std::vector<ctc::Hotword> hotwords(choices.Pick({0, 0, 1, 4}));
  for (auto& [phrase, weight, as_written, sounds_like] : hotwords) {
    phrase = ChooseText(choices, 4, " ");
    if (choices.OneIn(2)) weight = ChooseWeight(choices);
    as_written = choices.OneIn(4) && !ctc::CollapseSpaces(phrase).empty();
    for (int i = as_written ? choices.Below(3) : 0; i > 0; --i) {
      sounds_like.push_back(ChooseText(choices, 3, " "));
      // Not a choice of its own, so that stored inputs keep their meaning.
      if (i == 2) sounds_like.back().insert(0, ctc::kBondSign);
    }
  }
  return hotwords;
}

ctc::SearchOptions ChooseSearch(Choices& choices) {
  ctc::SearchOptions search;
  search.beam_width = choices.OneIn(32)
                          ? kMaxBeamWidth
                          : 1 + choices.Below(choices.Pick({3, 12, 100}));
  search.beam_margin = choices.Pick<double>({10, 10, -1, -1, 0, 2, INFINITY});
  search.selection.size = choices.Pick<int64_t>({0, 0, 1, 2, 20, INT64_MAX});
  search.selection.margin = choices.Pick<float>({7, -1, -1, 0, 1, INFINITY});
  search.input_type =
      choices.Pick({ctc::InputType::kAuto, ctc::InputType::kLogits,
                    ctc::InputType::kLogits, ctc::InputType::kProbabilities});
  return search;
}

// Any automaton stands for some pattern.
std::shared_ptr<const ctc::Regex> ChoosePattern(Choices& choices) {
  constexpr uint32_t kClasses = 4;
  std::vector<ctc::Regex::Range> ranges;
  for (const char32_t first : std::u32string_view(U"\1 !abcéê茶茷")) {
    ranges.push_back({first, static_cast<uint32_t>(choices.Below(kClasses))});
  }
  SparseAutomaton automaton;
  const int states = choices.Pick({1, 2, 3, 6, 12});
  for (int state = 0; state < states; ++state) {
    automaton.AddState(state == states - 1 || choices.OneIn(4));
    for (uint32_t symbol = 0; symbol < kClasses; ++symbol) {
      if (choices.OneIn(3)) continue;
      automaton.AddArc({symbol, static_cast<uint32_t>(choices.Below(states))});
    }
  }
  return std::make_shared<ctc::Regex>("", "", ranges, std::move(automaton));
}

std::shared_ptr<const ctc::Lexicon> ChooseLexicon(Choices& choices,
                                                  const ctc::Labels& labels) {
  Strings words = {"a", "b", "ab", "A", "茶", "a.", "<unk>", "c"};
  words.resize(1 + choices.Below(words.size()));
  Strings phones = labels.names();
  phones.push_back(choices.Pick({"|", "a1", "SIL"}));
  std::vector<ctc::Lexicon::Entry> entries;
  for (uint32_t i = 0, more = choices.Below(4); i < words.size() + more; ++i) {
    ctc::Lexicon::Entry& entry = entries.emplace_back();
    entry.word = i % words.size();
    entry.probability = choices.Pick({1.0, 1.0, 0.5, 1e-30});
    entry.phones.resize(1 + choices.Below(3));
    for (uint32_t& phone : entry.phones) phone = choices.Below(phones.size());
  }
  return std::make_shared<ctc::Lexicon>(words, phones, entries);
}

ctc::DecoderSpec ChooseSpec(Choices& choices, Variant variant) {
  ctc::DecoderSpec spec;
  if (variant == Variant::kRightToLeft)
    spec.direction = ctc::Direction::kRightToLeft;
  spec.labels = ChooseLabels(choices, variant);
  if (choices.OneIn(2)) {
    spec.model = SampleModels()[choices.Below(SampleModels().size())];
    if (choices.OneIn(4)) {
      spec.model = std::make_shared<lm::Mixture>(
          lm::Mixture::Models{spec.model, SampleModels().back()},
          std::vector<double>{0.25, 0.75});
    }
  }
  if (choices.OneIn(3)) spec.lm_unit = ctc::LmUnit::kLabel;
  spec.weights = {std::abs(ChooseWeight(choices)), ChooseWeight(choices),
                  ChooseWeight(choices)};
  if (choices.OneIn(4)) {
    spec.vocabulary.emplace(1 + choices.Below(6));
    for (std::string& word : *spec.vocabulary)
      word = ChooseText(choices, 3, "");
    spec.vocabulary_allows = {choices.OneIn(2), choices.OneIn(2)};
  }
  if (!spec.vocabulary && choices.OneIn(4))
    spec.pattern = ChoosePattern(choices);
  if (!spec.vocabulary && !spec.pattern && choices.OneIn(3)) {
    spec.lexicon = ChooseLexicon(choices, *spec.labels);
    spec.lm_unit = ctc::LmUnit::kWord;
  }
  spec.hotwords = ChooseHotwords(choices);
  spec.hotword_weight = ChooseWeight(choices);
  if (choices.OneIn(4)) spec.hotword_weight.reset();
  spec.search = ChooseSearch(choices);
  return spec;
}

bool RunIn(Variant variant, std::string_view input) {
  Choices choices(input);
  std::shared_ptr<const ctc::Decoder> decoder;
  try {
    decoder = std::make_shared<ctc::Decoder>(ChooseSpec(choices, variant));
  } catch (const InvalidArgument&) {
    return false;
  }
  std::vector<ctc::Hotword> call_hotwords = ChooseHotwords(choices);
  for (ctc::Hotword& hotword : call_hotwords) {
    if (decoder->spec().pattern) hotword.sounds_like.clear();
  }
  return CheckDecoding(decoder, call_hotwords, choices);
}

}  // namespace

bool Run(std::string_view input) {
  if (input.size() % 4 == 0) RunIn(Variant::kRightToLeft, input);
  if (input.size() % 32 == 1) RunIn(Variant::kWide, input);
  return RunIn(Variant::kPlain, input);
}

std::vector<std::string> Seeds() { return RandomSeeds(400, 240); }

}  // namespace tfal::fuzz
