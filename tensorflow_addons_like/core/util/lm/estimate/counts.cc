#include "tensorflow_addons_like/core/util/lm/estimate/counts.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/lm/estimate/record_sort.h"

namespace tfal::lm {
namespace {

// Last words in [first, end), and how often they occur in all.
struct WordRange {
  WordId first = 0;
  WordId end = 0;
  uint64_t occurrences = 0;
};

std::vector<WordRange> SplitEvenly(const std::vector<uint32_t>& frequencies,
                                   uint64_t total, size_t count) {
  std::vector<WordRange> ranges(1);
  uint64_t seen = 0;
  for (WordId word = 0; word < frequencies.size(); ++word) {
    if (ranges.size() < count && seen * count > total * ranges.size()) {
      ranges.push_back({word, word, 0});
    }
    const uint32_t contexts = word == kSentenceEnd ? 0 : frequencies[word];
    ++ranges.back().end;
    ranges.back().occurrences += contexts;
    seen += contexts;
  }
  return ranges;
}

// A record is a context read backwards and filled up with <s>, the word that
// follows it, and how often it does.
RecordShape ShapeFor(int order) { return {order, 1}; }

void AddRecords(const Spool& text, const Pruning& pruning, WordRange range,
                RecordSorter& sorter, Pacer& pacer) {
  const size_t length = pruning.thresholds.size() - 1;
  // A ring, so that a word that another shard takes costs one store.
  WordId history[kMaxOrder] = {kSentenceStart};
  size_t position = 0;  // Of the latest word in its sentence.
  for (Spool::Reader reader(text); !reader.done(); pacer.Advance()) {
    const WordId word = pruning.ids[reader.Get()];
    if (history[position % kMaxOrder] - range.first < range.end - range.first) {
      uint32_t* const record = sorter.Append();
      for (size_t k = 0; k < length; ++k) {
        record[k] =
            k < position ? history[(position - k) % kMaxOrder] : kSentenceStart;
      }
      record[length] = word;
      record[length + 1] = 1;
    }
    position = word == kSentenceEnd ? 0 : position + 1;
    history[position % kMaxOrder] = position == 0 ? kSentenceStart : word;
  }
}

// The words that follow one context.
class Followers {
 public:
  struct Entry {
    WordId word;
    uint32_t count;  // Kneser-Ney's.
    uint32_t occurrences;
  };

  void Add(const Entry& entry) {
    is_merged_ &= entries_.empty() || entries_.back().word < entry.word;
    entries_.push_back(entry);
    if (entries_.size() >= merge_at_) Merged();
  }
  // One entry for each word, rising.
  const std::vector<Entry>& Merged() {
    if (!std::exchange(is_merged_, true)) {
      std::sort(entries_.begin(), entries_.end(),
                [](const Entry& a, const Entry& b) { return a.word < b.word; });
      auto last = entries_.begin();
      for (auto entry = last + 1; entry != entries_.end(); ++entry) {
        if (entry->word != last->word) {
          *++last = *entry;
        } else {
          last->count += entry->count;
          last->occurrences += entry->occurrences;
        }
      }
      entries_.erase(last + 1, entries_.end());
    }
    merge_at_ = std::max(kFew, 3 * entries_.size());
    return entries_;
  }
  void Clear() {
    entries_.clear();
    merge_at_ = kFew;
  }

 private:
  static constexpr size_t kFew = 1024;

  std::vector<Entry> entries_;
  bool is_merged_ = true;
  size_t merge_at_ = kFew;  // So that memory follows the distinct words.
};

// Turns sorted records into a shard. A context is written once it has been
// left, when all its children have been counted.
class ShardCounter {
 public:
  ShardCounter(const Pruning& pruning, const std::shared_ptr<Store>& store)
      : pruning_(pruning),
        order_(pruning.thresholds.size()),
        path_(order_),
        unigrams_(pruning.ids.size()) {
    for (int length = 1; length < order_; ++length) {
      shard_.push_back({Spool(store), Spool(store)});
    }
  }

  void Add(const Record& record) {
    int shared = 0;
    while (shared < depth_ && path_[shared + 1].first_word == record[shared])
      ++shared;
    while (depth_ > shared) Leave();
    while (depth_ + 1 < order_ && path_[depth_].first_word != kSentenceStart) {
      const WordId word = record[depth_];
      const bool is_known =
          path_[depth_].is_known && word < pruning_.vocabulary_size;
      Node& node = path_[++depth_];
      node.first_word = word;
      node.is_known = is_known;
    }
    // No word can be added before this context, so occurrences count.
    path_[depth_].followers.Add(
        {record[order_ - 1], record[order_], record[order_]});
  }

  Shard Finish() {
    while (depth_ > 0) Leave();
    for (Level& level : shard_) {
      level.contexts.Close();
      level.arcs.Close();
    }
    return std::move(shard_);
  }

  void AddTotalsTo(Counts& counts) const {
    for (size_t word = 0; word < unigrams_.size(); ++word) {
      counts.unigrams[word] += unigrams_[word];
    }
    for (int length = 1; length < order_; ++length) {
      const Node& node = path_[length];
      counts.sizes[length] += node.size;
      for (size_t k = 0; k < node.counts_of_counts.size(); ++k) {
        counts.counts_of_counts[length][k] += node.counts_of_counts[k];
      }
    }
  }

 private:
  struct Node {
    WordId first_word = kUnknownWord;
    bool is_known = true;  // Whether all its words stay.
    uint32_t children = 0;
    Followers followers;
    // Of the arcs of all contexts of this length.
    uint64_t size = 0;
    CountsOfCounts counts_of_counts = {};
  };

  void Leave() {
    const int length = depth_--;
    Node& node = path_[length];
    Node& parent = path_[length - 1];
    Level& level = shard_[length - 1];
    uint32_t arc_count = 0, pruned = 0, total_occurrences = 0;
    for (const auto [word, count, occurrences] : node.followers.Merged()) {
      ++node.counts_of_counts[std::min(count, 5u)];
      total_occurrences += occurrences;
      if (length == 1) {
        ++unigrams_[word];
      } else {
        parent.followers.Add({word, 1, occurrences});
      }
      if (node.is_known && word < pruning_.vocabulary_size &&
          occurrences > pruning_.thresholds[length]) {
        level.arcs.Put(word);
        level.arcs.Put(count);
        ++arc_count;
      } else {
        pruned += count;
      }
    }
    if (node.is_known &&
        (length == 1 || total_occurrences > pruning_.thresholds[length - 1])) {
      for (const uint32_t field :
           {node.first_word, node.children, arc_count, pruned}) {
        level.contexts.Put(field);
      }
      ++parent.children;
    }
    node.size += arc_count;
    node.children = 0;
    node.followers.Clear();
  }

  const Pruning& pruning_;
  const int order_;
  std::vector<Node> path_;  // The open contexts, from the empty one.
  int depth_ = 0;
  std::vector<uint32_t> unigrams_;
  Shard shard_;
};

void CountInContexts(Corpus corpus, const std::vector<uint32_t>& frequencies,
                     const Pruning& pruning, size_t shard_count,
                     const std::shared_ptr<Workspace>& workspace,
                     const Workers& workers, Counts& counts) {
  const RecordShape shape = ShapeFor(pruning.thresholds.size());
  const uint64_t total =
      std::accumulate(frequencies.begin(), frequencies.end(), uint64_t{0}) -
      frequencies[kSentenceEnd];
  const std::vector<WordRange> ranges =
      SplitEvenly(frequencies, total, shard_count);
  std::vector<std::vector<Spool>> runs(ranges.size());
  RunStage(workers, "Sorting", total * ranges.size(), ranges.size(),
           [&](size_t i, Pacer& pacer) {
             RecordSorter sorter(shape, std::make_shared<Store>(workspace),
                                 workspace->share() / ranges.size(),
                                 ranges[i].occurrences);
             AddRecords(corpus.words, pruning, ranges[i], sorter, pacer);
             runs[i] = sorter.Finish();
           });
  corpus.words = Spool(nullptr);

  const auto store = std::make_shared<Store>(workspace);
  counts.shards.resize(ranges.size());
  std::mutex mutex;
  RunStage(workers, "Counting", total, ranges.size(),
           [&](size_t i, Pacer& pacer) {
             const std::vector<Spool> own_runs = std::move(runs[i]);
             RecordMerger merger(shape, own_runs);
             ShardCounter counter(pruning, store);
             for (Record record; merger.Next(record);) {
               counter.Add(record);
               pacer.Advance(record[shape.words]);
             }
             counts.shards[i] = counter.Finish();
             const std::lock_guard lock(mutex);
             counter.AddTotalsTo(counts);
           });
}

}  // namespace

Counts CountNgrams(Corpus corpus, const Pruning& pruning, size_t shard_count,
                   const std::shared_ptr<Workspace>& workspace,
                   const Workers& workers) {
  const size_t order = pruning.thresholds.size();
  std::vector<uint32_t> frequencies(pruning.ids.size());
  for (size_t word = 0; word < frequencies.size(); ++word) {
    frequencies[pruning.ids[word]] = corpus.frequencies[word];
  }
  Counts counts;
  counts.sizes.resize(order);
  counts.counts_of_counts.resize(order);
  if (order == 1) {
    counts.unigrams = std::move(frequencies);
    counts.unigrams[kSentenceStart] = 0;
  } else {
    counts.unigrams.resize(frequencies.size());
    CountInContexts(std::move(corpus), frequencies, pruning, shard_count,
                    workspace, workers, counts);
  }
  counts.sizes[0] = pruning.vocabulary_size;
  for (const uint32_t count : counts.unigrams) {
    ++counts.counts_of_counts[0][std::min(count, 5u)];
  }
  return counts;
}

}  // namespace tfal::lm
