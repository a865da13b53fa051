// Hypotheses and streams.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

namespace tfal::python {
namespace {

template <auto kField>
auto FieldOf(const Result& result) -> decltype((result.hypothesis.*kField)) {
  return result.hypothesis.*kField;
}

nb::list LabelsOf(const Result& result) {
  nb::list labels;
  for (const ctc::Token& token : result.hypothesis.tokens) {
    labels.append(token.label);
  }
  return labels;
}

nb::list TokensOf(const Result& result) {
  nb::list tokens;
  for (const ctc::Token& token : result.hypothesis.tokens) {
    tokens.append(nb::make_tuple(result.labels->names()[token.label],
                                 token.start, token.end, token.confidence()));
  }
  return tokens;
}

nb::list SpellingsOf(const Result& result) {
  nb::list spellings;
  for (const ctc::Token& token : result.hypothesis.tokens) {
    const std::string& spelling = result.labels->spelling(token.label);
    spellings.append(nb::bytes(spelling.data(), spelling.size()));
  }
  return spellings;
}

}  // namespace

nb::list ToPython(const std::vector<ctc::Discard>& discards) {
  nb::list list;
  for (const ctc::Discard& discard : discards) {
    list.append(
        nb::make_tuple(discard.frame, std::exp(discard.log_probability)));
  }
  return list;
}

nb::list ToPython(const std::vector<ctc::Word>& words) {
  nb::list list;
  for (const ctc::Word& word : words) {
    list.append(
        nb::make_tuple(word.text, word.start, word.end, word.confidence));
  }
  return list;
}

void BindResults(nb::module_& module) {
  using ctc::Hypothesis;
  nb::class_<Result>(module, "Result")
      .def_prop_ro("text", &FieldOf<&Hypothesis::text>)
      .def_prop_ro("score", &FieldOf<&Hypothesis::score>)
      .def_prop_ro("acoustic_score", &FieldOf<&Hypothesis::acoustic_score>)
      .def_prop_ro("lm_score", &FieldOf<&Hypothesis::lm_score>)
      .def_prop_ro("hotword_score", &FieldOf<&Hypothesis::hotword_score>)
      .def_prop_ro("warning", &FieldOf<&Hypothesis::warning>)
      .def_prop_ro("labels", &LabelsOf)
      .def_prop_ro("tokens", &TokensOf)
      .def_prop_ro("spellings", &SpellingsOf)
      .def_prop_ro("joiner",
                   [](const Result& self) { return self.labels->joiner(); })
      .def_prop_ro(
          "discards",
          [](const Result& self) { return ToPython(self.hypothesis.discards); })
      .def_prop_ro("words", [](const Result& self) {
        return ToPython(ctc::WordsOf(*self.labels, self.hypothesis));
      });

  nb::class_<ctc::Partial>(module, "Partial")
      .def_prop_ro("warning", &ctc::Partial::warning)
      .def_prop_ro("silent_frames", &ctc::Partial::silent_frames)
      .def("text", &ctc::Partial::Text)
      .def("stable", &ctc::Partial::Stable)
      .def("new_words",
           [](const ctc::Partial& self) { return ToPython(self.new_words()); });

  nb::class_<ctc::Stream>(module, "Stream")
      .def(nb::init<std::shared_ptr<const ctc::Decoder>,
                    std::shared_ptr<const ctc::Hotwords>,
                    std::optional<int64_t>>(),
           nb::arg(), nb::arg().none(), nb::arg().none())
      .def("feed",
           [](ctc::Stream& self, const Matrix& chunk) {
             const ctc::Emissions emissions = ViewOf(chunk);
             const WithoutGil released;
             return self.Feed(emissions, InterruptHeartbeat());
           })
      .def("flush",
           [](ctc::Stream& self) {
             const WithoutGil released;
             return self.Flush(InterruptHeartbeat());
           })
      .def("finish", [](ctc::Stream& self) {
        const WithoutGil released;
        return Result{self.Finish(InterruptHeartbeat()),
                      self.decoder().spec().labels};
      });
}

}  // namespace tfal::python
