#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <utility>

#include "tensorflow_addons_like/core/util/ctc/scoring/pattern_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/regex.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

template <typename Pair>
Pair PairOf(nb::handle pair) {
  return {nb::cast<uint32_t>(pair[0]), nb::cast<uint32_t>(pair[1])};
}

void MakeRegex(ctc::Regex* self, std::string source, std::string unspelled,
               const nb::list& ranges, const nb::list& states) {
  using Range = ctc::Regex::Range;
  std::vector<Range> classes = VectorOf<Range>(ranges, PairOf<Range>);
  SparseAutomaton automaton;
  for (const nb::handle state : states) {
    automaton.AddState(nb::cast<bool>(state[0]));
    for (const nb::handle arc : nb::cast<nb::list>(state[1])) {
      automaton.AddArc(PairOf<SparseAutomaton::Arc>(arc));
    }
  }
  new (self) ctc::Regex(std::move(source), std::move(unspelled),
                        std::move(classes), std::move(automaton));
}

}  // namespace

void BindConstraints(nb::module_& module) {
  module.def("characters_of", &ctc::CharactersOf);
  nb::class_<ctc::Regex>(module, "Regex")
      .def("__init__", &MakeRegex)
      .def_prop_ro("source", &ctc::Regex::source);
}

}  // namespace tfal::python
