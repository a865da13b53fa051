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

Hotword ParseFields(const std::string& text) {
  std::vector<std::string> fields;
  for (size_t begin = 0, end; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find('\t', begin), text.size());
    fields.push_back(CollapseSpaces(text.substr(begin, end - begin)));
  }
  constexpr std::string_view kForm =
      "; a hotword with tabs is a phrase, a tab, a weight or nothing, and "
      "then a tab before each sound-alike";
  if (fields[0].empty()) {
    throw InvalidArgument(Concat("a hotword begins with a tab", kForm));
  }
  // The written form goes into results, which are text.
  Hotword hotword = {RepairUtf8(fields[0]), std::nullopt,
                     /*as_written=*/fields.size() > 2};
  if (const std::string& weight = fields[1]; !weight.empty()) {
    const char* const end = weight.data() + weight.size();
    const auto parsed =
        std::from_chars(weight.data(), end, hotword.weight.emplace());
    if (parsed.ptr != end || parsed.ec != std::errc()) {
      throw InvalidArgument(
          Concat("the weight \"", RepairUtf8(weight), "\" of the hotword \"",
                 RepairUtf8(fields[0]), "\" is not a number", kForm));
    }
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
  // Those that are open in this library. It keeps none alive.
  static auto& open = *new std::vector<std::weak_ptr<const HostedDecoder>>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  const auto expired = [](const auto& entry) { return entry.expired(); };
  open.erase(std::remove_if(open.begin(), open.end(), expired), open.end());
  const auto candidates = open;
  lock.unlock();  // Comparing and reading files is slow.
  for (const auto& entry : candidates) {
    auto decoder = entry.lock();
    if (decoder && decoder->file().view() == file.view()) return decoder;
  }
  std::shared_ptr<const HostedDecoder> decoder(new HostedDecoder(file, name));
  lock.lock();
  open.push_back(decoder);
  return decoder;
}

std::vector<Hotword> ParseHotwords(std::vector<std::string> strings) {
  std::vector<Hotword> hotwords;
  hotwords.reserve(strings.size());
  for (std::string& text : strings) {
    if (text.empty()) continue;
    hotwords.push_back(text.find('\t') != text.npos
                           ? ParseFields(text)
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
