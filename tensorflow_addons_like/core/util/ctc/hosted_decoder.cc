#include "tensorflow_addons_like/core/util/ctc/hosted_decoder.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::ctc {
namespace {

// The decoders that are open in this library. It keeps none alive.
class OpenDecoders {
 public:
  using Pointer = std::shared_ptr<const HostedDecoder>;

  Pointer Find(std::string_view file) {
    for (const auto& entry : Entries()) {
      Pointer open = entry.lock();
      if (open && open->file().view() == file) return open;
    }
    return nullptr;
  }

  void Add(const Pointer& decoder) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto expired = [](const auto& entry) { return entry.expired(); };
    entries_.erase(std::remove_if(entries_.begin(), entries_.end(), expired),
                   entries_.end());
    entries_.push_back(decoder);
  }

 private:
  // A copy, so that files are compared without the lock.
  std::vector<std::weak_ptr<const HostedDecoder>> Entries() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return entries_;
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<const HostedDecoder>> entries_;
};

// Writes the shape as Python does: (), (3,) or (None, 4).
void CheckRank(const Shape& shape, size_t rank, std::string_view complaint) {
  if (shape.size() == rank) return;
  std::string sizes;
  for (const int64_t size : shape) {
    if (!sizes.empty()) sizes += ", ";
    sizes += size < 0 ? "None" : std::to_string(size);
  }
  throw InvalidArgument(
      Concat(complaint, " shape (", sizes, shape.size() == 1 ? ",)" : ")"));
}

}  // namespace

HostedDecoder::HostedDecoder(const Bytes& file, const std::string& name)
    : file_(file), decoder_(Decoder::Read(ContainerReader(file, name))) {}

std::shared_ptr<const HostedDecoder> HostedDecoder::Open(
    const Bytes& file, const std::string& name) {
  static auto* const open = new OpenDecoders;
  std::shared_ptr<const HostedDecoder> decoder = open->Find(file.view());
  if (!decoder) {
    decoder.reset(new HostedDecoder(file, name));
    open->Add(decoder);
  }
  return decoder;
}

// The lock is only ever tried: no call waits, even in a forked child.
std::shared_ptr<const Hotwords> HostedDecoder::CompileHotwords(
    std::vector<std::string> phrases) const {
  if (phrases.empty()) return nullptr;
  if (const std::unique_lock lock(last_mutex_, std::try_to_lock);
      lock && phrases == last_phrases_) {
    return last_hotwords_;
  }
  std::vector<Hotword> hotwords;
  hotwords.reserve(phrases.size());
  for (const std::string& phrase : phrases) hotwords.push_back({phrase, {}});
  const auto compiled = decoder_->CompileHotwords(hotwords);
  if (const std::unique_lock lock(last_mutex_, std::try_to_lock); lock) {
    last_phrases_ = std::move(phrases);
    last_hotwords_ = compiled;
  }
  return compiled;
}

BatchCall::BatchCall(const Decoder& decoder, const EmissionsBatch& batch,
                     std::optional<std::vector<int64_t>> lengths,
                     std::shared_ptr<const Hotwords> hotwords,
                     std::optional<int64_t> nbest)
    : decoder_(decoder),
      batch_(batch),
      lengths_(std::move(lengths)),
      hotwords_(std::move(hotwords)),
      nbest_(nbest) {
  if (lengths_) batch.CheckLengthCount(lengths_->size());
  decoder.labels().CheckClasses(batch.classes, batch.frames);
  Decoder::CheckNbest(results_per_item());
  // Past this there could only be more filling.
  if (results_per_item() > kMaxBeamWidth) {
    throw InvalidArgument(Concat("the n-best size is ", results_per_item(),
                                 ", past the limit of ", kMaxBeamWidth));
  }
}

std::vector<Hypothesis> BatchCall::Decode(int64_t item,
                                          const Heartbeat& heartbeat) const {
  const Emissions emissions =
      batch_.Item(item, lengths_ ? (*lengths_)[item] : batch_.frames);
  std::vector<Hypothesis> results;
  if (!nbest_) {
    results.push_back(decoder_.Decode(emissions, hotwords_.get(), heartbeat));
    return results;
  }
  results =
      decoder_.DecodeNbest(emissions, *nbest_, hotwords_.get(), heartbeat);
  Hypothesis filler;
  filler.score = -std::numeric_limits<double>::infinity();
  results.resize(*nbest_, filler);
  return results;
}

void CheckBatchShape(const Shape& shape) {
  CheckRank(shape, 3, "the batch must be [batch, time, classes], but has");
}

void CheckChunkShape(const Shape& shape) {
  CheckRank(shape, 2, "the emissions must be [time, classes], but have");
}

void CheckLengthsShape(const Shape& shape) {
  CheckRank(shape, 1, "lengths must be [batch], but has");
}

void CheckHotwordsShape(const Shape& shape) {
  CheckRank(shape, 1, "hotwords must be a list of strings, but has");
}

}  // namespace tfal::ctc
