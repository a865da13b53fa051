#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tuple>

#include "tensorflow_addons_like/core/util/ctc/align/alignment.h"
#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

namespace tfal::python {
namespace {

using ctc::Speller;

void MakeScript(ctc::Script* self, const nb::bytes& bytes,
                const nb::list& optional, const nb::list& gaps) {
  const auto position = [](nb::handle item) { return nb::cast<int32_t>(item); };
  new (self) ctc::Script{std::string(ViewOf(bytes)),
                         VectorOf<int32_t>(optional, position),
                         VectorOf<int32_t>(gaps, position)};
}

nb::list SpellingsOf(const Speller& speller) {
  nb::list spellings;
  for (int label = 0; label < speller.labels().size(); ++label) {
    const std::string& spelling = speller.labels().spelling(label);
    spellings.append(nb::bytes(spelling.data(), spelling.size()));
  }
  return spellings;
}

auto Align(const Speller& speller, const ctc::Script& script,
           const Matrix& matrix, ctc::InputType input_type,
           const ctc::AlignmentEffort& effort) {
  const ctc::Emissions emissions = ViewOf(matrix);
  const WithoutGil released;
  const ctc::Alignment alignment = ctc::Align(
      speller, script, emissions, input_type, effort, InterruptHeartbeat());
  std::vector<std::tuple<int, int, int, float, int, int>> tokens;
  for (const ctc::Token& token : alignment.tokens) {
    const auto [begin, end] = alignment.letters[tokens.size()];
    tokens.emplace_back(token.label, token.start, token.end, token.confidence(),
                        begin, end);
  }
  return std::make_tuple(std::move(tokens), alignment.score, alignment.settled);
}

auto FindMismatches(const Speller& speller, const ctc::Script& script,
                    const Matrix& matrix, ctc::InputType input_type) {
  const ctc::Emissions emissions = ViewOf(matrix);
  const WithoutGil released;
  std::vector<std::tuple<int, int, int, int, bool>> tuples;
  for (const ctc::Mismatch& found : ctc::FindMismatches(
           speller, script, emissions, input_type, InterruptHeartbeat())) {
    tuples.emplace_back(found.start, found.end, found.first_position,
                        found.end_position, found.unspoken);
  }
  return tuples;
}

}  // namespace

void BindAlignment(nb::module_& module) {
  nb::class_<ctc::Script>(module, "Script").def("__init__", &MakeScript);
  nb::class_<ctc::AlignmentEffort>(module, "AlignmentEffort")
      .def(nb::init<>())
      .def_rw("exact_cells", &ctc::AlignmentEffort::exact_cells)
      .def_rw("cells_per_frame", &ctc::AlignmentEffort::cells_per_frame);
  nb::class_<Speller>(module, "Speller")
      .def(nb::init<std::shared_ptr<const ctc::Labels>>())
      .def("spellings", &SpellingsOf)
      .def("can_spell",
           [](const Speller& self, const std::string& text) {
             return self.CanSpell(text);
           })
      .def("align", &Align)
      .def("find_mismatches", &FindMismatches);
}

}  // namespace tfal::python
