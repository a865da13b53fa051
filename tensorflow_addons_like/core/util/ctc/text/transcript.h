// Results, and the way from labels to text and words. Times are frames, and an
// end is exclusive.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_TRANSCRIPT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_TRANSCRIPT_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

struct Token {
  int32_t label;
  int32_t start;
  int32_t end;
  float log_confidence;  // The label's highest log posterior over its frames.
  int32_t way = 0;  // Under a lexicon, it tells the word that the label ends.

  float confidence() const { return std::exp(log_confidence); }
};

struct Word {
  std::string text;
  int32_t start;
  int32_t end;
  float confidence;
};

// A frame whose best class an alignment does not take. See discards.h.
struct Discard {
  int32_t frame;
  float log_probability;  // At most that of the class that it takes.
};

// Scores are natural logs.
struct Hypothesis {
  std::string text;
  std::vector<Token> tokens;
  double score = 0;
  double acoustic_score = 0;
  double lm_score = 0;
  double hotword_score = 0;
  double unknown_score = 0;  // The share of lm_score for unknown units.
  // About the input or the model, for the host to show. Nearly always empty.
  const char* warning = "";
  // Only if they are not what the tokens spell. See WordsOf.
  std::optional<std::vector<Word>> words;
  // Only under a constraint, whose words have already paid for those beside
  // them. Otherwise an empty text has one, which stands for all its frames.
  std::vector<Discard> discards;
};

// Adds a stretch of an alignment, which may continue the last token.
inline void AppendToken(const Token& token, std::vector<Token>& tokens) {
  if (tokens.empty() || tokens.back().label != token.label ||
      tokens.back().end != token.start) {
    return tokens.push_back(token);
  }
  Token& last = tokens.back();
  last.end = token.end;
  last.log_confidence = std::max(last.log_confidence, token.log_confidence);
}

// Text is built as a draft, which only ever grows: it may end in a space, or in
// the middle of a character.
void ExtendDraft(const Labels& labels, const std::vector<Token>& tokens,
                 std::string& draft);
std::string FinishDraft(const Labels& labels, std::string draft);

// Turns tokens into words, one token at a time. A word ends at a break or,
// without a boundary, with its label. Each character of a script without spaces
// is a word, with its marks.
class WordSplitter {
 public:
  // `labels` must outlive the splitter, which goes on from `draft`.
  explicit WordSplitter(const Labels& labels, std::string draft = "")
      : labels_(labels), draft_(std::move(draft)) {}

  // Both append the words that they complete.
  void Add(const Token& token, std::vector<Word>& words);
  void EndWord(std::vector<Word>& words);

  // Ends the word where the speaker paused. It writes a space only if
  // `may_space`, and none in a script without spaces.
  void EndAtPause(bool may_space, std::vector<Word>& words);

  // The steps of Add, for writing something else than a label spells.
  void BeginLabel(int32_t label);
  void Write(std::string_view bytes, const Token& token,
             std::vector<Word>& words);
  void EndLabel(std::vector<Word>& words);

  const std::string& draft() const { return draft_; }
  // How many of the draft's bytes belong to completed words.
  size_t completed_size() const { return completed_size_; }

 private:
  void TakeCharacters(bool all, std::vector<Word>& words);
  bool AwaitsMarks() const;
  void CloseWord(std::vector<Word>& words);

  const Labels& labels_;
  std::string draft_;
  size_t completed_size_ = 0;
  // The token of each of the draft's last bytes, until they form a character.
  std::vector<Token> pending_;
  // The open word: its bytes in the draft, and its tokens.
  size_t word_begin_ = 0;
  size_t word_end_ = 0;
  int32_t start_ = 0;
  int32_t end_ = 0;
  float log_confidence_ = 0;
};

// A word's confidence is the product of its tokens'.
std::vector<Word> SplitWords(const Labels& labels,
                             const std::vector<Token>& tokens);
std::vector<Word> WordsOf(const Labels& labels, const Hypothesis& hypothesis);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_TEXT_TRANSCRIPT_H_
