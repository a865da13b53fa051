#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/pattern_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/lexicon.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/phones.h"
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
    for (const nb::handle arc : nb::cast<nb::tuple>(state[1])) {
      automaton.AddArc(PairOf<SparseAutomaton::Arc>(arc));
    }
  }
  new (self) ctc::Regex(std::move(source), std::move(unspelled),
                        std::move(classes), std::move(automaton));
}

void MakeLexicon(ctc::Lexicon* self, const nb::list& words,
                 const nb::list& phones, const nb::list& entries) {
  using Entry = ctc::Lexicon::Entry;
  const auto index = [](nb::handle number) {
    return nb::cast<uint32_t>(number);
  };
  const auto entry = [&](nb::handle given) {
    return Entry{index(given[0]), nb::cast<double>(given[1]),
                 VectorOf<uint32_t>(nb::cast<nb::list>(given[2]), index)};
  };
  new (self) ctc::Lexicon(VectorOf<std::string>(words, Utf8Of),
                          VectorOf<std::string>(phones, Utf8Of),
                          VectorOf<Entry>(entries, entry));
}

nb::list ListEntries(const ctc::Lexicon& lexicon) {
  const nb::object phones = nb::cast(lexicon.phones());
  nb::list entries;
  for (const ctc::Lexicon::Entry& entry : lexicon.entries()) {
    nb::list names;
    for (const uint32_t phone : entry.phones) names.append(phones[phone]);
    entries.append(
        nb::make_tuple(lexicon.words()[entry.word], entry.probability, names));
  }
  return entries;
}

nb::list ListLabels(const ctc::Phones& phones, const ctc::Lexicon& lexicon) {
  nb::list entries;
  for (const ctc::Lexicon::Entry& entry : lexicon.entries()) {
    const std::vector<int32_t> labels = phones.LabelsOf(entry);
    if (labels.empty()) continue;
    entries.append(nb::make_tuple(lexicon.words()[entry.word], labels));
  }
  return entries;
}

}  // namespace

void BindConstraints(nb::module_& module) {
  module.def("characters_of", &ctc::CharactersOf);
  nb::class_<ctc::Regex>(module, "Regex")
      .def("__init__", &MakeRegex)
      .def_prop_ro("source", &ctc::Regex::source)
      .def_prop_ro("unspelled", &ctc::Regex::unspelled);

  nb::class_<ctc::Lexicon>(module, "Lexicon")
      .def("__init__", &MakeLexicon)
      .def("__len__",
           [](const ctc::Lexicon& self) { return self.words().size(); })
      .def("words", &ctc::Lexicon::words)
      .def("entries", &ListEntries);
  nb::class_<ctc::Phones>(module, "Phones")
      .def(nb::init<const ctc::Lexicon&, const ctc::Labels&>())
      .def_prop_ro("pauses", &ctc::Phones::pauses)
      .def_prop_ro("has_separator", &ctc::Phones::has_separator)
      .def("first_alike", &ctc::Phones::FirstAlike)
      .def("entries", &ListLabels);
}

}  // namespace tfal::python
