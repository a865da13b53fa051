// The input chooses labels, a script with its choices, skips and gaps, and
// emissions that are either arbitrary or say most of the script. Tokens are in
// order and spell the text, and enough frames always give a path.
#include <algorithm>
#include <cmath>
#include <random>

#include "tensorflow_addons_like/core/util/ctc/align/alignment.h"
#include "tools/fuzz/choices.h"
#include "tools/fuzz/frames.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

using ctc::Script;

constexpr std::string_view kLetters = "abc";

// Each begins with the blank, the letters and a space.
ctc::Labels ChooseLabels(Choices& choices) {
  using Strings = std::vector<std::string>;
  return ctc::Labels(choices.Pick<Strings>(
                         {{"", "a", "b", "c", " "},
                          {"", "a", "b", "c", "|", "A", "'"},
                          {"", "a", "b", "c", "▁", "▁a", "▁ab", "bc", "aa"}}),
                     0, std::string(ctc::Labels::kAutoBoundary));
}

void AddWord(std::minstd_rand& random, std::string& bytes) {
  for (int i = random() % 5; i >= 0; --i) bytes += kLetters[random() % 3];
}

void AddChoice(std::minstd_rand& random, int depth, std::string& bytes) {
  bytes += Script::kOpen;
  for (int more = 1 + random() % 2; more >= 0; --more) {
    AddWord(random, bytes);
    if (random() % 3 == 0) {
      bytes += ' ';
      depth < 2 && random() % 2 ? AddChoice(random, depth + 1, bytes)
                                : AddWord(random, bytes);
    }
    bytes += more ? Script::kOr : Script::kClose;
  }
}

// A plain script has nothing that a path may leave out or choose.
Script ChooseScript(Choices& choices, bool is_plain) {
  std::minstd_rand random(1 + choices.Below(256));
  Script script;
  std::string& bytes = script.bytes;
  std::vector<int32_t> starts;
  for (int words = choices.Pick({0, 1, 2, 5, 5, 30, 120}); words > 0; --words) {
    if (!bytes.empty()) bytes += ' ';
    const int32_t start = bytes.size();
    starts.push_back(start);
    const int kind = is_plain ? 0 : choices.Below(8);
    kind == 1 ? AddChoice(random, 0, bytes) : AddWord(random, bytes);
    if (kind == 2) script.optional.push_back(std::max(start - 1, 0));
    if (kind == 3) script.gaps.push_back(start);
    if (kind == 4) script.breaks.push_back(bytes.size() - 1);
    if (kind == 5) {
      script.skips.push_back({starts[random() % starts.size()],
                              static_cast<int32_t>(bytes.size()),
                              choices.Pick({0.0f, 2.0f, 50.0f})});
    }
  }
  return script;
}

// Logits for every alternative of the script, with passages added and dropped.
std::vector<float> Speak(Choices& choices, const Script& script, int classes) {
  std::minstd_rand random(1 + choices.Below(256));
  const int rarity = choices.Pick({1 << 30, 200, 20});
  std::vector<float> logits;
  const auto say = [&](int label) {
    for (int i = 0; i < classes; ++i) {
      logits.push_back(i == label ? 9 : random() % 300 / 100.0f);
    }
  };
  for (size_t at = 0; at < script.bytes.size(); ++at) {
    if (random() % rarity == 0) {
      const int length = random() % 120;
      const int kind = random() % 3;
      for (int i = 0; i < length * (kind > 0); ++i) {
        say(kind == 1 ? 0 : random() % 5);
      }
      if (kind == 0) at = std::min(at + length, script.bytes.size() - 1);
    }
    say(1 + std::min(kLetters.find(script.bytes[at]), kLetters.size()));
    say(0);
  }
  return logits;
}

std::string LettersOf(std::string text) {
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

void Check(const ctc::Alignment& alignment, const ctc::Keys& keys,
           const Script& script, int64_t frames, bool is_plain) {
  FUZZ_CHECK(alignment.score <= 1e-3, alignment.score);
  FUZZ_CHECK(alignment.letters.size() == alignment.tokens.size());
  int32_t end = 0, position = 0;
  std::string spelled;
  for (size_t i = 0; i < alignment.tokens.size(); ++i) {
    const ctc::Token& token = alignment.tokens[i];
    FUZZ_CHECK(token.start >= end && token.start < token.end &&
               token.end <= frames);
    end = token.end;
    spelled += keys.OfLabel(token.label);
    const auto [first, last] = alignment.letters[i];
    if (first == last) continue;
    FUZZ_CHECK(first >= position && first < last &&
               size_t(last) <= script.bytes.size());
    position = last;
  }
  // In a long script, a passage that was not spoken is left out.
  FUZZ_CHECK(!is_plain || script.bytes.size() > 40 ||
                 LettersOf(spelled) == LettersOf(script.bytes),
             "'", spelled, "' for '", script.bytes, "'");
}

}  // namespace

bool Run(std::string_view input) {
  Choices choices(input);
  const ctc::Labels labels = ChooseLabels(choices);
  const ctc::Keys keys(labels, /*fold_case=*/true);
  const bool is_plain = choices.OneIn(3), is_spoken = choices.OneIn(2);
  ctc::AlignmentEffort effort;
  if (choices.OneIn(2)) effort = {0, choices.Pick({0, 64, 1 << 14})};
  const Script script = ChooseScript(choices, is_plain);
  const std::vector<float> spoken = Speak(choices, script, labels.size());
  const Frames arbitrary(choices, labels.size(), labels.blank(), 600, false);
  ctc::Emissions emissions = arbitrary.View();
  if (is_spoken) {
    emissions = {spoken.data(), ctc::ElementType::kFloat32,
                 static_cast<int64_t>(spoken.size() / labels.size()),
                 labels.size(), labels.size()};
  }
  constexpr auto kLogits = ctc::InputType::kLogits;
  try {
    for (const ctc::Mismatch& one :
         ctc::FindMismatches(keys, script, emissions, kLogits)) {
      FUZZ_CHECK(0 <= one.start && one.start <= one.end &&
                 one.end <= emissions.frames);
      FUZZ_CHECK(0 <= one.first_position &&
                 one.first_position <= one.end_position &&
                 size_t(one.end_position) <= script.bytes.size());
    }
    Check(ctc::Align(keys, script, emissions, kLogits, effort), keys, script,
          emissions.frames, is_plain);
  } catch (const InvalidArgument& error) {
    // Two frames a byte are enough for any path.
    FUZZ_CHECK(
        !is_spoken || emissions.frames < 2 * int64_t(script.bytes.size()),
        error.what());
    return false;
  }
  return true;
}

std::vector<std::string> Seeds() { return RandomSeeds(200, 240); }

}  // namespace tfal::fuzz
