#include "tensorflow_addons_like/core/util/ctc/stream.h"

#include <algorithm>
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
               std::shared_ptr<const Hotwords> hotwords)
    : decoder_(std::move(decoder)),
      hotwords_(std::move(hotwords)),
      shared_(std::make_shared<SharedText>(decoder_->text_labels())),
      respeller_(decoder_->RespellerWith(hotwords_.get())),
      decoding_(decoder_->labels(), decoder_->spec().search) {
  if (respeller_.has_forms()) {
    shared_->decoder = decoder_;
    shared_->hotwords = hotwords_;
  }
  if (decoder_->lexicon() != nullptr) reader_.emplace(*decoder_->lexicon());
  constexpr Decoding::Goal kGoal = Decoding::Goal::kBest;
  const auto scorer = decoder_->ScorerWith(hotwords_.get());
  decoding_.Begin(scorer, kGoal);
  for (const float depth : Decoding::kTrialDepths) {
    if (!decoding_.HasTrial(*scorer, kGoal, depth)) continue;
    trials_.emplace_back(decoder_->labels(), decoder_->spec().search)
        .Begin(decoder_->ScorerWith(hotwords_.get()), kGoal, depth);
  }
}

Partial Stream::Feed(const Emissions& chunk, const Heartbeat& heartbeat) {
  const Turn turn(*this);
  if (state_ == State::kFinished) {
    throw InvalidArgument("the stream is finished and closed; start a new one");
  }
  decoding_.Check(chunk, heartbeat);
  state_ = State::kBroken;  // Unless the chunk goes through.
  decoding_.Advance(chunk, heartbeat);
  if (decoding_.search().frames() > Decoding::kMaxTrialFrames) trials_.clear();
  for (Decoding& trial : trials_) trial.Advance(chunk, heartbeat);
  trials_.remove_if(
      [](Decoding& trial) { return trial.search().has_failed(); });
  Partial partial = MakePartial();
  if (decoding_.search().frames() == chunk.frames) {
    partial.warning_ = decoding_.InputWarning();
  }
  state_ = State::kOpen;
  return partial;
}

Partial Stream::MakePartial() {
  PrefixSearch& search = decoding_.search();
  const bool last_may_grow = trials_.empty() && search.Commit();
  const std::vector<Token>& committed = search.committed();
  const Labels& labels = *shared_->labels;
  Partial partial;
  partial.shared_ = shared_;

  const std::lock_guard<std::mutex> lock(shared_->mutex);
  WordSplitter& splitter = shared_->splitter;
  while (split_tokens_ < committed.size() - last_may_grow) {
    std::optional<Token> token = committed[split_tokens_++];
    if (reader_) token = reader_->Add(*token);
    if (token) respeller_.Add(*token, splitter, partial.new_words_);
  }
  // However long a break lasts, the word before it is over.
  if (last_may_grow && !reader_ && labels.has_boundary() &&
      labels.spelling(committed.back().label)[0] == ' ') {
    respeller_.EndWord(splitter, partial.new_words_);
  }
  if (respeller_.has_forms()) partial.respeller_ = respeller_;
  partial.stable_size_ = splitter.completed_size();
  partial.shared_size_ = splitter.draft().size();
  partial.tail_ = search.LeadingTokens(split_tokens_);
  if (reader_) partial.tail_ = WordReader(*reader_).ReadAll(partial.tail_);
  return partial;
}

Hypothesis Stream::Finish() {
  const Turn turn(*this);
  state_ = State::kFinished;
  const auto trial =
      std::find_if(trials_.begin(), trials_.end(),
                   [](const Decoding& trial) { return trial.IsConclusive(); });
  return std::move(decoder_->Results(
      trial != trials_.end() ? *trial : decoding_, 1, hotwords_.get())[0]);
}

}  // namespace tfal::ctc
