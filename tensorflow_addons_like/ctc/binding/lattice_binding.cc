#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include <tuple>

#include "tensorflow_addons_like/core/util/ctc/align/pattern_finder.h"
#include "tensorflow_addons_like/core/util/ctc/align/phrase_finder.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/rare_words.h"
#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

namespace tfal::python {
namespace {

// Its arcs become Python's when they are first read.
struct LatticeResult {
  ctc::Lattice lattice;
  std::shared_ptr<const ctc::Decoder> decoder;
  std::shared_ptr<const ctc::Hotwords> hotwords;
};

using Patterns = std::vector<ctc::Pattern>;

// Phrases and patterns that are ready for one decoder.
struct Finder {
  Finder(const ctc::Decoder& decoder, const std::vector<ctc::Hotword>& phrases,
         Patterns patterns)
      : hotwords(decoder.CompileForFinding(phrases)),
        finder(phrases, hotwords->keys()),
        patterns(std::move(patterns)) {}

  std::shared_ptr<const ctc::Hotwords> hotwords;
  ctc::PhraseFinder finder;
  Patterns patterns;
};

// As _word_graph.py unpacks them.
nb::bytes Pack(const std::vector<ctc::Token>& tokens) {
  struct Packed {
    int32_t label, start, end;
    float confidence;
  };
  std::vector<Packed> packed;
  for (const ctc::Token& token : tokens) {
    packed.push_back({token.label, token.start, token.end, token.confidence()});
  }
  return nb::bytes(packed.data(), packed.size() * sizeof(Packed));
}

nb::tuple ContentsOf(const LatticeResult& self) {
  const ctc::Labels& labels = *self.decoder->text_labels();
  const ctc::Weights& weights = self.decoder->spec().weights;
  const ctc::Respeller respeller =
      self.decoder->RespellerWith(self.hotwords.get());
  const nb::str space(" ");
  const nb::str joiner(labels.joiner().data(), labels.joiner().size());
  nb::list arcs;
  for (const ctc::Lattice::Arc& arc : self.lattice.arcs) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const ctc::Lattice::Said said = self.lattice.Read(arc, labels, respeller);
    arcs.append(nb::make_tuple(
        arc.source, arc.target, said.after_space ? space : joiner, said.text,
        nb::tuple(ToPython(said.words)), Pack(said.tokens), arc.score,
        arc.acoustic_score, arc.lm_score, arc.hotword_score, arc.probability,
        nb::tuple(ToPython(said.discards))));
  }
  const ctc::Labels& classes = self.decoder->labels();
  nb::list names, spellings;
  for (int label = 0; label < classes.size(); ++label) {
    names.append(classes.names()[label]);
    const std::string& spelling = classes.spelling(label);
    spellings.append(nb::bytes(spelling.data(), spelling.size()));
  }
  return nb::make_tuple(arcs, names, weights.lm_weight, weights.word_bonus,
                        spellings, classes.joiner());
}

nb::tuple Search(std::shared_ptr<const ctc::Decoder> decoder,
                 const Matrix& matrix,
                 std::shared_ptr<const ctc::Hotwords> hotwords) {
  const ctc::Emissions emissions = ViewOf(matrix);
  auto [best, lattice] = [&] {
    const WithoutGil released;
    return decoder->DecodeLattice(emissions, hotwords.get(),
                                  InterruptHeartbeat());
  }();
  return nb::make_tuple(Result{std::move(best), decoder->spec().labels},
                        LatticeResult{std::move(lattice), decoder, hotwords});
}

// Gives the search's result, for its warning, the phrases' hits, and those of
// the patterns.
nb::tuple Find(const Finder& self, const ctc::Decoder& decoder,
               const Matrix& matrix, double threshold, double most_lag) {
  const ctc::Emissions emissions = ViewOf(matrix);
  Result result = {{}, decoder.spec().labels};
  std::vector<ctc::Hit> hits;
  std::vector<ctc::Matches> matches;
  {
    const WithoutGil released;
    const Heartbeat heartbeat = InterruptHeartbeat();
    ctc::Lattice lattice;
    std::tie(result.hypothesis, lattice) = decoder.DecodeLattice(
        emissions, self.hotwords.get(), heartbeat, most_lag);
    hits = self.finder.Find(lattice, threshold, heartbeat);
    for (const ctc::Pattern& pattern : self.patterns) {
      matches.push_back(ctc::FindPattern(
          pattern, lattice, *decoder.text_labels(),
          decoder.RespellerWith(nullptr), threshold, heartbeat));
    }
  }
  nb::list rows;
  for (const ctc::Hit& hit : hits) {
    rows.append(
        nb::make_tuple(hit.phrase, hit.start, hit.end, hit.probability));
  }
  nb::list matched;
  for (const auto& [texts, found] : matches) {
    for (const ctc::Hit& hit : found) {
      matched.append(nb::make_tuple(texts[hit.phrase], hit.start, hit.end,
                                    hit.probability));
    }
  }
  return nb::make_tuple(std::move(result), rows, matched);
}

}  // namespace

void BindLattice(nb::module_& module) {
  nb::class_<LatticeResult>(module, "Lattice").def("contents", &ContentsOf);
  module.def("lattice", &Search, nb::arg(), nb::arg(), nb::arg().none());
  module.attr("MOST_ON_A_GUESS") = ctc::kMostOnAGuess;
  nb::class_<Finder>(module, "Finder")
      .def(
          "__init__",
          [](Finder* self, const ctc::Decoder& decoder, const nb::list& rows,
             const nb::list& regexes) {
            const std::vector<ctc::Hotword> phrases = HotwordsOf(rows);
            Patterns patterns;
            for (const nb::handle row : regexes) {
              patterns.push_back({nb::cast<const ctc::Regex&>(row[0]),
                                  nb::cast<bool>(row[1]),
                                  nb::cast<bool>(row[2])});
            }
            const WithoutGil released;
            new (self) Finder(decoder, phrases, std::move(patterns));
          },
          nb::keep_alive<1, 2>())
      .def_prop_ro("warning",
                   [](const Finder& self) { return self.hotwords->warning(); })
      .def("pays",
           [](const Finder& self, const nb::list& rows) {
             nb::list paid;
             for (const ctc::Hotword& phrase : HotwordsOf(rows)) {
               paid.append(ctc::IsPaid(phrase, *self.hotwords));
             }
             return paid;
           })
      .def("find", &Find);
}

}  // namespace tfal::python
