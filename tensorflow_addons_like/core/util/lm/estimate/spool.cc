#include "tensorflow_addons_like/core/util/lm/estimate/spool.h"

namespace tfal::lm {

// Null if the workspace has no room.
char* Store::Allocate(size_t size) {
  constexpr int64_t kMaxChunkBytes = 4 << 20;
  if (chunks_.empty() || chunk_used_ + size > chunks_.back().size()) {
    const int64_t bytes =
        std::max<int64_t>(size, std::min(taken_, kMaxChunkBytes));
    if ((workspace_->unspooled_ -= bytes) < 0) {
      workspace_->unspooled_ += bytes;
      return nullptr;
    }
    taken_ += bytes;
    chunks_.emplace_back(bytes);
    chunk_used_ = 0;
  }
  return &chunks_.back()[std::exchange(chunk_used_, chunk_used_ + size)];
}

Store::Block Store::Add(const char* bytes, size_t size) {
  std::unique_lock lock(mutex_);
  if (char* const copy = Allocate(size + kPadding)) {
    lock.unlock();
    std::fill_n(std::copy_n(bytes, size, copy), kPadding, 0);
    return {copy, 0, size};
  }
  if (!file_) file_.emplace(workspace_->folder());
  const uint64_t offset = std::exchange(file_size_, file_size_ + size);
  lock.unlock();
  file_->Write(offset, {bytes, size});
  return {nullptr, offset, size};
}

const char* Store::Load(const Block& block, std::vector<char>& buffer) const {
  if (block.bytes != nullptr) return block.bytes;
  buffer.resize(block_bytes() + kPadding);
  file_->Read(block.offset, block.size, buffer.data());
  return buffer.data();
}

void Spool::MakeRoom() {
  if (buffer_.size() < store_->block_bytes()) {
    buffer_.resize(std::min(4 * buffer_.size() + 64, store_->block_bytes()));
  } else {
    blocks_.push_back(store_->Add(buffer_.data(), std::exchange(used_, 0)));
  }
}

void Spool::Close() {
  if (used_ > 0) {
    blocks_.push_back(store_->Add(buffer_.data(), std::exchange(used_, 0)));
  }
  buffer_ = std::vector<char>();
}

void Spool::Reader::LoadBlock() {
  const Store::Block& block = spool_->blocks_.at(block_++);
  next_ = spool_->store_->Load(block, buffer_);
  end_ = next_ + block.size;
}

}  // namespace tfal::lm
