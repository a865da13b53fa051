// Finds phrases among all the paths of a lattice.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/align/hits.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotwords.h"

namespace tfal::ctc {

// Phrases match as hotwords do. Immutable.
class PhraseFinder {
 public:
  // `keys` must outlive the finder.
  PhraseFinder(const std::vector<Hotword>& phrases, const HotwordKeys& keys);

  // By time. Throws InvalidArgument unless `threshold` is in [0, 1].
  std::vector<Hit> Find(const Lattice& lattice, double threshold,
                        const Heartbeat& heartbeat = {}) const;

 private:
  struct Phrases {
    int32_t begin = 0;  // In phrases_, of those whose key ends here.
    int32_t end = 0;
    std::optional<bool> binds;  // If a bond's key ends here.
  };
  using Trie = ByteTrie<Phrases>;
  using Nodes = std::vector<Trie::Node>;
  // A bond that reaches across an edge of a phrase, as far as it is spelled.
  struct Crossing {
    Trie::Node node;
    bool binds = false;  // Whether the longest that it completed since does.

    bool operator==(const Crossing& other) const {
      return node == other.node && binds == other.binds;
    }
  };
  // The beginning of a phrase, on some of the paths.
  struct Match {
    Trie::Node node;
    int32_t start;
    double probability;
    Nodes bonds = {};  // Those that are partly spelled.
    // If one of these binds when it can grow no more, the phrase is no hit.
    std::vector<Crossing> crossings = {};
    int32_t end = -1;  // Of a whole phrase, which only waits for those.
  };
  // What some paths have come to. A match that starts at -1 has no phrase. It
  // stands for those of the paths that end inside a possible bond.
  using Matches = std::vector<Match>;

  void BeginAtEdge(int32_t start, double probability, Matches& matches) const;
  static void Cross(const Nodes& bonds, Match& match);
  bool Advance(char byte, Match& match) const;
  void Read(const Word& word, double probability, Matches& matches,
            std::vector<Hit>& hits) const;
  void Note(const Match& match, std::vector<Hit>& hits) const;

  const HotwordKeys& keys_;
  Trie trie_;
  Trie::Node first_of_bonds_;  // The root, if there are none.
  std::vector<int32_t> phrases_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_
