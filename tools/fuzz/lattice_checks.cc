#include "tools/fuzz/lattice_checks.h"

#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/align/pattern_finder.h"
#include "tensorflow_addons_like/core/util/ctc/align/phrase_finder.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

using ctc::Lattice;

// Every node is on a path, and the arcs that leave it share its probability.
void CheckShape(const Lattice& lattice) {
  std::vector<double> leaving(lattice.nodes);
  int32_t target = 0;
  for (const Lattice::Arc& arc : lattice.arcs) {
    FUZZ_CHECK(arc.target == target || arc.target == target + 1);
    target = arc.target;
    FUZZ_CHECK(arc.source >= 0 && arc.source < target &&
               target < lattice.nodes);
    FUZZ_CHECK(std::isfinite(arc.score + arc.acoustic_score + arc.lm_score +
                             arc.hotword_score));
    FUZZ_CHECK(arc.probability >= 0 && arc.probability <= 1, arc.probability);
    leaving[arc.source] += arc.probability;
  }
  FUZZ_CHECK(target == lattice.nodes - 1);
  for (int32_t node = 0; node < target; ++node) {
    FUZZ_CHECK(std::abs(leaving[node] - 1) < 1e-9, leaving[node]);
  }
}

}  // namespace

ctc::Hypothesis CheckLattice(const ctc::Decoder& decoder,
                             const ctc::Emissions& emissions,
                             const ctc::Hotwords* hotwords) {
  auto [best, lattice] = decoder.DecodeLattice(emissions, hotwords);
  CheckShape(lattice);
  FUZZ_CHECK(lattice.arcs.empty() == (best.score == ctc::kImpossible));
  if (lattice.arcs.empty()) return std::move(best);

  const ctc::Labels& labels = *decoder.text_labels();
  // How many bytes of the best text the paths to each node can have written.
  std::vector<std::set<size_t>> written(lattice.nodes);
  written[0] = {0};
  for (const Lattice::Arc& arc : lattice.arcs) {
    const Lattice::Said said =
        lattice.Read(arc, labels, decoder.RespellerWith(hotwords));
    FUZZ_CHECK(RepairUtf8(said.text) == said.text);
    int32_t end = 0;
    for (const ctc::Token& token : said.tokens) {
      FUZZ_CHECK(token.start >= end && token.start < token.end &&
                 token.end <= emissions.frames);
      end = token.end;
    }
    const std::string lead = said.after_space ? " " : labels.joiner();
    for (const size_t size : written[arc.source]) {
      const std::string text =
          size > 0 && !said.text.empty() ? lead + said.text : said.text;
      if (best.text.compare(size, text.size(), text) == 0) {
        written[arc.target].insert(size + text.size());
      }
    }
  }
  // After a character that is cut short, a whole text gets no joiner.
  if (labels.has_bytes() && !labels.joiner().empty()) return std::move(best);
  FUZZ_CHECK(written.back().count(best.text.size()), "no path says '",
             best.text, "'");
  return std::move(best);
}

void CheckFinding(const ctc::Decoder& decoder, const ctc::Emissions& emissions,
                  const std::vector<ctc::Hotword>& phrases, double threshold) {
  const auto hotwords = decoder.CompileForFinding(phrases);
  const Lattice lattice =
      decoder.DecodeLattice(emissions, hotwords.get()).second;
  const auto check = [&](const std::vector<ctc::Hit>& hits, size_t count) {
    int32_t start = 0;
    for (const ctc::Hit& hit : hits) {
      FUZZ_CHECK(hit.phrase >= 0 && size_t(hit.phrase) < count);
      FUZZ_CHECK(hit.start >= start && hit.start < hit.end &&
                 hit.end <= emissions.frames);
      FUZZ_CHECK(hit.probability >= threshold && hit.probability <= 1,
                 hit.probability);
      start = hit.start;
    }
  };
  check(ctc::PhraseFinder(phrases, hotwords->keys()).Find(lattice, threshold),
        phrases.size());

  SparseAutomaton pairs;  // (..)+
  for (const uint32_t next : {1, 2, 1}) {
    pairs.AddState(pairs.size() == 2);
    pairs.AddArc({0, next});
  }
  const auto [texts, hits] = ctc::FindPattern(
      {{"(..)+", "", {{0, 0}}, std::move(pairs)}}, lattice,
      *decoder.text_labels(), decoder.RespellerWith(nullptr), threshold);
  check(hits, texts.size());
}

}  // namespace tfal::fuzz
