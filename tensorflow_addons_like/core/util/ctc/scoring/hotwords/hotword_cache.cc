#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_cache.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"

namespace tfal::ctc {
namespace {

uint64_t HashOf(const std::vector<Hotword>& list, const Hotwords* base) {
  uint64_t hash = reinterpret_cast<uintptr_t>(base);
  const std::hash<std::string> of_text;
  for (const Hotword& hotword : list) {
    hash = MixHash(hash, of_text(hotword.phrase) + hotword.as_written);
    hash = MixHash(hash, std::hash<std::optional<double>>()(hotword.weight));
    for (const std::string& alike : hotword.sounds_like) {
      hash = MixHash(hash, of_text(alike));
    }
  }
  return hash;
}

size_t BytesOf(const std::vector<Hotword>& list) {
  size_t bytes = list.capacity() * sizeof(Hotword);
  for (const Hotword& hotword : list) {
    bytes += hotword.phrase.size();
    for (const std::string& alike : hotword.sounds_like) {
      bytes += sizeof(alike) + alike.size();
    }
  }
  return bytes;
}

}  // namespace

struct HotwordCache::Entry {
  uint64_t hash;
  std::vector<Hotword> list;
  std::shared_ptr<const Hotwords> compiled;
  size_t bytes;
};

struct HotwordCache::Table {
  const pid_t process = getpid();
  std::mutex mutex;
  std::list<std::shared_ptr<const Entry>> entries;  // The last used first.
  size_t bytes = 0;

  auto Find(uint64_t hash) {
    return std::find_if(
        entries.begin(), entries.end(),
        [hash](const auto& entry) { return entry->hash == hash; });
  }
};

// A parent's table is never touched: the fork may have caught it locked, or
// half changed.
HotwordCache::~HotwordCache() {
  const Table* table = table_.load();
  if (table != nullptr && table->process == getpid()) delete table;
}

HotwordCache::Table& HotwordCache::OwnTable() {
  Table* table = table_.load();
  if (table != nullptr && table->process == getpid()) return *table;
  auto fresh = std::make_unique<Table>();
  return table_.compare_exchange_strong(table, fresh.get()) ? *fresh.release()
                                                            : *table;
}

// Lists are compared, compiled and freed without the lock.
std::shared_ptr<const Hotwords> HotwordCache::Get(std::vector<Hotword> list,
                                                  const Hotwords* base,
                                                  const Compile& compile) {
  Table& table = OwnTable();
  auto& entries = table.entries;
  const uint64_t hash = HashOf(list, base);
  std::shared_ptr<const Entry> entry;
  {
    const std::lock_guard lock(table.mutex);
    if (const auto found = table.Find(hash); found != entries.end()) {
      entries.splice(entries.begin(), entries, found);
      entry = *found;
    }
  }
  if (entry && entry->compiled->base() == base && entry->list == list) {
    return entry->compiled;
  }

  const std::shared_ptr<const Hotwords> compiled = compile(list);
  const size_t bytes = BytesOf(list) + compiled->bytes();
  entry =
      std::make_shared<Entry>(Entry{hash, std::move(list), compiled, bytes});
  std::list<std::shared_ptr<const Entry>> dropped;
  const std::lock_guard lock(table.mutex);
  const auto drop = [&](auto place) {
    table.bytes -= (*place)->bytes;
    dropped.splice(dropped.end(), entries, place);
  };
  if (const auto found = table.Find(hash); found != entries.end()) drop(found);
  entries.push_front(entry);
  table.bytes += bytes;
  while (entries.size() > 1 &&
         (entries.size() > limits_.lists || table.bytes > limits_.bytes)) {
    drop(std::prev(entries.end()));
  }
  return compiled;
}

}  // namespace tfal::ctc
