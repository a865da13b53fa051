#include "tensorflow_addons_like/core/util/lm/arpa/arpa_parser.h"

#include <algorithm>
#include <charconv>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_number.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {
namespace {

// Small enough to stay in the cache between being copied and being parsed.
constexpr size_t kPieceBytes = 1 << 16;
constexpr size_t kPadding = std::max(kScanPadding, WordIndex::kPadding);

// Rounding makes some tools write a log probability just over 0.
constexpr float kMaxLogProbability = 1e-3f;

const char* SkipBlanks(const char* text) {
  while (IsBlank(*text)) ++text;
  return text;
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view RestOfLine(const char* text) {
  size_t size = 0;
  while (!IsLineEnd(text[size])) ++size;
  return {text, size};
}

// Drops `prefix` and the blanks after it, if `text` starts with it.
bool Consume(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text = Trim(text.substr(prefix.size()));
  return true;
}

bool ConsumeInteger(std::string_view& text, uint64_t& value) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value);
  text = Trim(text.substr(end - text.data()));
  return error == std::errc();
}

}  // namespace

void ArpaParser::BeginCall() {
  if (!std::exchange(usable_, false)) {
    throw InvalidArgument("the ARPA parser has already finished or failed");
  }
}

void ArpaParser::Feed(std::string_view chunk) {
  BeginCall();
  for (size_t start = 0; start < chunk.size(); start += kPieceBytes) {
    FeedPiece(chunk.substr(start, kPieceBytes));
  }
  usable_ = true;
}

void ArpaParser::FeedPiece(std::string_view piece) {
  // A final \r is held back, since a \n may follow it.
  const size_t unsearched = buffer_.empty() ? 0 : buffer_.size() - 1;
  buffer_ += piece;
  const auto first_end =
      std::find_if(buffer_.begin() + unsearched, buffer_.end(), IsLineEnd);
  if (first_end - buffer_.begin() > kMaxLineBytes) {
    if (part_ == Part::kTitle) RefuseBinary();
    Fail(Concat("the line is longer than the limit of ", kMaxLineBytes >> 20,
                " MiB"));
  }
  size_t end = buffer_.size() - (buffer_.back() == '\r');
  while (end > unsearched && !IsLineEnd(buffer_[end - 1])) --end;
  if (end <= unsearched) return;

  if (part_ == Part::kTitle) RefuseBinary();
  const size_t size = buffer_.size();
  buffer_.append(kPadding, '\0');
  ParseLines(buffer_.data(), buffer_.data() + end);
  buffer_.resize(size);
  buffer_.erase(0, end);
}

// Names the formats that are mistaken for ARPA.
void ArpaParser::RefuseBinary() const {
  if (line_ > 1) return;
  const auto refuse = [this](std::string_view magic, std::string_view cause) {
    if (buffer_.compare(0, magic.size(), magic) != 0) return;
    throw FormatError(Concat(name_, ": ", cause));
  };
  for (const std::string_view magic : {"blmt", "Qblmt"}) {
    refuse(magic,
           "this is an IRSTLM binary file; convert it to ARPA with "
           "'compile-lm --text=yes'");
  }
  refuse("Trie Language Model",
         "this is a Sphinx binary file; convert it to ARPA with "
         "sphinx_lm_convert");
  refuse("PK\x03\x04", "this is a zip archive; extract the ARPA file from it");
  refuse("\x28\xB5\x2F\xFD",
         "this is a Zstandard file; decompress it with unzstd");
  refuse("version https://git-lfs",
         "this is a Git LFS pointer; fetch the model with 'git lfs pull'");
  refuse(kContainerMagic.substr(0, 5),
         "this is a compiled file whose start is damaged");
}

void ArpaParser::ParseLines(const char* text, const char* end) {
  for (; text < end; ++line_) {
    text = SkipBlanks(text);
    if (part_ == Part::kNgrams && *text != '\\' && !IsLineEnd(*text)) {
      text = ParseNgram(text);
    } else {
      FlushBatch();
      const std::string_view line = RestOfLine(text);
      ParseOtherLine(Trim(line));
      text += line.size();
    }
    text += 1 + (text[0] == '\r' && text[1] == '\n');
  }
  FlushBatch();
}

inline const char* ArpaParser::ParseNumber(const char* text, const char* role,
                                           float& value) const {
  const char* end = ParseShortDecimal(text, value);
  return end != nullptr ? end : ParseUnusualNumber(text, role, value);
}

const char* ArpaParser::ParseUnusualNumber(const char* text, const char* role,
                                           float& value) const {
  const std::string_view field(text, FindSeparator(text) - text);
  const std::optional<float> number = ParseAnyNumber(field);
  if (!number) {
    const bool has_comma = field.find(',') != field.npos;
    Fail(Concat("expected ", role, ", but found ", Quote(field),
                has_comma ? "; write a decimal point, not a comma" : ""));
  }
  value = *number;
  return text + field.size();
}

inline const char* ArpaParser::ParseWord(const char* text, const char* line,
                                         Token& token) const {
  const std::string_view word(text, FindSeparator(text) - text);
  if (word.empty()) FailOnFields(line);
  const WordIndex::Key key = WordIndex::KeyOfPadded(word);
  words_.Prefetch(key);
  token = {key, static_cast<uint32_t>(word.size()), text};
  return SkipBlanks(text + word.size());
}

inline const char* ArpaParser::ParseContext(const char* text,
                                            const char* line) {
  // In a sorted file, most lines repeat the context of the line before.
  if (StartsWithShort(text, last_context_))
    return SkipBlanks(text + last_context_.size());
  const char* const start = text;
  Token* tokens = &context_tokens_[context_count_++ * (length_ - 1)];
  for (int i = 1; i < length_; ++i) text = ParseWord(text, line, *tokens++);
  last_context_ = std::string_view(start, text - start);
  return text;
}

inline const char* ArpaParser::ParseNgram(const char* text) {
  const char* const line = text;
  float log_probability;
  float backoff = 0;
  text = SkipBlanks(ParseNumber(text, "a log probability", log_probability));
  if (log_probability > kMaxLogProbability) {
    Fail(Concat("the log probability ", log_probability,
                " is positive; ARPA files hold base-10 logs"));
  }
  if (length_ > 1) text = ParseContext(text, line);
  Token& last_word = word_tokens_[batch_.ngrams.size()];
  text = ParseWord(text, line, last_word);
  if (!IsLineEnd(*text)) {
    text = SkipBlanks(
        ParseNumber(text, "a back-off weight or the line's end", backoff));
    if (!IsLineEnd(*text)) FailOnFields(line);
  }
  ++seen_;
  if (length_ == 1) {
    const std::string_view word(last_word.text, last_word.size);
    if (!unigrams_.Add({word, line_}, log_probability, backoff)) {
      Fail(Concat(Quote(word), " is listed twice"));
    }
    return text;
  }
  batch_.ngrams.emplace_back() = {context_count_ - 1, kNoWord, log_probability,
                                  backoff};
  if (batch_.ngrams.size() == 1) StartBatch();
  if (batch_.ngrams.size() == NgramBatch::kGoodSize) FlushBatch();
  return text;
}

// A batch's n-grams are on consecutive lines.
void ArpaParser::StartBatch() {
  if (line_runs_.empty() || LineOf(position_) != line_)
    line_runs_.push_back({position_, line_});
}

void ArpaParser::FlushBatch() {
  if (batch_.ngrams.empty()) return;
  const auto find = [this](const Token& token) {
    const WordId word = Find(token);
    if (word == kNoWord) FailOnUnknownWord();
    return word;
  };
  batch_.contexts.resize(context_count_ * (length_ - 1));
  const Token* token = context_tokens_.data();
  for (WordId& word : batch_.contexts) word = find(*token++);
  token = word_tokens_.data();
  for (NgramBatch::Ngram& ngram : batch_.ngrams) ngram.word = find(*token++);
  compiler_->Add(length_, batch_);
  position_ += batch_.ngrams.size();
  batch_.Clear();
  context_count_ = 0;
  last_context_ = {};
}

void ArpaParser::ParseOtherLine(std::string_view line) {
  if (part_ == Part::kTitle) {
    Consume(line, "\xEF\xBB\xBF");  // A byte order mark.
    if (line.find('\0') != line.npos) {
      Fail(
          "this is binary data, and neither an ARPA file nor a compiled model");
    }
    // It parses as ARPA does, but its numbers mean something else.
    if (line == "iARPA") {
      Fail(
          "this is IRSTLM's intermediate format; convert it to ARPA with "
          "'compile-lm --text=yes'");
    }
    if (line == "\\data\\") part_ = Part::kCounts;
  } else if (line.empty()) {
    return;
  } else if (part_ == Part::kAfterEnd) {
    if (line == "\\data\\") Fail("a second model starts here; split the file");
  } else if (line[0] == '\\') {
    ParseHeading(line);
  } else {
    ParseCount(line);
  }
}

void ArpaParser::ParseCount(std::string_view line) {
  std::string_view rest = line;
  uint64_t length = 0;
  uint64_t count = 0;
  if (!Consume(rest, "ngram") || !ConsumeInteger(rest, length) ||
      !Consume(rest, "=") || !ConsumeInteger(rest, count) || !rest.empty() ||
      length != counts_.size() + 1) {
    Fail(Concat("expected 'ngram ", counts_.size() + 1, "=COUNT'",
                counts_.empty() ? "" : " or '\\1-grams:'", ", but found ",
                Quote(line)));
  }
  if (length > kMaxOrder) {
    Fail(Concat("the model's order is past the limit of ", kMaxOrder));
  }
  counts_.push_back(count);
}

void ArpaParser::ParseHeading(std::string_view line) {
  if (counts_.empty()) Fail("the \\data\\ section gives no counts");
  // Some tools leave out the heading of an empty section.
  while (true) {
    EndSection();
    const bool is_last = length_ == static_cast<int>(counts_.size());
    const std::string expected =
        is_last ? "\\end\\" : Concat("\\", ++length_, "-grams:");
    seen_ = 0;
    if (line == expected) {
      part_ = is_last ? Part::kAfterEnd : Part::kNgrams;
      word_tokens_.resize(NgramBatch::kGoodSize);
      context_tokens_.resize(NgramBatch::kGoodSize * (length_ - 1));
      return;
    }
    if (is_last || counts_[length_ - 1] > 0) {
      Fail(Concat("expected '", expected, "', but found ", Quote(line)));
    }
  }
}

void ArpaParser::EndSection() {
  if (length_ == 0) return;
  if (seen_ != counts_[length_ - 1]) {
    Fail(Concat("the ", length_, "-grams end here after ", seen_,
                " entries, but the header says 'ngram ", length_, "=",
                counts_[length_ - 1], "'"));
  }
  if (length_ == 1) EndUnigrams();
}

void ArpaParser::EndUnigrams() {
  if (seen_ == 0) Fail("the model has no 1-grams");
  if (const auto word = unigrams_.MisencodedWord()) {
    FailAt(word->line, Concat("the word ", Quote(word->spelling),
                              " is not UTF-8; convert the file, for example "
                              "with 'iconv -f ITS_ENCODING -t UTF-8'"));
  }
  const NgramBatch unigrams = unigrams_.Finish(words_);
  unigrams_ = ArpaUnigrams();
  compiler_.emplace(words_, counts_.size());
  compiler_->Add(1, unigrams);
  position_ = unigrams.ngrams.size();
}

std::shared_ptr<const NgramModel> ArpaParser::Finish(
    const Heartbeat& heartbeat) {
  BeginCall();
  if (line_ == 1 && buffer_.empty()) {
    throw FormatError(Concat(name_, ": the file is empty"));
  }
  // Any other unfinished line would be blamed for what is a cut.
  if (part_ == Part::kTitle || buffer_.find("\\end\\") != buffer_.npos) {
    FeedPiece("\n");
  }
  if (part_ == Part::kTitle) {
    throw FormatError(Concat(name_,
                             ": not a language model: it has no \\data\\ line, "
                             "as an ARPA file has; to make a model of plain "
                             "text, build one"));
  }
  if (part_ != Part::kAfterEnd)
    Fail("the file is cut short: it has no \\end\\ line");
  try {
    return compiler_->Finish(heartbeat);
  } catch (const RepeatedNgram& repeat) {
    FailAt(LineOf(repeat.position()), repeat.what());
  }
}

uint64_t ArpaParser::LineOf(uint64_t position) const {
  const auto run = std::find_if(
      line_runs_.rbegin(), line_runs_.rend(),
      [position](const LineRun& run) { return run.position <= position; });
  return run->line + (position - run->position);
}

void ArpaParser::FailAt(uint64_t line, std::string_view cause) const {
  throw FormatError(Concat(name_, ", line ", line, ": ", cause));
}

// Blames the batch's first unknown word; there must be one.
void ArpaParser::FailOnUnknownWord() const {
  for (size_t row = 0;; ++row) {
    const size_t context = batch_.ngrams[row].context * (length_ - 1);
    for (int i = 0; i < length_; ++i) {
      const Token& token =
          i + 1 < length_ ? context_tokens_[context + i] : word_tokens_[row];
      if (Find(token) != kNoWord) continue;
      FailAt(LineOf(position_ + row),
             Concat("the word ", Quote({token.text, token.size}),
                    " is not among the 1-grams"));
    }
  }
}

void ArpaParser::FailOnFields(const char* line) const {
  Fail(Concat("expected a log probability, ", length_,
              length_ == 1 ? " word" : " words",
              " and perhaps a back-off weight, but found ",
              Quote(RestOfLine(line))));
}

}  // namespace tfal::lm
