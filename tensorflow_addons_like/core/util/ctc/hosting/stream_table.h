// The open streams of a server, whose clients name them and may never finish.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_STREAM_TABLE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_STREAM_TABLE_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/stream.h"

namespace tfal::ctc {

// No stream can start until another ends.
class TooManyStreams : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The chunk's stream has expired, or never was here. It must start again.
class StreamLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A Bloom filter of 16 MB, allocated on first use. It never forgets an id. With
// a million, it takes one other id in 10^10 for one of them; with ten million,
// one in 600.
class IdFilter {
 public:
  void Add(std::string_view id);
  bool MayHave(std::string_view id) const;

 private:
  std::vector<bool> bits_;
};

// Safe to share between threads. Different streams are fed in parallel.
class StreamTable {
 public:
  using Seconds = std::chrono::duration<double>;
  using Clock = std::function<Seconds()>;

  struct Options {
    int64_t max_streams;
    // A stream expires when it has taken no chunk for this long.
    Seconds timeout;
    std::optional<int64_t> flush_after = std::nullopt;  // As for Stream.
  };

  struct Chunk {
    std::string_view id;
    Emissions emissions;
    // Ends the stream, and frees its id for another.
    bool last = false;
    // How many frames the client has sent before. With it, no chunk can be
    // missed or repeated, and the id's past does not matter.
    std::optional<int64_t> offset = std::nullopt;
  };

  // After the last chunk, both texts are that of Stream::Finish.
  struct Result {
    std::string text;
    std::string stable;
    int32_t silent_frames;
    const char* warning;
  };

  static constexpr size_t kMaxIdBytes = 1024;

  // Throws InvalidArgument.
  explicit StreamTable(Options options, Clock clock = SteadyTime);

  // Starts a stream on `decoder` if the id has none. Throws TooManyStreams,
  // StreamLost or InvalidArgument, and then the stream is as it was.
  Result Feed(const std::shared_ptr<const Decoder>& decoder,
              const Chunk& chunk);

  // Streams that are due to expire count until the next Feed.
  size_t size() const;

 private:
  struct Entry {
    std::string id;
    Seconds fed_at;
    int64_t frames = 0;
    // While it is set, one call has the stream to itself, without the lock.
    bool is_busy = false;
    std::unique_ptr<Stream> stream = nullptr;
  };
  using Entries = std::list<Entry>;

  static Seconds SteadyTime();

  // These move entries to `removed`, to be freed once the lock is released.
  Entries::iterator Take(const Chunk& chunk, Entries& removed);
  void Expire(Seconds now, Entries& removed);
  void Remove(Entries::iterator entry, Entries& removed);

  Entries::iterator Open(const Chunk& chunk, Seconds now);

  const Options options_;
  const Clock clock_;
  mutable std::mutex mutex_;
  Entries entries_;  // In the order of `fed_at`.
  std::unordered_map<std::string_view, Entries::iterator> by_id_;
  IdFilter expired_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_STREAM_TABLE_H_
