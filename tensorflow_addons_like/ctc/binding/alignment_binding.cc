#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tuple>

#include "tensorflow_addons_like/core/util/ctc/align/alignment.h"
#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

namespace tfal::python {
namespace {

using ctc::Keys;

void MakeScript(ctc::Script* self, const nb::bytes& bytes,
                const nb::list& optional, const nb::list& gaps,
                const nb::list& breaks, const nb::list& skips) {
  const auto skip = [](nb::handle item) {
    const auto [from, to, cost] =
        nb::cast<std::tuple<int32_t, int32_t, float>>(item);
    return ctc::Script::Skip{from, to, cost};
  };
  const auto position = [](nb::handle item) { return nb::cast<int32_t>(item); };
  new (self) ctc::Script{
      std::string(ViewOf(bytes)), VectorOf<int32_t>(optional, position),
      VectorOf<int32_t>(gaps, position), VectorOf<int32_t>(breaks, position),
      VectorOf<ctc::Script::Skip>(skips, skip)};
}

auto Align(const Keys& keys, const ctc::Script& script, const Matrix& matrix,
           ctc::InputType input_type, const ctc::AlignmentEffort& effort) {
  const ctc::Emissions emissions = ViewOf(matrix);
  const WithoutGil released;
  const ctc::Alignment alignment = ctc::Align(
      keys, script, emissions, input_type, effort, InterruptHeartbeat());
  std::vector<std::tuple<int, int, int, float, int, int>> tokens;
  for (const ctc::Token& token : alignment.tokens) {
    const auto [begin, end] = alignment.letters[tokens.size()];
    tokens.emplace_back(token.label, token.start, token.end, token.confidence(),
                        begin, end);
  }
  std::vector<std::tuple<int, int, int, float>> in_gaps;
  for (const ctc::Token& token : alignment.in_gaps) {
    in_gaps.emplace_back(token.label, token.start, token.end,
                         token.confidence());
  }
  const ctc::Discard worst = alignment.worst_discard;
  return std::make_tuple(
      std::move(tokens), std::move(in_gaps), alignment.score, alignment.settled,
      alignment.guessed_frames,
      std::pair(worst.frame, std::exp(worst.log_probability)));
}

auto FindMismatches(const Keys& keys, const ctc::Script& script,
                    const Matrix& matrix, ctc::InputType input_type) {
  const ctc::Emissions emissions = ViewOf(matrix);
  const WithoutGil released;
  std::vector<std::tuple<int, int, int, int, int, bool>> tuples;
  for (const ctc::Mismatch& found : ctc::FindMismatches(
           keys, script, emissions, input_type, InterruptHeartbeat())) {
    tuples.emplace_back(found.start, found.end, found.first_position,
                        found.end_position, found.heard, found.unspoken);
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
  module.def("align", &Align);
  module.def("find_mismatches", &FindMismatches);
}

}  // namespace tfal::python
