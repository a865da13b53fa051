#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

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

// Returns nothing for a plain phrase, in which a tab is a space.
std::optional<Hotword> ParseWritten(const std::string& text) {
  if (std::count(text.begin(), text.end(), '\t') < 2) return std::nullopt;
  std::vector<std::string> fields;
  for (size_t begin = 0, end; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find('\t', begin), text.size());
    fields.push_back(CollapseSpaces(text.substr(begin, end - begin)));
  }
  if (fields[0].empty()) return std::nullopt;
  // The written form goes into results, which are text.
  Hotword hotword = {RepairUtf8(fields[0]), std::nullopt, /*as_written=*/true};
  if (const std::string& weight = fields[1]; !weight.empty()) {
    const char* const end = weight.data() + weight.size();
    const auto parsed =
        std::from_chars(weight.data(), end, hotword.weight.emplace());
    if (parsed.ptr != end || parsed.ec != std::errc()) return std::nullopt;
  }
  std::copy_if(fields.begin() + 2, fields.end(),
               std::back_inserter(hotword.sounds_like),
               [](const std::string& alike) { return !alike.empty(); });
  return hotword;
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

std::vector<Hotword> ParseHotwords(std::vector<std::string> strings) {
  std::vector<Hotword> hotwords;
  hotwords.reserve(strings.size());
  for (std::string& text : strings) {
    if (text.empty()) continue;
    std::optional<Hotword> written = ParseWritten(text);
    hotwords.push_back(written ? *std::move(written)
                               : Hotword{std::move(text), std::nullopt});
  }
  return hotwords;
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

void CheckItemHotwordsShape(const Shape& shape) {
  CheckRank(shape, 2, "item_hotwords must be [batch, phrases], but has");
}

}  // namespace tfal::ctc
