#include "tensorflow_addons_like/core/util/ctc/hosted_decoder.h"

#include <algorithm>
#include <mutex>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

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

std::shared_ptr<const Hotwords> HostedDecoder::CompileHotwords(
    std::vector<std::string> phrases) const {
  std::vector<Hotword> hotwords(phrases.size());
  for (size_t i = 0; i < phrases.size(); ++i) {
    hotwords[i].phrase = std::move(phrases[i]);
  }
  return decoder_->CompileHotwords(std::move(hotwords));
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
