#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_STREAM_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_STREAM_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"

namespace tfal::ctc {

// The text that a stream's hypotheses all share. It only grows, so a Partial
// needs just a size to remember it by.
struct SharedText {
  explicit SharedText(std::shared_ptr<const Labels> owned_labels)
      : labels(std::move(owned_labels)), splitter(*labels) {}

  const std::shared_ptr<const Labels> labels;
  // They own the written forms, if there are any.
  std::shared_ptr<const Decoder> decoder;
  std::shared_ptr<const Hotwords> hotwords;
  mutable std::mutex mutex;
  WordSplitter splitter;
};

// A stream's result after one chunk. Later chunks do not change it, it may
// outlive the stream, and any thread may read it.
class Partial {
 public:
  // Both take time in proportion to their length.
  std::string Text() const;
  // The words at the start of Text() that are final.
  std::string Stable() const;
  // The words that this chunk made final.
  const std::vector<Word>& new_words() const { return new_words_; }
  // The last frames in a row whose best class is the blank or a bare space.
  int32_t silent_frames() const { return silent_frames_; }
  // About the input, when first seen. Nearly always empty.
  const char* warning() const { return warning_; }

 private:
  friend class Stream;

  std::string Draft(size_t size) const;

  std::shared_ptr<const SharedText> shared_;
  const char* warning_ = "";
  int32_t silent_frames_ = 0;
  size_t stable_size_ = 0;
  size_t shared_size_ = 0;
  std::optional<Respeller> respeller_;  // Only with written forms.
  std::vector<Token> tail_;
  std::vector<Word> new_words_;
};

// Decodes an input that comes in chunks, to the result of Decoder::Decode
// unless it is flushed. A call that overlaps another on the same stream is
// refused.
class Stream {
 public:
  // `hotwords` is null or from the decoder's CompileHotwords. Each
  // `flush_after` silent frames cause a flush. Throws InvalidArgument.
  Stream(std::shared_ptr<const Decoder> decoder,
         std::shared_ptr<const Hotwords> hotwords,
         std::optional<int64_t> flush_after = std::nullopt);
  ~Stream();

  const Decoder& decoder() const { return *decoder_; }

  // Throws InvalidArgument for a bad chunk, which leaves the stream as it was.
  // Any other exception may close it.
  Partial Feed(const Emissions& chunk, const Heartbeat& heartbeat = {});
  // Ends the word and makes all the text final. The model keeps its context.
  Partial Flush(const Heartbeat& heartbeat = {});
  // No chunk may follow.
  Hypothesis Finish(const Heartbeat& heartbeat = {});

 private:
  enum class State { kOpen, kFinished, kBroken };
  class Turn;

  // The way from committed tokens to words.
  struct Writer {
    std::optional<WordReader> reader;  // Only with a lexicon.
    Respeller respeller;
    size_t tokens = 0;   // How many it has written,
    size_t flushes = 0;  // and how many flushes.
  };

  void CheckIsOpen() const;
  Writer MakeWriter() const;
  void Write(const std::vector<Token>& tokens, size_t end, Writer& writer,
             WordSplitter& splitter, std::vector<Word>& words) const;
  void Discount(const std::vector<Token>& tokens, std::vector<Word>& words,
                size_t first, int32_t end = BestClasses::kNoEnd) const;
  size_t CountFinalTokens();
  Partial MakePartial();

  const std::shared_ptr<const Decoder> decoder_;
  const std::shared_ptr<const Hotwords> hotwords_;
  const std::shared_ptr<SharedText> shared_;
  Writer writer_;
  std::unique_ptr<Decoding> borrowed_;  // From the decoder.
  Decoding& decoding_;
  const char* warning_ = "";  // The last about the input.
  State state_ = State::kOpen;
  std::atomic<bool> busy_{false};
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_STREAM_H_
