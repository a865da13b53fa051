#include "tensorflow_addons_like/torch/open_decoders.h"

#include <algorithm>
#include <array>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"

namespace tfal::pytorch {
namespace {

constexpr int64_t kDigestBytes = 32;
// More models than a server runs in turn. One that was dropped holds only the
// tables that were built for it, never its file.
constexpr int kMostUnwatched = 32;

// Where the file lies, since the decoder points into it, and which file it is,
// since memory is reused and overwritten.
struct Key {
  const char* data;
  size_t size;
  std::array<char, kDigestBytes> digest;

  bool operator==(const Key&) const = default;
};

struct Entry {
  Key key;
  // Its file may be gone, so it is given only to a caller that holds the key.
  std::shared_ptr<const ctc::Decoder> decoder;
  int64_t ticket = 0;
  bool is_watched = true;
};

// Entries are destroyed outside the lock, as that can be slow.
class Table {
 public:
  std::shared_ptr<const ctc::Decoder> Find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = std::ranges::find(entries_, key, &Entry::key);
    if (entry == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, entry);
    return entry->decoder;
  }

  // Returns its ticket. It replaces whatever lay at the same address.
  int64_t Add(Entry entry) {
    Remove([&](const Entry& old) { return old.key.data == entry.key.data; });
    const std::lock_guard lock(mutex_);
    entry.ticket = ++last_ticket_;
    entries_.push_front(std::move(entry));
    return last_ticket_;
  }

  // Calls `is_removed(entry)` on each, from the last to be used.
  template <typename IsRemoved>
  void Remove(IsRemoved is_removed) {
    std::list<Entry> removed;
    const std::lock_guard lock(mutex_);
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (is_removed(*entry)) removed.splice(removed.end(), entries_, entry);
    }
  }

 private:
  std::mutex mutex_;
  std::list<Entry> entries_;
  int64_t last_ticket_ = 0;
};

Table& TheTable() {
  static auto& table = *new Table;
  return table;
}

Key KeyOf(const Tensor& state) {
  if (!state.is_cpu()) {
    throw InvalidArgument("the stored decoder must stay on the CPU");
  }
  if (TypeOf(state) != aoti_torch_dtype_uint8() || !state.is_contiguous() ||
      state.numel() < kDigestBytes) {
    throw InvalidArgument(
        "the stored decoder must be a contiguous uint8 tensor of a decoder's "
        "file and its SHA-256");
  }
  Key key = {static_cast<const char*>(state.const_data_ptr()),
             static_cast<size_t>(state.numel() - kDigestBytes),
             {}};
  std::copy_n(key.data + key.size, kDigestBytes, key.digest.data());
  return key;
}

std::shared_ptr<const ctc::Decoder> Read(const Key& key, const Tensor& state) {
  const Bytes file({key.data, [](const char*) {}}, key.size);
  auto decoder =
      ctc::Decoder::Read(ContainerReader(file, "the stored decoder"));
  const int64_t ticket = TheTable().Add({key, decoder});
  if (!Dispatch<bool>("_tfal::watch", "", state, ticket)[0]) {
    int unwatched = 0;
    TheTable().Remove([&](Entry& entry) {
      if (entry.ticket == ticket) entry.is_watched = false;
      return !entry.is_watched && ++unwatched > kMostUnwatched;
    });
  }
  return decoder;
}

}  // namespace

std::shared_ptr<const ctc::Decoder> OpenDecoder(const Tensor& state,
                                                bool warns) {
  const Key key = KeyOf(state);
  auto decoder = TheTable().Find(key);
  if (!decoder) {
    decoder = Read(key, state);
    if (warns) std::ranges::for_each(decoder->Warnings(), WarnOf);
  }
  return {
      std::make_shared<std::pair<Tensor, decltype(decoder)>>(state, decoder),
      decoder.get()};
}

void ForgetDecoder(int64_t ticket) {
  TheTable().Remove([&](const Entry& entry) { return entry.ticket == ticket; });
}

}  // namespace tfal::pytorch
