
#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <sstream>
#include <tuple>

#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"
#include "tools/fuzz/frames.h"
#include "tools/fuzz/lattice_checks.h"
#include "tools/fuzz/target.h"
#include "tools/fuzz/top_k_checks.h"

namespace tfal::fuzz {
namespace {

using ctc::Hypothesis;

// One decoder, with one call's hotwords, on one input.
struct Job {
  std::shared_ptr<const ctc::Decoder> decoder;
  std::shared_ptr<const ctc::Hotwords> hotwords;
  const Frames& frames;

  const ctc::DecoderSpec& spec() const { return decoder->spec(); }
  const ctc::Labels& labels() const { return decoder->labels(); }
  bool is_rtl() const {
    return spec().direction == ctc::Direction::kRightToLeft;
  }
};

bool StartsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

bool IsUtf8(const std::string& text) { return RepairUtf8(text) == text; }

bool SameToken(const ctc::Token& a, const ctc::Token& b) {
  return a.label == b.label && a.start == b.start && a.end == b.end &&
         a.log_confidence == b.log_confidence;
}

bool SameWord(const ctc::Word& a, const ctc::Word& b) {
  return a.text == b.text && a.start == b.start && a.end == b.end &&
         a.confidence == b.confidence;
}

void CheckSame(const Hypothesis& a, const Hypothesis& b, const char* what) {
  FUZZ_CHECK(a.text == b.text, what, ": '", a.text, "', '", b.text, "'");
  FUZZ_CHECK(
      std::tie(a.score, a.acoustic_score, a.lm_score, a.hotword_score) ==
          std::tie(b.score, b.acoustic_score, b.lm_score, b.hotword_score),
      what, ": ", a.score, ", ", b.score);
  FUZZ_CHECK(std::equal(a.tokens.begin(), a.tokens.end(), b.tokens.begin(),
                        b.tokens.end(), SameToken),
             what);
}

// The tokens are an alignment, and one of those that the score sums over.
void CheckTokens(const Job& job, const Hypothesis& result) {
  const int blank = job.labels().blank();
  std::vector<int> path(job.frames.size(), blank);
  int end = 0, label = blank;
  for (const ctc::Token& token : result.tokens) {
    FUZZ_CHECK(token.label >= 0 && token.label < job.labels().size() &&
               token.label != blank);
    FUZZ_CHECK(token.start >= end + (token.label == label) &&
               token.start < token.end && token.end <= job.frames.size());
    FUZZ_CHECK(token.confidence() >= 0 && token.confidence() <= 1,
               token.log_confidence);
    std::fill(path.begin() + token.start, path.begin() + token.end,
              token.label);
    end = token.end;
    label = token.label;
  }
  double alone = 0;
  for (int frame = 0; frame < job.frames.size(); ++frame) {
    alone += job.frames.LogPosterior(frame, path[frame]);
  }
  if (job.spec().lexicon) {
    double lowest = 1;
    for (const ctc::Lexicon::Entry& entry : job.spec().lexicon->entries()) {
      lowest = std::min(lowest, entry.probability);
    }
    for (const ctc::Token& token : result.tokens) {
      alone += token.way > 0 ? std::log(lowest) : 0;
    }
  }
  FUZZ_CHECK(result.acoustic_score >= alone - 1e-3 * (1 - alone),
             result.acoustic_score, " under ", alone);
  FUZZ_CHECK(result.acoustic_score <= 1e-5 * job.frames.size(),
             result.acoustic_score);
}

// From the right they are an alignment in some order, so no two share a frame.
void CheckTokensInAnyOrder(const Job& job, const Hypothesis& result) {
  std::set<int> taken;
  for (const ctc::Token& token : result.tokens) {
    FUZZ_CHECK(token.start >= 0 && token.start < token.end &&
               token.end <= job.frames.size());
    for (int frame = token.start; frame < token.end; ++frame) {
      FUZZ_CHECK(taken.insert(frame).second, frame);
    }
  }
}

// What the labels wrote, with no joiner or written form.
std::string SpelledBy(const Job& job, const Hypothesis& result) {
  std::string text;
  for (const ctc::Token& token : result.tokens) {
    text += job.labels().spelling(token.label);
  }
  return text;
}

std::vector<std::string> SplitAtSpaces(const Job& job,
                                       const Hypothesis& result) {
  const std::string text = SpelledBy(job, result);
  std::vector<std::string> parts;
  for (size_t begin = 0, end; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(' ', begin), text.size());
    if (end > begin) parts.push_back(text.substr(begin, end - begin));
  }
  return parts;
}

// Whether only its spaces can end a word.
bool IsPlain(std::string_view text) {
  return text.find_first_not_of("abcABC ") == text.npos;
}

void CheckWords(const Job& job, const Hypothesis& result,
                const std::vector<ctc::Word>& words) {
  const ctc::Labels& labels = *job.decoder->text_labels();
  if (job.spec().vocabulary && labels.has_boundary()) {
    const ctc::Keys keys(labels, /*fold_case=*/true);
    std::set<std::string> allowed;
    for (const std::string& word : *job.spec().vocabulary) {
      const std::string key = keys.OfWord(ctc::CollapseSpaces(word)).key;
      allowed.insert(key);
      if (!key.empty()) continue;
      // Labels without a hyphen write "a-b" as "ab" or "a b".
      for (const std::string& spoken : ctc::SpellPhrase(keys, word)) {
        std::istringstream parts(spoken);
        for (std::string part; parts >> part;) allowed.insert(part);
      }
    }
    for (const std::string& word : SplitAtSpaces(job, result)) {
      FUZZ_CHECK(!IsPlain(word) || allowed.count(keys.OfWritten(word)), word);
    }
  }
  std::string text;
  int start = 0;
  for (const ctc::Word& word : words) {
    FUZZ_CHECK(!word.text.empty() && IsUtf8(word.text));
    FUZZ_CHECK(word.start >= start && word.start < word.end &&
               word.end <= job.frames.size());
    FUZZ_CHECK(word.confidence >= 0 && word.confidence <= 1);
    if (!job.is_rtl()) start = word.start;
    // Only a break or a joiner stands between words.
    const size_t at = result.text.find(word.text, text.size());
    FUZZ_CHECK(at != text.npos, "'", word.text, "' in '", result.text, "'");
    if (at > text.size()) {
      const bool is_break = labels.has_boundary() && result.text[at - 1] == ' ';
      text += is_break ? " " : labels.joiner();
    }
    text += word.text;
  }
  FUZZ_CHECK(text == result.text, "'", text, "', '", result.text, "'");
}

// The words of a text that a word list cuts up. Its tokens tell where.
int CountListedWords(const Job& job, const Hypothesis& result) {
  const ctc::DecoderSpec& spec = job.spec();
  const ctc::WordTables words(job.labels(), spec.model.get(), spec.lm_unit,
                              spec.vocabulary, spec.vocabulary_allows);
  int units = 0;
  bool in_word = false;
  ctc::WordList::Node node = ctc::WordList::kWordStart;
  for (const ctc::Token& token : result.tokens) {
    const ctc::Move move = ctc::MoveOf(token.label, token.way);
    for (const ctc::Stroke& stroke : words.segmentations().Of(move).strokes) {
      // The rest of a character begins no word, unless a model's begins so.
      const bool is_stray =
          stroke.kind == stroke.kRest && !in_word &&
          (!spec.model ||
           words.list().Follow(ctc::WordList::kWordStart, stroke.key) ==
               ctc::WordList::kUnlisted);
      if (stroke.kind == stroke.kJoin || is_stray) continue;
      // A mark counts if the model lists it, but not as the end of the word.
      node = words.list().Follow(node, stroke.key);
      const bool is_part = !spec.vocabulary && in_word &&
                           words.list()[node].word != ctc::WordList::kNoWord;
      units += stroke.ends_word() ? stroke.token && !is_part
                                  : !in_word || stroke.kind == stroke.kUnspaced;
      if (stroke.ends_word()) node = ctc::WordList::kWordStart;
      in_word = !stroke.ends_word();
    }
  }
  return units;
}

// What word_bonus is paid for.
int CountUnits(const Job& job, const Hypothesis& result) {
  const ctc::Labels& labels = job.labels();
  const ctc::DecoderSpec& spec = job.spec();
  if (spec.lexicon) {
    return ctc::WordReader(*job.decoder->lexicon())
        .ReadAll(result.tokens)
        .size();
  }
  const bool finds_words =
      spec.lm_unit == ctc::LmUnit::kWord && (spec.model || spec.vocabulary);
  const std::vector<std::string> spelled = SplitAtSpaces(job, result);
  const auto are_plain = [](const std::vector<std::string>& words) {
    return std::all_of(words.begin(), words.end(), IsPlain);
  };
  // A vocabulary's "a-b" is one word, even where it is written "a b".
  const bool is_plain =
      are_plain(spelled) && (!spec.vocabulary || are_plain(*spec.vocabulary));
  if (finds_words && !(is_plain && labels.has_boundary())) {
    return CountListedWords(job, result);
  }
  if (spec.lm_unit == ctc::LmUnit::kWord && labels.has_boundary()) {
    return spelled.size();
  }
  int units = 0;
  bool space_due = false;
  for (const ctc::Token& token : result.tokens) {
    const std::string& spelling = labels.spelling(token.label);
    if (labels.separator() != labels.kNoSeparator && spelling == " ") {
      space_due = units > 0;
    } else if (!spelling.empty()) {
      units += 1 + std::exchange(space_due, false);
    }
  }
  return units;
}

bool Matches(const ctc::Regex& pattern, std::string_view text) {
  SparseAutomaton::State state = 0;
  for (const char32_t code : DecodeUtf8(text)) {
    state = pattern.automaton().Next(state, pattern.ClassOf(code));
    if (state == SparseAutomaton::kDead) return false;
  }
  return pattern.automaton().Matches(state);
}

// Whether it says that no allowed text fits the frames.
bool IsNothing(const Job& job, const Hypothesis& result) {
  return (job.spec().pattern || job.spec().lexicon) &&
         result.score == ctc::kImpossible && result.text.empty() &&
         result.tokens.empty();
}

void CheckHypothesis(const Job& job, const Hypothesis& result) {
  if (IsNothing(job, result)) return;
  // A written form is put in after the search, so the pattern does not see it.
  const bool is_checked =
      job.spec().pattern && !result.words && job.labels().joiner().empty();
  FUZZ_CHECK(!is_checked || Matches(*job.spec().pattern, result.text),
             result.text);
  (job.is_rtl() ? CheckTokensInAnyOrder : CheckTokens)(job, result);
  const auto words = ctc::WordsOf(job.labels(), result);
  CheckWords(job, result, words);

  const ctc::Weights& weights = job.spec().weights;
  double sum = 0, magnitude = 1;
  for (const double part :
       {result.acoustic_score, weights.lm_weight * result.lm_score,
        weights.word_bonus * CountUnits(job, result), result.hotword_score}) {
    FUZZ_CHECK(std::isfinite(part), part);
    sum += part;
    magnitude += std::abs(part);
  }
  FUZZ_CHECK(std::abs(result.score - sum) <= 1e-6 * magnitude, result.score,
             " for ", sum, " in '", result.text, "'");
  FUZZ_CHECK(job.spec().model || result.lm_score == 0);
  FUZZ_CHECK(job.hotwords || !job.spec().hotwords.empty() ||
             result.hotword_score == 0);
}

void CheckNbest(const Job& job, int count) {
  const std::vector<Hypothesis> results =
      job.decoder->DecodeNbest(job.frames.View(), count, job.hotwords.get());
  FUZZ_CHECK(!results.empty() && static_cast<int>(results.size()) <= count);
  std::set<std::string> texts;
  double previous = results[0].score;
  for (const Hypothesis& result : results) {
    CheckHypothesis(job, result);
    FUZZ_CHECK(texts.insert(result.text).second, "'", result.text, "'");
    FUZZ_CHECK(result.score <= std::exchange(previous, result.score));
  }
}

// `whole` is empty if the input is refused. The chunks that are not refused
// must go through all the same.
void CheckStream(const Job& job, const std::optional<Hypothesis>& whole,
                 int chunk_seed) {
  ctc::Stream stream(job.decoder, job.hotwords);
  std::minstd_rand random(1 + chunk_seed);
  const int longest = std::max(1 + chunk_seed % 7, job.frames.size() / 8);
  std::vector<std::pair<ctc::Partial, std::string>> partials;
  std::vector<ctc::Word> new_words;
  std::string stable;
  bool refused = false;
  for (int begin = 0, end; begin < job.frames.size(); begin = end) {
    end = std::min<int>(job.frames.size(), begin + random() % (longest + 1));
    try {
      partials.emplace_back(stream.Feed(job.frames.View(begin, end)), "");
    } catch (const InvalidArgument& error) {
      FUZZ_CHECK(!whole && begin < end, error.what());
      refused = true;
      continue;
    }
    auto& [partial, text] = partials.back();
    text = partial.Text();
    FUZZ_CHECK(StartsWith(partial.Stable(), stable));
    stable = partial.Stable();
    FUZZ_CHECK(IsUtf8(text) && IsUtf8(stable) && StartsWith(text, stable));
    new_words.insert(new_words.end(), partial.new_words().begin(),
                     partial.new_words().end());
  }
  const Hypothesis result = stream.Finish();
  FUZZ_CHECK(refused == !whole);
  if (whole) CheckSame(result, *whole, "in chunks");
  if (IsNothing(job, result)) return;
  FUZZ_CHECK(StartsWith(result.text, stable), "'", stable, "'");
  const auto words = ctc::WordsOf(job.labels(), result);
  FUZZ_CHECK(
      new_words.size() <= words.size() &&
      std::equal(new_words.begin(), new_words.end(), words.begin(), SameWord));
  for (const auto& [partial, text] : partials) {
    FUZZ_CHECK(partial.Text() == text);
  }
}

// Flushes at the same frames give one result, however the rest is cut.
void CheckFlushes(const Job& job, int seed) {
  const auto run = [&job, seed](int longest_chunk) {
    ctc::Stream stream(job.decoder, job.hotwords,
                       seed % 3 ? std::optional(1 + seed % 4) : std::nullopt);
    std::minstd_rand random(1 + seed);
    std::string stable;
    std::vector<ctc::Word> new_words;
    const auto note = [&](const ctc::Partial& partial) {
      FUZZ_CHECK(StartsWith(partial.Stable(), stable));
      stable = partial.Stable();
      FUZZ_CHECK(IsUtf8(stable) && StartsWith(partial.Text(), stable));
      new_words.insert(new_words.end(), partial.new_words().begin(),
                       partial.new_words().end());
    };
    for (int begin = 0; begin < job.frames.size();) {
      const int flush = std::min<int>(job.frames.size(), begin + random() % 20);
      for (int end; begin < flush; begin = end) {
        end = std::min(flush, begin + longest_chunk);
        note(stream.Feed(job.frames.View(begin, end)));
      }
      const ctc::Partial flushed = stream.Flush();
      note(flushed);
      // Under those, it may be that no hypothesis can end here.
      FUZZ_CHECK(
          job.spec().pattern || job.spec().lexicon || flushed.Text() == stable,
          "'", flushed.Text(), "', '", stable, "'");
    }
    const Hypothesis result = stream.Finish();
    if (IsNothing(job, result)) return result;
    FUZZ_CHECK(std::isfinite(result.score) && IsUtf8(result.text));
    FUZZ_CHECK(StartsWith(result.text, stable), "'", result.text, "', '",
               stable, "'");
    FUZZ_CHECK(!job.spec().pattern || !job.labels().joiner().empty() ||
                   Matches(*job.spec().pattern, result.text),
               result.text);
    const auto words = ctc::WordsOf(job.labels(), result);
    FUZZ_CHECK(new_words.size() <= words.size());
    for (size_t i = 0; i < new_words.size(); ++i) {
      FUZZ_CHECK(SameWord(new_words[i], words[i]), "'", new_words[i].text,
                 "', '", words[i].text, "'");
    }
    return result;
  };
  CheckSame(run(1), run(20), "flushed");
}

void CheckSavedCopy(const Job& job, const Hypothesis& whole,
                    const std::vector<ctc::Hotword>& call_hotwords) {
  const std::string file = job.decoder->ToFile().ToString();
  const auto copy = ctc::Decoder::Read({Bytes::Copy(file), "saved"});
  FUZZ_CHECK(copy->ToFile().ToString() == file);
  CheckSame(copy->Decode(job.frames.View(),
                         copy->CompileHotwords(call_hotwords).get()),
            whole, "saved");
}

// Whether "auto" may take these logits for probabilities.
bool LookLikeProbabilities(const Job& job) {
  if (job.frames.probabilities() || job.frames.size() == 0 ||
      job.spec().search.input_type != ctc::InputType::kAuto) {
    return false;
  }
  ctc::FrameScanner scanner(job.labels().size(), 0, ctc::InputType::kAuto);
  try {
    // Frames of zeros leave it open.
    for (int i = 0;
         i < job.frames.size() && scanner.guess().type == ctc::InputType::kAuto;
         ++i) {
      scanner.Scan(job.frames.View(i, i + 1), 0);
    }
  } catch (const InvalidArgument&) {
    return job.frames.sound();
  }
  return scanner.guess().type == ctc::InputType::kProbabilities;
}

}  // namespace

bool CheckDecoding(const std::shared_ptr<const ctc::Decoder>& decoder,
                   const std::vector<ctc::Hotword>& call_hotwords,
                   Choices& choices) {
  const ctc::SearchOptions& search = decoder->spec().search;
  const ctc::Labels& labels = decoder->labels();
  const int chunk_seed = choices.Below(256);
  const int nbest = choices.Pick({1, 2, 5, 20});
  const bool save = choices.OneIn(8);
  const bool probabilities =
      search.input_type == ctc::InputType::kAuto
          ? choices.OneIn(4)
          : search.input_type == ctc::InputType::kProbabilities;
  const int most =
      std::min(AffordableFrames(search.beam_width, labels.size()),
               choices.OneIn(16) ? choices.Pick({600, 600, 2600}) : 30);
  const Frames frames(choices, labels.size(), labels.blank(), most,
                      probabilities);
  const Job job = {decoder, decoder->CompileHotwords(call_hotwords), frames};
  if (LookLikeProbabilities(job)) return false;

  std::optional<Hypothesis> whole;
  try {
    whole = decoder->Decode(frames.View(), job.hotwords.get());
  } catch (const InvalidArgument& error) {
    FUZZ_CHECK(!frames.sound(), error.what());
  }
  if (!job.is_rtl()) CheckStream(job, whole, chunk_seed);
  if (!whole) return false;
  FUZZ_CHECK(frames.sound());
  CheckHypothesis(job, *whole);
  CheckNbest(job, nbest);
  if (save) CheckSavedCopy(job, *whole, call_hotwords);
  if (job.is_rtl()) return true;  // The rest takes the frames as they come.
  if (chunk_seed % 3 == 0) CheckTopK(decoder, frames, chunk_seed);
  if (chunk_seed % 2) CheckFlushes(job, chunk_seed / 2);
  // A lattice may have as many spellings of each word as the beam is wide.
  if (chunk_seed % 2 == 0 && search.beam_width * frames.size() <= 4000) {
    CheckSame(CheckLattice(*decoder, frames.View(), job.hotwords.get()), *whole,
              "with a lattice");
    CheckFinding(*decoder, frames.View(), call_hotwords, chunk_seed % 3 / 2.0);
  }
  if (save) {
    CheckSame(decoder->Decode(frames.View(), job.hotwords.get()), *whole,
              "with reused memory");
  }
  return true;
}

}  // namespace tfal::fuzz
