// Finds phrases among all the paths of a lattice.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_

#include <cstdint>
#include <memory>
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
  };
  using Trie = ByteTrie<Phrases>;
  // The beginning of a phrase, on some of the paths.
  struct Match {
    Trie::Node node;
    int32_t start;
    double probability;
  };

  void Read(const Word& word, double probability, std::vector<Match>& matches,
            std::vector<Hit>& hits) const;

  const HotwordKeys& keys_;
  Trie trie_;
  std::vector<int32_t> phrases_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_PHRASE_FINDER_H_
