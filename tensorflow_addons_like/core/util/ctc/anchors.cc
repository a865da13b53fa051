#include "tensorflow_addons_like/core/util/ctc/anchors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <unordered_map>

namespace tfal::ctc {
namespace {

constexpr double kSeedBits = 20;
constexpr int kMaxSeedSize = 32;
// A seed that the text holds more often says little, and costs the most.
constexpr size_t kMaxSeedRepeats = 128;

// Enough letters for about kSeedBits of information: 5 in English.
int SeedSize(std::string_view text) {
  std::array<int64_t, 256> counts = {};
  for (const char byte : text) ++counts[static_cast<uint8_t>(byte)];
  double bits = 0;
  for (const double count : counts) {
    if (count > 0) bits -= count / text.size() * std::log2(count / text.size());
  }
  return std::ceil(kSeedBits / std::max(bits, kSeedBits / kMaxSeedSize));
}

// The longest chain of equal seeds that is in order on both sides, by Hunt and
// Szymanski's method.
std::vector<Anchor> ChainSeeds(std::string_view heard, std::string_view written,
                               int32_t size, const Heartbeat& heartbeat) {
  std::unordered_map<std::string_view, std::vector<int32_t>> offsets;
  for (int32_t at = static_cast<int32_t>(written.size()) - size; at >= 0;
       --at) {
    offsets[written.substr(at, size)].push_back(at);
  }
  struct Link {
    int32_t heard, written;
    int64_t previous;
  };
  std::vector<Link> links;
  // By a chain's length: the earliest offset at which one ends, and its link.
  std::vector<int32_t> ends;
  std::vector<int64_t> last_links;
  for (size_t at = 0; at + size <= heard.size(); ++at) {
    if (heartbeat && at % 1024 == 0) heartbeat();
    const auto found = offsets.find(heard.substr(at, size));
    if (found == offsets.end() || found->second.size() > kMaxSeedRepeats) {
      continue;
    }
    for (const int32_t offset : found->second) {
      const size_t length =
          std::lower_bound(ends.begin(), ends.end(), offset) - ends.begin();
      if (length == ends.size()) {
        ends.emplace_back();
        last_links.emplace_back();
      } else if (ends[length] == offset) {
        continue;
      }
      ends[length] = offset;
      last_links[length] = links.size();
      links.push_back({static_cast<int32_t>(at), offset,
                       length == 0 ? -1 : last_links[length - 1]});
    }
  }
  std::vector<Anchor> seeds;
  for (int64_t link = ends.empty() ? -1 : last_links.back(); link >= 0;
       link = links[link].previous) {
    seeds.push_back({links[link].heard, links[link].written, size});
  }
  std::reverse(seeds.begin(), seeds.end());
  return seeds;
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
                              return run.size < 2 * seed_size - 2;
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
