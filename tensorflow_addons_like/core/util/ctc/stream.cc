#include "tensorflow_addons_like/core/util/ctc/stream.h"

#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {

std::string Partial::Draft(size_t size) const {
  const std::lock_guard<std::mutex> lock(shared_->mutex);
  return shared_->splitter.draft().substr(0, size);
}

std::string Partial::Text() const {
  std::string draft = Draft(shared_size_);
  if (respeller_) {
    Respeller respeller = *respeller_;
    WordSplitter splitter(*shared_->labels, std::move(draft));
    std::vector<Word> words;
    for (const Token& token : tail_) respeller.Add(token, splitter, words);
    respeller.Flush(splitter, words);
    return FinishDraft(*shared_->labels, splitter.draft());
  }
  ExtendDraft(*shared_->labels, tail_, draft);
  return FinishDraft(*shared_->labels, std::move(draft));
}

std::string Partial::Stable() const {
  return FinishDraft(*shared_->labels, Draft(stable_size_));
}

// One call's sole use of a stream that is not broken.
class Stream::Turn {
 public:
  explicit Turn(Stream& stream) : stream_(stream) {
    if (stream.busy_.exchange(true)) {
      throw InvalidArgument("the stream is in use by another call");
    }
    if (stream.state_ == State::kBroken) {
      stream.busy_ = false;
      throw InvalidArgument(
          "the stream is closed, as a call on it was interrupted; start a new "
          "one");
    }
  }
  Turn(const Turn&) = delete;
  ~Turn() { stream_.busy_ = false; }

 private:
  Stream& stream_;
};

Stream::Stream(std::shared_ptr<const Decoder> decoder,
               std::shared_ptr<const Hotwords> hotwords,
               std::optional<int64_t> flush_after)
    : decoder_(std::move(decoder)),
      hotwords_(std::move(hotwords)),
      shared_(std::make_shared<SharedText>(decoder_->text_labels())),
      writer_(MakeWriter()),
      borrowed_(decoder_->TakeDecoding()),
      decoding_(*borrowed_) {
  if (decoder_->spec().direction == Direction::kRightToLeft) {
    throw InvalidArgument(
        "direction is \"rtl\", so the text begins in the last frames, and "
        "cannot be streamed; decode the whole line");
  }
  if (flush_after && *flush_after < 1) {
    throw InvalidArgument(Concat("flush_after is ", *flush_after,
                                 ", but must be at least 1 frame"));
  }
  if (writer_.respeller.has_forms()) {
    shared_->decoder = decoder_;
    shared_->hotwords = hotwords_;
  }
  decoding_.Begin(decoder_->ScorerWith(hotwords_.get()), Decoding::Goal::kBest);
  decoding_.Listen(flush_after.value_or(0));
}

Stream::~Stream() {
  if (state_ != State::kBroken) decoder_->Keep(std::move(borrowed_));
}

void Stream::CheckIsOpen() const {
  if (state_ == State::kFinished) {
    throw InvalidArgument("the stream is finished and closed; start a new one");
  }
}

Partial Stream::Feed(const Emissions& chunk, const Heartbeat& heartbeat) {
  const Turn turn(*this);
  CheckIsOpen();
  decoding_.Check(chunk, heartbeat);
  state_ = State::kBroken;  // Unless the chunk goes through.
  decoding_.Advance(chunk, heartbeat);
  Partial partial = MakePartial();
  const char* const warning = decoding_.Warning();
  if (std::exchange(warning_, warning) != warning) partial.warning_ = warning;
  state_ = State::kOpen;
  return partial;
}

Partial Stream::Flush(const Heartbeat& heartbeat) {
  const Turn turn(*this);
  CheckIsOpen();
  state_ = State::kBroken;
  Pacer pacer(heartbeat);
  decoding_.Flush(pacer);
  Partial partial = MakePartial();
  state_ = State::kOpen;
  return partial;
}

Stream::Writer Stream::MakeWriter() const {
  Writer writer = {std::nullopt, decoder_->RespellerWith(hotwords_.get())};
  if (decoder_->lexicon()) writer.reader.emplace(*decoder_->lexicon());
  return writer;
}

// Goes on up to token `end`, or to the last flush if that is later.
void Stream::Write(const std::vector<Token>& tokens, size_t end, Writer& writer,
                   WordSplitter& splitter, std::vector<Word>& words) const {
  const auto write = [&](std::optional<Token> token) {
    ++writer.tokens;
    if (writer.reader) token = writer.reader->Add(*token);
    if (token) writer.respeller.Add(*token, splitter, words);
  };
  while (writer.flushes < decoding_.flushes().size()) {
    const auto& [count, last, frames] = decoding_.flushes()[writer.flushes++];
    const size_t first = words.size();
    while (writer.tokens < count) {
      write(writer.tokens + 1 == count ? last : tokens[writer.tokens]);
    }
    writer.respeller.Flush(splitter, words);
    splitter.EndAtPause(/*may_space=*/decoder_->may_rewrite(), words);
    Discount(tokens, words, first, frames);
  }
  const size_t first = words.size();
  while (writer.tokens < end) write(tokens[writer.tokens]);
  Discount(tokens, words, first);
}

// Charges the words from `first` on for their discards before frame `end`.
void Stream::Discount(const std::vector<Token>& tokens,
                      std::vector<Word>& words, size_t first,
                      int32_t end) const {
  const BestClasses* classes = decoding_.best_classes();
  for (size_t i = first; classes && i < words.size(); ++i) {
    classes->Discount(tokens, words[i], end);
  }
}

// Commits, and returns how many tokens may be written. Under a constraint a
// word waits for the next, or until the frames beside it are final too.
size_t Stream::CountFinalTokens() {
  PrefixSearch& search = decoding_.search();
  const bool last_may_grow = search.Commit();
  const std::vector<Token>& tokens = search.committed();
  const BestClasses* classes = decoding_.best_classes();
  for (size_t i = tokens.size(); classes && i-- > writer_.tokens;) {
    if (search.settled_frames() - tokens[i].end >= BestClasses::kReach) break;
    if (classes->Writes(tokens[i])) return i;
  }
  return tokens.size() - last_may_grow;
}

Partial Stream::MakePartial() {
  PrefixSearch& search = decoding_.search();
  const size_t final_tokens = CountFinalTokens();
  const std::vector<Token>& committed = search.committed();
  const Labels& labels = *shared_->labels;
  Partial partial;
  partial.shared_ = shared_;
  partial.silent_frames_ = decoding_.silent_frames();

  const std::lock_guard<std::mutex> lock(shared_->mutex);
  WordSplitter& splitter = shared_->splitter;
  Write(committed, final_tokens, writer_, splitter, partial.new_words_);
  // However long a break lasts, the word before it is over.
  if (writer_.tokens < committed.size() && !writer_.reader &&
      labels.has_boundary() &&
      labels.spelling(committed[writer_.tokens].label)[0] == ' ') {
    const size_t first = partial.new_words_.size();
    writer_.respeller.EndWord(splitter, partial.new_words_);
    Discount(committed, partial.new_words_, first);
  }
  if (writer_.respeller.has_forms()) partial.respeller_ = writer_.respeller;
  partial.stable_size_ = splitter.completed_size();
  partial.shared_size_ = splitter.draft().size();
  partial.tail_ = search.LeadingTokens(writer_.tokens);
  if (writer_.reader) {
    partial.tail_ = WordReader(*writer_.reader).ReadAll(partial.tail_);
  }
  return partial;
}

Hypothesis Stream::Finish(const Heartbeat& heartbeat) {
  const Turn turn(*this);
  if (std::exchange(state_, State::kBroken) == State::kOpen)
    decoding_.Finish(heartbeat);
  state_ = State::kFinished;
  Hypothesis result =
      std::move(decoder_->Results(decoding_, 1, hotwords_.get())[0]);
  if (decoding_.flushes().empty() || result.score == kImpossible) return result;
  // The tokens alone do not show where a flush ended a word.
  Writer writer = MakeWriter();
  WordSplitter splitter(*shared_->labels);
  std::vector<Word>& words = result.words.emplace();
  Write(result.tokens, result.tokens.size(), writer, splitter, words);
  const size_t first = words.size();
  writer.respeller.Flush(splitter, words);
  splitter.EndWord(words);
  Discount(result.tokens, words, first);
  result.text = FinishDraft(*shared_->labels, splitter.draft());
  return result;
}

}  // namespace tfal::ctc
