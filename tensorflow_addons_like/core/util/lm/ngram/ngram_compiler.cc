#include "tensorflow_addons_like/core/util/lm/ngram/ngram_compiler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm {
namespace {

using Arc = Automaton::Arc;
using Context = Automaton::Context;

// Sorts by key in linear time, since keys are spread evenly.
class ArcSorter {
 public:
  explicit ArcSorter(const KeyScrambler& keys) : keys_(keys) {}

  // The result lasts until the next call.
  const Arc* Sorted(const Arc* arcs, uint32_t count) {
    if (sorted_.size() < count) sorted_.resize(count);
    if (count <= kFew) {
      InsertAll(arcs, count);
      return sorted_.data();
    }
    const uint32_t buckets =
        std::min<uint64_t>(2 * uint64_t{count}, keys_.max_key());
    starts_.assign(buckets + 1, 0);
    uint32_t fullest = 0;
    for (uint32_t i = 0; i < count; ++i) {
      fullest =
          std::max(fullest, ++starts_[keys_.Home(arcs[i].key, buckets) + 1]);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t i = 0; i < count; ++i) {
      sorted_[starts_[keys_.Home(arcs[i].key, buckets)]++] = arcs[i];
    }
    if (fullest <= kFew) {
      InsertAll(sorted_.data(), count);
    } else {
      std::sort(sorted_.begin(), sorted_.begin() + count,
                [](const Arc& a, const Arc& b) { return a.key < b.key; });
    }
    return sorted_.data();
  }

 private:
  static constexpr uint32_t kFew = 12;

  void InsertAll(const Arc* arcs, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const Arc arc = arcs[i];
      uint32_t j = i;
      for (; j > 0 && sorted_[j - 1].key > arc.key; --j)
        sorted_[j] = sorted_[j - 1];
      sorted_[j] = arc;
    }
  }

  const KeyScrambler keys_;
  std::vector<Arc> sorted_;
  std::vector<uint32_t> starts_;
};

}  // namespace

NgramCompiler::NgramCompiler(const WordIndex& words, int order)
    : words_(words),
      order_(order),
      keys_(BitWidth(words.size())),
      tree_(words.size()) {
  automaton_.counts.resize(order);
}

void NgramCompiler::Add(int length, const NgramBatch& batch) {
  if (batch.ngrams.empty()) return;
  FindContexts(length - 1, batch.contexts);
  Record* record = AppendRecords(batch.ngrams.size());
  automaton_.counts[length - 1] += batch.ngrams.size();
  // Without a branch, which would often be mispredicted.
  with_backoff_.resize(batch.ngrams.size());
  const NgramBatch::Ngram** end = with_backoff_.data();
  for (const NgramBatch::Ngram& ngram : batch.ngrams) {
    *record++ = {batch_contexts_[ngram.context], ngram.word,
                 ngram.log_probability};
    *end = &ngram;
    end += ngram.backoff != 0;
  }
  if (length == order_) return;
  with_backoff_.resize(end - with_backoff_.data());
  for (const NgramBatch::Ngram* ngram : with_backoff_) {
    tree_.Prefetch(batch_contexts_[ngram->context], ngram->word);
  }
  backoffs_.resize(
      std::max(backoffs_.size(), tree_.size() + with_backoff_.size()), 0);
  for (const NgramBatch::Ngram* ngram : with_backoff_) {
    backoffs_[tree_.FindOrAdd(batch_contexts_[ngram->context], ngram->word)] =
        ngram->backoff;
  }
}

// A word at a time across the batch, so that the cache misses overlap.
void NgramCompiler::FindContexts(int length, const std::vector<WordId>& words) {
  const size_t count = length == 0 ? 1 : words.size() / length;
  batch_contexts_.assign(count, kRootContext);
  ContextId* contexts = batch_contexts_.data();
  for (int column = 0; column < length; ++column) {
    for (size_t i = 0; i < count; ++i) {
      tree_.Prefetch(contexts[i], words[i * length + column]);
    }
    for (size_t i = 0; i < count; ++i) {
      contexts[i] = tree_.FindOrAdd(contexts[i], words[i * length + column]);
    }
  }
}

NgramCompiler::Record* NgramCompiler::AppendRecords(size_t count) {
  constexpr uint64_t kMaxBlock = (4 << 20) / sizeof(Record);
  record_count_ += count;
  CheckSlotCount(record_count_);
  if (records_.empty() ||
      records_.back().size() + count > records_.back().capacity()) {
    records_.emplace_back().reserve(
        std::max<size_t>(count, std::min(4 * record_count_, kMaxBlock)));
  }
  LargeVector<Record>& block = records_.back();
  block.resize(block.size() + count);
  return &block[block.size() - count];
}

std::shared_ptr<const NgramModel> NgramCompiler::Finish(
    const Heartbeat& heartbeat) {
  Pacer pacer(heartbeat);
  GroupArcs(pacer);
  SortArcs(pacer);

  LinkContexts(pacer);
  LinkArcs(pacer);
  automaton_.start = tree_.Find(kRootContext, kSentenceStart);
  tree_ = ContextTree(0);
  NgramModel::Sections sections = PackAutomaton(std::move(automaton_), pacer);
  sections.words = Vocabulary::Encode(words_);
  return std::make_shared<const NgramModel>(std::move(sections), "the model");
}

// Gives each context an arc for each of its n-grams, and one to each child.
// Until they are sorted, the former hold their n-gram's position in `next`.
void NgramCompiler::GroupArcs(Pacer& pacer) {
  CheckSlotCount(record_count_ + tree_.size());
  LargeVector<Context>& contexts = automaton_.contexts;
  contexts.assign(tree_.size(), Context{});
  backoffs_.resize(tree_.size(), 0);
  for (const LargeVector<Record>& block : records_) {
    for (const Record& record : block) ++contexts[record.context].arc_count;
    pacer.Advance(block.size());
  }
  for (ContextId child = 1; child < tree_.size(); ++child)
    ++contexts[tree_.parent(child)].arc_count;
  uint32_t total = 0;
  for (ContextId id = 0; id < contexts.size(); ++id) {
    contexts[id].backoff = BitsOf(backoffs_[id]);
    contexts[id].first_arc = total;
    total += std::exchange(contexts[id].arc_count, 0);
  }
  backoffs_ = LargeVector<float>();
  automaton_.arcs.resize(total);
  const auto place = [&](ContextId id, WordId word, uint32_t value,
                         uint32_t next) {
    Context& context = contexts[id];
    automaton_.arcs[context.first_arc + context.arc_count++] = {
        keys_.KeyOf(word), value, next};
  };
  uint32_t position = 0;
  for (LargeVector<Record>& block : records_) {
    for (const auto& [context, word, log_probability] : block) {
      place(context, word, BitsOf(log_probability), position++);
    }
    pacer.Advance(block.size());
    block = LargeVector<Record>();  // The arcs take over its memory.
  }
  for (ContextId child = 1; child < tree_.size(); ++child) {
    place(tree_.parent(child), tree_.last_word(child), kUnlistedValue, child);
    pacer.Advance();
  }
}

// Also merges the two arcs of an n-gram that is a context.
void NgramCompiler::SortArcs(Pacer& pacer) {
  ArcSorter sorter(keys_);
  Arc* const arcs = automaton_.arcs.data();
  uint32_t kept = 0;
  for (ContextId id = 0; id < tree_.size(); ++id) {
    Context& context = automaton_.contexts[id];
    const uint32_t count = context.arc_count;
    const Arc* sorted = sorter.Sorted(arcs + context.first_arc, count);
    context.first_arc = kept;
    for (uint32_t i = 0; i < count;) {
      Arc merged = {sorted[i].key, kUnlistedValue, kRootContext};
      const Arc* listed = nullptr;
      do {
        const Arc& arc = sorted[i];
        if (arc.value == kUnlistedValue) {
          merged.next = arc.next;
        } else if (listed == nullptr) {
          listed = &arc;
          merged.value = arc.value;
        } else {
          FailOnRepeat(id, keys_.WordOf(arc.key),
                       std::max(arc.next, listed->next));
        }
      } while (++i < count && sorted[i].key == merged.key);
      arcs[kept++] = merged;
    }
    context.arc_count = kept - context.first_arc;
    pacer.Advance(1 + count);
  }
  automaton_.arcs.resize(kept);
}

// Sorts the contexts into levels, and finds where each backs off to.
void NgramCompiler::LinkContexts(Pacer& pacer) {
  auto& levels = automaton_.levels;
  levels.resize(order_);
  levels[0] = {kRootContext};
  std::vector<uint8_t> lengths(tree_.size(), 0);
  for (ContextId id = 1; id < tree_.size(); ++id) {
    lengths[id] = lengths[tree_.parent(id)] + 1;
    levels[lengths[id]].push_back(id);
  }
  for (int length = 2; length < order_; ++length) {
    for (const ContextId id : levels[length]) {
      automaton_.contexts[id].suffix = LongestContext(
          automaton_.contexts[tree_.parent(id)].suffix, tree_.last_word(id));
      pacer.Advance();
    }
  }
}

// Points each arc that has no child to lead to at its n-gram's longest suffix
// among the contexts.
void NgramCompiler::LinkArcs(Pacer& pacer) {
  std::pair<Arc*, ContextId> waiting[NgramBatch::kGoodSize];
  size_t waiting_count = 0;
  const auto link_waiting = [&] {
    for (size_t i = 0; i < waiting_count; ++i) {
      const auto [arc, suffix] = waiting[i];
      arc->next = LongestContext(suffix, keys_.WordOf(arc->key));
    }
    pacer.Advance(std::exchange(waiting_count, 0));
  };
  for (ContextId id = 1; id < tree_.size(); ++id) {
    const Context context = automaton_.contexts[id];
    Arc* const arcs = automaton_.arcs.data() + context.first_arc;
    for (Arc* arc = arcs; arc < arcs + context.arc_count; ++arc) {
      tree_.Prefetch(context.suffix, keys_.WordOf(arc->key));
      waiting[waiting_count] = {arc, context.suffix};
      waiting_count += arc->next == kRootContext;
      if (waiting_count == std::size(waiting)) link_waiting();
    }
  }
  link_waiting();
}

// The longest context that `context` followed by `word` ends with.
inline ContextId NgramCompiler::LongestContext(ContextId context,
                                               WordId word) const {
  for (; context != kRootContext;
       context = automaton_.contexts[context].suffix) {
    const ContextId child = tree_.Find(context, word);
    if (child != kRootContext) return child;
  }
  return tree_.Find(kRootContext, word);
}

void NgramCompiler::FailOnRepeat(ContextId context, WordId word,
                                 uint32_t position) const {
  std::string text(words_.Spelling(word));
  for (ContextId id = context; id != kRootContext; id = tree_.parent(id)) {
    text = Concat(words_.Spelling(tree_.last_word(id)), " ", text);
  }
  throw RepeatedNgram(Concat(Quote(text), " is listed twice"), position);
}

}  // namespace tfal::lm
