#include "tensorflow_addons_like/core/util/ctc/hosting/stream_table.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

constexpr StreamTable::Seconds kLongAgo(
    -std::numeric_limits<double>::infinity());

constexpr size_t kFilterBits = size_t{1} << 27;

std::array<size_t, 8> BitsOf(std::string_view id) {
  const uint64_t hash = std::hash<std::string_view>()(id);
  const uint64_t step = hash >> 32 | 1;
  std::array<size_t, 8> bits;
  for (size_t i = 0; i < bits.size(); ++i) {
    bits[i] = (hash + i * step) % kFilterBits;
  }
  return bits;
}

// An id may be any bytes, but a message must be text.
std::string Named(std::string_view id) {
  return Concat("stream \"", RepairUtf8(id), "\"");
}

StreamTable::Result Advance(Stream& stream, const StreamTable::Chunk& chunk) {
  const Partial partial = stream.Feed(chunk.emissions);
  if (!chunk.last)
    return {partial.Text(), partial.Stable(), partial.silent_frames(),
            partial.warning()};
  const Hypothesis result = stream.Finish();
  return {result.text, result.text, partial.silent_frames(), result.warning};
}

}  // namespace

void IdFilter::Add(std::string_view id) {
  bits_.resize(kFilterBits);
  for (const size_t bit : BitsOf(id)) bits_[bit] = true;
}

bool IdFilter::MayHave(std::string_view id) const {
  if (bits_.empty()) return false;
  const auto bits = BitsOf(id);
  return std::all_of(bits.begin(), bits.end(),
                     [&](size_t bit) { return bits_[bit]; });
}

StreamTable::StreamTable(Options options, Clock clock)
    : options_(options), clock_(std::move(clock)) {
  if (options.max_streams < 1) {
    throw InvalidArgument(Concat("max_streams is ", options.max_streams,
                                 ", but must be 1 or more"));
  }
  if (!(options.timeout.count() > 0)) {
    throw InvalidArgument(Concat("stream_timeout is ", options.timeout.count(),
                                 ", but must be over 0 seconds"));
  }
}

StreamTable::Seconds StreamTable::SteadyTime() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

size_t StreamTable::size() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return entries_.size();
}

StreamTable::Result StreamTable::Feed(
    const std::shared_ptr<const Decoder>& decoder, const Chunk& chunk) {
  if (chunk.id.size() > kMaxIdBytes) {
    throw InvalidArgument(Concat("stream_id has ", chunk.id.size(),
                                 " bytes, past the limit of ", kMaxIdBytes));
  }
  Entries removed;
  const Entries::iterator entry = Take(chunk, removed);
  const bool is_new = entry->stream == nullptr;
  Result result;
  try {
    if (is_new)
      entry->stream =
          std::make_unique<Stream>(decoder, nullptr, options_.flush_after);
    result = Advance(*entry->stream, chunk);
  } catch (const InvalidArgument&) {
    const std::lock_guard<std::mutex> lock(mutex_);
    entry->is_busy = false;
    if (is_new) Remove(entry, removed);
    throw;
  } catch (...) {
    // Out of memory. The stream may have taken the chunk, so it cannot go on.
    // It expires in the next call, as that too needs memory.
    const std::lock_guard<std::mutex> lock(mutex_);
    entry->is_busy = false;
    entry->fed_at = kLongAgo;
    entries_.splice(entries_.begin(), entries_, entry);
    throw;
  }
  const std::lock_guard<std::mutex> lock(mutex_);
  entry->is_busy = false;
  entry->frames += chunk.emissions.frames;
  entry->fed_at = clock_();
  entries_.splice(entries_.end(), entries_, entry);
  if (chunk.last) Remove(entry, removed);
  return result;
}

StreamTable::Entries::iterator StreamTable::Take(const Chunk& chunk,
                                                 Entries& removed) {
  const std::lock_guard<std::mutex> lock(mutex_);
  const Seconds now = clock_();
  Expire(now, removed);
  const auto found = by_id_.find(chunk.id);
  const auto entry = found != by_id_.end() ? found->second : Open(chunk, now);
  if (entry->is_busy) {
    throw InvalidArgument(
        Concat(Named(chunk.id), " is in use by another call"));
  }
  if (chunk.offset && *chunk.offset != entry->frames) {
    throw InvalidArgument(Concat("offset is ", *chunk.offset, ", but ",
                                 Named(chunk.id), " has had ", entry->frames,
                                 " frames"));
  }
  entry->is_busy = true;
  return entry;
}

StreamTable::Entries::iterator StreamTable::Open(const Chunk& chunk,
                                                 Seconds now) {
  if (chunk.offset != 0 && expired_.MayHave(chunk.id)) {
    throw StreamLost(
        Concat(Named(chunk.id), " has expired (stream_timeout is ",
               static_cast<float>(options_.timeout.count()),
               " s); start again with a new id, or with offset 0"));
  }
  if (chunk.offset.value_or(0) != 0) {
    throw StreamLost(Concat("offset is ", *chunk.offset, ", but ",
                            Named(chunk.id),
                            " is not open: it has ended, or began in another "
                            "copy of the model; start again with offset 0"));
  }
  if (static_cast<int64_t>(entries_.size()) >= options_.max_streams) {
    throw TooManyStreams(Concat(
        Named(chunk.id), " cannot start, as ", entries_.size(),
        " streams are open, the limit of max_streams; end each with `last`"));
  }
  Entries opened;
  opened.push_back({std::string(chunk.id), now});
  by_id_.emplace(opened.front().id, opened.begin());
  entries_.splice(entries_.end(), opened);
  return std::prev(entries_.end());
}

void StreamTable::Expire(Seconds now, Entries& removed) {
  auto next = entries_.begin();
  while (next != entries_.end() && now - next->fed_at >= options_.timeout) {
    const auto entry = next++;
    if (entry->is_busy) continue;
    expired_.Add(entry->id);
    Remove(entry, removed);
  }
}

void StreamTable::Remove(Entries::iterator entry, Entries& removed) {
  by_id_.erase(entry->id);
  removed.splice(removed.end(), entries_, entry);
}

}  // namespace tfal::ctc
