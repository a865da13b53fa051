// Lists of numbers that are written once and read in order. They stay in memory
// while there is room, and go to a temporary file after that.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_SPOOL_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_SPOOL_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/large_allocator.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/base/temporary_file.h"

namespace tfal::lm {

// One build's memory and temporary folder. Spools get 3/8 of the memory, and as
// much again goes first to sorting and then to the compiled model. The last
// quarter is left for the words, the tables that they index, and the host.
class Workspace {
 public:
  Workspace(uint64_t memory, std::string folder)
      : memory_(memory), folder_(std::move(folder)), unspooled_(share()) {}

  const std::string& folder() const { return folder_; }
  uint64_t share() const { return memory_ / 8 * 3; }
  uint64_t spare() const { return memory_ / 4; }
  // Small enough to read hundreds of spools at once.
  size_t block_bytes() const {
    return std::clamp<uint64_t>(memory_ / 512, 64, 64 << 10);
  }

 private:
  friend class Store;

  const uint64_t memory_;
  const std::string folder_;
  std::atomic<int64_t> unspooled_;  // What is left of the spools' share.
};

// Holds the blocks of spools that are freed together. Threads may share it.
class Store {
 public:
  struct Block {
    const char* bytes;  // Null if it is in the file.
    uint64_t offset;
    size_t size;
  };
  // A reader may load this far past a block's end.
  static constexpr size_t kPadding = 8;

  explicit Store(std::shared_ptr<Workspace> workspace)
      : workspace_(std::move(workspace)) {}
  ~Store() { workspace_->unspooled_ += taken_; }

  size_t block_bytes() const { return workspace_->block_bytes(); }
  Block Add(const char* bytes, size_t size);
  // The block's bytes, which are put into `buffer` if they are in the file.
  const char* Load(const Block& block, std::vector<char>& buffer) const;

 private:
  char* Allocate(size_t size);

  const std::shared_ptr<Workspace> workspace_;
  std::mutex mutex_;
  // Large ones, which go back to the system when they are freed.
  std::vector<LargeVector<char>> chunks_;
  size_t chunk_used_ = 0;
  int64_t taken_ = 0;
  std::optional<TemporaryFile> file_;
  uint64_t file_size_ = 0;
};

// A number takes 1 to 5 bytes. Its lowest 3 bits say how many, so that neither
// writing nor reading has a branch to mispredict.
class Spool {
 public:
  explicit Spool(std::shared_ptr<Store> store) : store_(std::move(store)) {}

  void Put(uint32_t number) {
    if (used_ + Store::kPadding > buffer_.size()) MakeRoom();
    const uint64_t size = (32 - __builtin_clz(number | 1) + 3 + 7) / 8;
    StoreLittleEndian(uint64_t{number} << 3 | size, &buffer_[used_]);
    used_ += size;
  }
  // Call this before reading.
  void Close();

  // The spool must outlive it. Any number may read at once.
  class Reader {
   public:
    explicit Reader(const Spool& spool) : spool_(&spool) {}
    Reader(Reader&&) = default;

    bool done() const {
      return next_ == end_ && block_ == spool_->blocks_.size();
    }
    uint32_t Get() {
      if (next_ == end_) LoadBlock();
      const auto bits = LoadLittleEndian<uint64_t>(next_);
      const int size = bits & 7;
      next_ += size;
      return (bits & ((uint64_t{1} << 8 * size) - 1)) >> 3;
    }

   private:
    void LoadBlock();

    const Spool* spool_;
    size_t block_ = 0;
    const char* next_ = nullptr;
    const char* end_ = nullptr;
    std::vector<char> buffer_;
  };

 private:
  void MakeRoom();

  std::shared_ptr<Store> store_;
  std::vector<Store::Block> blocks_;
  std::vector<char> buffer_;
  size_t used_ = 0;
};

}  // namespace tfal::lm

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_LM_ESTIMATE_SPOOL_H_
