#include "tensorflow_addons_like/core/util/lm/arpa_parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {
namespace {

// Small enough to stay in the cache between being copied and being parsed.
constexpr size_t kPieceBytes = 1 << 16;
constexpr size_t kPadding = std::max(kScanPadding, WordIndex::kPadding);
// Logs are clamped to this, which is as good as infinite.
constexpr double kMaxMagnitude = 1000;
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

// Reads the usual form, such as -1.2345, faster than the library. Returns its
// end, or null for any other form.
inline const char* ParseShortDecimal(const char* text, float& value) {
  constexpr double kPowersOfTen[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                     1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  const auto digit = [](char c) { return static_cast<uint8_t>(c - '0'); };
  const bool negative = *text == '-';
  text += negative;
  uint64_t digits = digit(*text++);
  if (digits > 9) return nullptr;
  size_t decimals = 0;
  if (*text == '.') {
    const char* const first = ++text;
    for (; digit(*text) <= 9; ++text) digits = 10 * digits + digit(*text);
    decimals = text - first;
  }
  if (decimals >= std::size(kPowersOfTen) || !IsSeparator(*text))
    return nullptr;
  const auto whole = static_cast<int64_t>(digits);
  value = (negative ? -whole : whole) / kPowersOfTen[decimals];
  return text;
}

std::optional<float> ParseAnyNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-')
    text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  if (value == -HUGE_VAL) return kLogOfZero;
  if (!std::isfinite(value)) return std::nullopt;
  return std::clamp(value, -kMaxMagnitude, kMaxMagnitude);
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
  refuse("mmap lm ",
         "this is a KenLM binary file, which cannot be read; load the ARPA "
         "file that it was built from");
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
  if (const char* end = ParseShortDecimal(text, value)) return end;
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

inline const char* ArpaParser::ParseNgram(const char* text) {
  const char* const line = text;
  float log_probability;
  float backoff = 0;
  text = SkipBlanks(ParseNumber(text, "a log probability", log_probability));
  if (log_probability > kMaxLogProbability) {
    Fail(Concat("the log probability ", log_probability,
                " is positive; ARPA files hold base-10 logs"));
  }
  const int length = length_;
  Token* token = &tokens_[batch_.size() * length];
  for (int i = 0; i < length; ++i, ++token) {
    const std::string_view word(text, FindSeparator(text) - text);
    if (word.empty()) FailOnFields(line);
    *token = {WordIndex::KeyOfPadded(word), static_cast<uint32_t>(word.size()),
              text};
    words_.Prefetch(token->key);
    text = SkipBlanks(text + word.size());
  }
  if (!IsLineEnd(*text)) {
    text = SkipBlanks(
        ParseNumber(text, "a back-off weight or the line's end", backoff));
    if (!IsLineEnd(*text)) FailOnFields(line);
  }
  ++seen_;
  if (length == 1) {
    const std::string_view word(tokens_[0].text, tokens_[0].size);
    if (!unigrams_.Add({word, line_}, log_probability, backoff)) {
      Fail(Concat(Quote(word), " is listed twice"));
    }
    return text;
  }
  if (batch_.size() == 0 &&
      (line_runs_.empty() ||
       line_runs_.back().line - line_runs_.back().position !=
           line_ - position_)) {
    line_runs_.push_back({position_, line_});
  }
  batch_.log_probabilities.push_back(log_probability);
  batch_.backoffs.push_back(backoff);
  if (batch_.size() == NgramBatch::kGoodSize) FlushBatch();
  return text;
}

void ArpaParser::FlushBatch() {
  if (batch_.size() == 0) return;
  batch_.words.resize(batch_.size() * length_);
  for (size_t i = 0; i < batch_.words.size(); ++i) {
    const std::string_view word(tokens_[i].text, tokens_[i].size);
    batch_.words[i] = words_.Find(tokens_[i].key, word);
    if (batch_.words[i] == kNoWord) {
      FailAt(LineOf(position_ + i / length_),
             Concat("the word ", Quote(word), " is not among the 1-grams"));
    }
  }
  compiler_->Add(length_, batch_);
  position_ += batch_.size();
  batch_.Clear();
}

void ArpaParser::ParseOtherLine(std::string_view line) {
  if (part_ == Part::kTitle) {
    Consume(line, "\xEF\xBB\xBF");  // A byte order mark.
    if (line.find('\0') != line.npos) {
      Fail(
          "this is binary data, and neither an ARPA file nor a compiled model");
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
      tokens_.resize(NgramBatch::kGoodSize * length_);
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
  position_ = unigrams.size();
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

void ArpaParser::FailOnFields(const char* line) const {
  Fail(Concat("expected a log probability, ", length_,
              length_ == 1 ? " word" : " words",
              " and perhaps a back-off weight, but found ",
              Quote(RestOfLine(line))));
}

}  // namespace tfal::lm
