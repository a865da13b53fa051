#include "tensorflow_addons_like/core/util/lm/estimate/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tensorflow_addons_like/core/util/base/limits.h"

namespace tfal::lm {
namespace {

// Gives a context its back-off weight and its arcs their probabilities, which
// hold their counts until now. All of a pruned n-gram's count goes to the
// back-off, so the n-grams that stay keep their discounted share.
template <typename ShorterProbability>
void Interpolate(const std::array<double, 4>& discounts, double pruned,
                 ShorterProbability shorter, Estimate::Context& context) {
  double total = pruned;
  double freed = pruned;
  for (Estimate::Arc& arc : context.arcs) {
    const double discount =
        discounts[static_cast<int>(std::min(arc.probability, 3.0))];
    total += arc.probability;
    freed += discount;
    arc.probability -= discount;
  }
  for (Estimate::Arc& arc : context.arcs) {
    arc.probability = (arc.probability + freed * shorter(arc)) / total;
  }
  context.backoff = freed / total;
}

// The arc of `word`, which is at `first` or later. Which half it is in cannot
// be predicted, so this has no branch.
uint32_t FindArc(const std::vector<Estimate::Arc>& arcs, uint32_t first,
                 WordId word) {
  for (uint32_t count = arcs.size() - first; count > 1; count -= count / 2) {
    first += arcs[first + count / 2].word <= word ? count / 2 : 0;
  }
  return first;
}

}  // namespace

float Log10(double value) {
  return value > 0 ? std::min(std::log10(value), 0.0) : kLogOfZero;
}

Estimate::Discounts Estimate::EstimateDiscounts(const CountsOfCounts& n) {
  // For text too small or too repetitive to estimate them from.
  constexpr Discounts kFallback = {0, 0.5, 1, 1.5};
  if (std::min({n[1], n[2], n[3]}) == 0) return kFallback;
  const double y = n[1] / (n[1] + 2.0 * n[2]);
  Discounts discounts = {};
  for (int k = 1; k <= 3; ++k) {
    discounts[k] = k - (k + 1) * y * n[k + 1] / n[k];
    if (discounts[k] <= 0) return kFallback;
  }
  return discounts;
}

Estimate::Estimate(Counts counts, Bytes words,
                   std::shared_ptr<Workspace> workspace)
    : shards_(std::move(counts.shards)),
      sizes_(std::move(counts.sizes)),
      words_(std::move(words)),
      workspace_(std::move(workspace)) {
  for (const CountsOfCounts& n : counts.counts_of_counts) {
    discounts_.push_back(EstimateDiscounts(n));
  }
  const WordId size = sizes_[0];
  root_.arcs.reserve(size);
  for (WordId word = 0; word < size; ++word) {
    root_.arcs.push_back({word, 0, static_cast<double>(counts.unigrams[word])});
  }
  const double pruned = std::accumulate(counts.unigrams.begin() + size,
                                        counts.unigrams.end(), 0.0);
  // Unigrams fall back on equal shares for all words but <s>.
  Interpolate(
      discounts_[0], pruned, [size](const Arc&) { return 1.0 / (size - 1); },
      root_);
  root_.arcs[kSentenceStart].probability = 0;
}

uint64_t Estimate::CountUpTo(int length) const {
  return std::accumulate(
      sizes_.begin(), sizes_.begin() + std::min(length, order()), uint64_t{0});
}

class Estimate::Walker {
 public:
  Walker(const Estimate& estimate, const Shard& shard, size_t max_length,
         Pacer& pacer, const Visit& visit)
      : estimate_(estimate), pacer_(pacer), visit_(visit) {
    for (size_t i = 0; i < std::min(max_length, shard.size()); ++i) {
      levels_.push_back({Spool::Reader(shard[i].contexts),
                         Spool::Reader(shard[i].arcs),
                         {static_cast<int>(i + 1), words_, 1, {}}});
    }
  }

  void Run() {
    while (!levels_.empty() && !levels_[0].contexts.done()) {
      if (!VisitNextChild(estimate_.root_)) return;
    }
  }

 private:
  struct Position {
    Spool::Reader contexts;
    Spool::Reader arcs;
    Context context;
  };

  bool VisitNextChild(const Context& parent) {
    Position& level = levels_[parent.length];
    Context& context = level.context;
    const Level::Context head = Level::ReadContext(level.contexts);
    words_[parent.length] = head.first_word;
    context.arcs.clear();
    uint32_t shorter = 0;
    for (uint32_t i = 0; i < head.arc_count; ++i) {
      const WordId word = level.arcs.Get();
      shorter = parent.length == 0 ? word : FindArc(parent.arcs, shorter, word);
      context.arcs.push_back(
          {word, shorter, static_cast<double>(level.arcs.Get())});
      pacer_.Advance();
    }
    if (head.arc_count > 0) {
      Interpolate(
          estimate_.discounts_[context.length], head.pruned,
          [&](const Arc& arc) { return parent.arcs[arc.shorter].probability; },
          context);
      if (!visit_(context)) return false;
    }
    if (&level == &levels_.back()) return true;
    for (uint32_t i = 0; i < head.children; ++i) {
      if (!VisitNextChild(context)) return false;
    }
    return true;
  }

  const Estimate& estimate_;
  Pacer& pacer_;
  const Visit& visit_;
  WordId words_[kMaxOrder] = {};
  std::vector<Position> levels_;
};

void Estimate::Walk(size_t shard, int max_length, Pacer& pacer,
                    const Visit& visit) const {
  Walker(*this, shards_[shard], max_length, pacer, visit).Run();
}

}  // namespace tfal::lm
