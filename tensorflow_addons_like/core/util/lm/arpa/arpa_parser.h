#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_PARSER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_unigrams.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/core/util/lm/word_index.h"

namespace tfal::lm {

// Reads the UTF-8 text of an ARPA file, in chunks that may be cut anywhere.
// Errors are FormatErrors that give the name, the line and the cause. After an
// exception or Finish, further calls throw InvalidArgument.
class ArpaParser {
 public:
  // `name` stands for the file in messages.
  explicit ArpaParser(std::string name) : name_(std::move(name)) {}
  ArpaParser(const ArpaParser&) = delete;
  ArpaParser& operator=(const ArpaParser&) = delete;

  void Feed(std::string_view chunk);
  std::shared_ptr<const NgramModel> Finish(const Heartbeat& heartbeat = {});

 private:
  enum class Part { kTitle, kCounts, kNgrams, kAfterEnd };

  struct Token {
    WordIndex::Key key;
    uint32_t size;
    const char* text;
  };
  // From the n-gram at `position` on, each takes the next line.
  struct LineRun {
    uint64_t position;
    uint64_t line;
  };

  void BeginCall();
  void FeedPiece(std::string_view piece);
  void RefuseBinary() const;
  // Each takes whole lines from buffer_, and returns where it stopped.
  void ParseLines(const char* text, const char* end);
  const char* ParseNgram(const char* text);
  const char* ParseContext(const char* text, const char* line);
  const char* ParseWord(const char* text, const char* line, Token& token) const;
  const char* ParseNumber(const char* text, const char* role,
                          float& value) const;
  const char* ParseUnusualNumber(const char* text, const char* role,
                                 float& value) const;

  void ParseOtherLine(std::string_view line);
  void ParseCount(std::string_view line);
  void ParseHeading(std::string_view line);
  void EndSection();
  void EndUnigrams();
  void StartBatch();
  void FlushBatch();
  WordId Find(const Token& token) const {
    return words_.Find(token.key, {token.text, token.size});
  }
  uint64_t LineOf(uint64_t position) const;

  [[noreturn]] void Fail(std::string_view cause) const { FailAt(line_, cause); }
  [[noreturn]] void FailAt(uint64_t line, std::string_view cause) const;
  [[noreturn]] void FailOnFields(const char* line) const;
  [[noreturn]] void FailOnUnknownWord() const;

  const std::string name_;
  bool usable_ = true;
  // The unfinished line, then the piece being parsed.
  std::string buffer_;
  uint64_t line_ = 1;
  Part part_ = Part::kTitle;

  std::vector<uint64_t> counts_;  // As the header gives them.
  int length_ = 0;                // Of this section's n-grams.
  uint64_t seen_ = 0;             // In this section.

  ArpaUnigrams unigrams_;
  WordIndex words_;
  std::optional<NgramCompiler> compiler_;
  // The batch's words wait as tokens, which point into buffer_.
  NgramBatch batch_;
  std::vector<Token> context_tokens_;
  std::vector<Token> word_tokens_;
  uint32_t context_count_ = 0;
  std::string_view last_context_;  // With the blanks after it.
  uint64_t position_ = 0;  // Of the batch's first n-gram, in the compiler.
  std::vector<LineRun> line_runs_;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ARPA_ARPA_PARSER_H_
