#include "tensorflow_addons_like/core/util/ctc/align/anchors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace tfal::ctc {
namespace {

constexpr double kSeedBits = 20;
// In a long text a seed needs this many more than the text's own length has.
constexpr double kSpareSeedBits = 4;
constexpr int kMaxSeedSize = 32;
// A seed that the text holds more often says little, and costs the most.
constexpr size_t kMaxSeedRepeats = 128;
// Keeps a text in one piece when its phrases are also spoken elsewhere.
constexpr int32_t kJumpCost = 12;

// Enough letters for about kSeedBits of information: 5 in English.
int SeedSize(std::string_view text) {
  std::array<int64_t, 256> counts = {};
  for (const char byte : text) ++counts[static_cast<uint8_t>(byte)];
  const double known =
      text.size() -
      std::exchange(counts[static_cast<uint8_t>(Letters::kUnknown)], 0);
  double bits = 0;
  for (const double count : counts) {
    if (count > 0) bits -= count / known * std::log2(count / known);
  }
  const double wanted =
      std::max(kSeedBits, std::log2(text.size() + 1) + kSpareSeedBits);
  return std::ceil(wanted / std::max(bits, wanted / kMaxSeedSize));
}

int32_t ShortestRun(int32_t seed_size) { return 2 * seed_size - 2; }

// Whether the equal letters around these two offsets number `size` or more.
bool IsInRun(std::string_view heard, size_t at, std::string_view written,
             size_t offset, size_t size) {
  for (size_t back = 1; back < size && at > 0 && offset > 0 &&
                        heard[at - 1] == written[offset - 1];
       ++back) {
    --at, --offset;
  }
  return at + size <= heard.size() &&
         heard.substr(at, size) == written.substr(offset, size);
}

// Finds the best chain of seeds that is in order on both sides. Each seed earns
// 1, and a jump to a distant diagonal costs kJumpCost.
class Chainer {
 public:
  Chainer(int32_t heard_size, int32_t written_size)
      : written_size_(written_size),
        best_before_(written_size + 2),
        best_in_lane_((int64_t{heard_size} + written_size) / kLaneWidth +
                      2 * kNearLanes + 1) {}

  // In rising order of `heard`, and then in falling order of `written`.
  void Add(int32_t heard, int32_t written) {
    int64_t previous = BestBefore(written);
    int32_t score = links_[previous].score - kJumpCost;
    if (score <= 0) previous = score = 0;
    const int64_t lane =
        (int64_t{heard} - written + written_size_) / kLaneWidth + kNearLanes;
    for (int64_t near = lane - kNearLanes; near <= lane + kNearLanes; ++near) {
      const Link& link = links_[best_in_lane_[near]];
      if (link.score > score && link.written < written) {
        previous = best_in_lane_[near];
        score = link.score;
      }
    }
    links_.push_back({heard, written, score + 1, previous});
    KeepBetter(links_.size() - 1, best_in_lane_[lane]);
    for (size_t i = written + 1; i < best_before_.size(); i += i & -i) {
      KeepBetter(links_.size() - 1, best_before_[i]);
    }
  }

  std::vector<Anchor> BestChain(int32_t seed_size) const {
    std::vector<Anchor> seeds;
    for (int64_t link = BestBefore(written_size_); link != 0;
         link = links_[link].previous) {
      seeds.push_back({links_[link].heard, links_[link].written, seed_size});
    }
    std::reverse(seeds.begin(), seeds.end());
    return seeds;
  }

 private:
  // A lane is this many neighbouring diagonals.
  static constexpr int32_t kLaneWidth = 16;
  static constexpr int32_t kNearLanes = kMaxDrift / kLaneWidth;

  struct Link {
    int32_t heard, written, score;
    int64_t previous;
  };

  void KeepBetter(int64_t link, int64_t& best) const {
    if (links_[link].score > links_[best].score) best = link;
  }

  int64_t BestBefore(int32_t written) const {
    int64_t best = 0;
    for (int32_t i = written; i > 0; i -= i & -i) {
      KeepBetter(best_before_[i], best);
    }
    return best;
  }

  const int32_t written_size_;
  std::vector<Link> links_ = {{}};    // Link 0 is the empty chain.
  std::vector<int64_t> best_before_;  // A Fenwick tree over the text's offsets.
  std::vector<int64_t> best_in_lane_;
};

std::vector<Anchor> ChainSeeds(std::string_view heard, std::string_view written,
                               int32_t size, const Heartbeat& heartbeat) {
  std::unordered_map<std::string_view, std::vector<int32_t>> offsets;
  for (int32_t at = static_cast<int32_t>(written.size()) - size; at >= 0;
       --at) {
    offsets[written.substr(at, size)].push_back(at);
  }
  Chainer chainer(heard.size(), written.size());
  for (size_t at = 0; at + size <= heard.size(); ++at) {
    if (heartbeat && at % 1024 == 0) heartbeat();
    const auto found = offsets.find(heard.substr(at, size));
    if (found == offsets.end() || found->second.size() > kMaxSeedRepeats) {
      continue;
    }
    for (const int32_t offset : found->second) {
      if (IsInRun(heard, at, written, offset, ShortestRun(size))) {
        chainer.Add(at, offset);
      }
    }
  }
  return chainer.BestChain(size);
}

int32_t Drift(const Anchor& a, const Anchor& b) {
  return std::abs((a.heard - a.written) - (b.heard - b.written));
}

}  // namespace

std::vector<Anchor> FindAnchors(const Letters& heard, const Letters& written,
                                const Heartbeat& heartbeat) {
  const int32_t seed_size = SeedSize(written.bytes);
  std::vector<Anchor> runs;
  for (const Anchor& seed :
       ChainSeeds(heard.bytes, written.bytes, seed_size, heartbeat)) {
    Anchor* const last = runs.empty() ? nullptr : &runs.back();
    if (last == nullptr ||
        (seed.heard >= last->heard + last->size &&
         seed.written >= last->written + last->size &&
         (Drift(seed, *last) != 0 || seed.heard > last->heard + last->size))) {
      runs.push_back(seed);
    } else if (Drift(seed, *last) == 0) {
      last->size = seed.heard + seed.size - last->heard;
    }
  }
  runs.erase(std::remove_if(runs.begin(), runs.end(),
                            [seed_size](const Anchor& run) {
                              return run.size < ShortestRun(seed_size);
                            }),
             runs.end());

  // A common phrase matches by chance, but then no neighbour agrees with it.
  std::vector<Anchor> anchors;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].size >= 5 * seed_size ||
        (i > 0 && Drift(runs[i], runs[i - 1]) < kMaxDrift / 2) ||
        (i + 1 < runs.size() && Drift(runs[i], runs[i + 1]) < kMaxDrift / 2)) {
      anchors.push_back(runs[i]);
    }
  }
  return anchors;
}

}  // namespace tfal::ctc
