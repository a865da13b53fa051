#include "tensorflow_addons_like/core/util/lm/estimate/state_finder.h"

#include "tensorflow_addons_like/core/util/lm/ngram/slot_writer.h"

namespace tfal::lm {

StateFinder::StateFinder(const Estimate& estimate, int length,
                         const KeyScrambler& keys, Pacer& pacer) {
  CountContexts(estimate, length, pacer);
  const std::vector<Shard>& shards = estimate.shards();
  uint64_t position = 0;
  // The cursor whose contexts are being read, and how many of them are left.
  size_t next_cursor = 0;
  uint32_t left = 0;
  for (const Shard& shard : shards) {
    shard_starts_.push_back(position);
    for (Spool::Reader reader(shard[length - 1].contexts); !reader.done();) {
      for (; left == 0; ++next_cursor) {
        Cursor& cursor = cursors_[next_cursor % cursors_.size()].at(
            next_cursor / cursors_.size());
        cursor.bit = bit_count_;
        cursor.position = position;
        left = cursor.left;
      }
      --left;
      const uint32_t size =
          SlotsFor(Level::ReadContext(reader).arc_count, keys);
      AppendSize(size);
      position += size + (size > 0);
      pacer.Advance();
    }
  }
  shard_starts_.push_back(position);
}

// Tells each cursor how many contexts are its own.
void StateFinder::CountContexts(const Estimate& estimate, int length,
                                Pacer& pacer) {
  const std::vector<Shard>& shards = estimate.shards();
  cursors_.resize(length == 1 ? 1 : shards.size());
  for (LargeVector<Cursor>& cursors : cursors_) {
    cursors.assign(estimate.counts()[0], Cursor{});
  }
  for (size_t i = 0; i < shards.size(); ++i) {
    if (length == 1) {
      for (Spool::Reader reader(shards[i][0].contexts); !reader.done();) {
        cursors_[0][Level::ReadContext(reader).first_word].left = 1;
      }
      continue;
    }
    // Every such n-gram is a context, unless it ends its sentence.
    for (Spool::Reader reader(shards[i][length - 2].arcs); !reader.done();) {
      const WordId word = reader.Get();
      reader.Get();  // Its count.
      cursors_[i][word].left += word != kSentenceEnd;
      pacer.Advance();
    }
  }
}

void StateFinder::AppendSize(uint32_t size) {
  const uint64_t bit = bit_count_ + size;
  while (sizes_.size() <= bit / 64) sizes_.push_back(0);
  sizes_[bit / 64] |= uint64_t{1} << bit % 64;
  bit_count_ = bit + 1;
}

}  // namespace tfal::lm
