#include "tensorflow_addons_like/ctc/decoder_binding.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/ctc/parallel.h"

namespace tfal::python {
namespace {

using ctc::Decoder;
using ctc::DecoderSpec;
using ctc::Hotwords;
using Batch = nb::ndarray<nb::ro, nb::ndim<3>, nb::device::cpu>;
using HotwordPairs = std::vector<std::pair<std::string, std::optional<double>>>;

template <typename Array>
ctc::ElementType ElementTypeOf(const Array& array) {
  const size_t last = array.ndim() - 1;
  const nb::dlpack::dtype type = array.dtype();
  const bool adjacent =
      array.stride(last) == 1 || array.shape(last) == 1 || array.size() == 0;
  if (adjacent && type.code == uint8_t(nb::dlpack::dtype_code::Float)) {
    if (type.bits == 16) return ctc::ElementType::kFloat16;
    if (type.bits == 32) return ctc::ElementType::kFloat32;
    if (type.bits == 64) return ctc::ElementType::kFloat64;
  }
  throw nb::type_error("the emissions must be floats, with adjacent classes");
}

std::vector<ctc::Hotword> FromPairs(HotwordPairs pairs) {
  std::vector<ctc::Hotword> hotwords;
  hotwords.reserve(pairs.size());
  for (auto& [phrase, weight] : pairs) {
    hotwords.push_back({std::move(phrase), weight});
  }
  return hotwords;
}

HotwordPairs ToPairs(const std::vector<ctc::Hotword>& hotwords) {
  HotwordPairs pairs;
  for (const auto& [phrase, weight] : hotwords)
    pairs.emplace_back(phrase, weight);
  return pairs;
}

// Without `nbest`, each item gets the one result of Decoder::Decode.
std::vector<Result> DecodeItem(const Decoder& decoder,
                               const ctc::Emissions& item,
                               std::optional<int64_t> nbest,
                               const Hotwords* hotwords,
                               const Heartbeat& heartbeat) {
  std::vector<Result> results;
  if (!nbest) {
    results.push_back(
        {decoder.Decode(item, hotwords, heartbeat), decoder.spec().labels});
    return results;
  }
  for (ctc::Hypothesis& hypothesis :
       decoder.DecodeNbest(item, *nbest, hotwords, heartbeat)) {
    results.push_back({std::move(hypothesis), decoder.spec().labels});
  }
  return results;
}

// `item_at(i)` gives an item's emissions.
template <typename ItemAt>
std::vector<std::vector<Result>> DecodeItems(const Decoder& decoder,
                                             int64_t items, ItemAt item_at,
                                             std::optional<int64_t> nbest,
                                             const Hotwords* hotwords,
                                             int64_t threads) {
  if (nbest) Decoder::CheckNbest(*nbest);
  const nb::gil_scoped_release release;
  std::vector<std::vector<Result>> results(items);
  RunInParallel(items, threads, [&](int64_t item, const Heartbeat& heartbeat) {
    results[item] =
        DecodeItem(decoder, item_at(item), nbest, hotwords, heartbeat);
  });
  return results;
}

using Lengths = std::optional<std::vector<int64_t>>;

auto DecodeList(const Decoder& decoder, const std::vector<Matrix>& matrices,
                const Lengths& lengths, std::optional<int64_t> nbest,
                const Hotwords* hotwords, int64_t threads) {
  std::vector<ctc::Emissions> views;
  views.reserve(matrices.size());
  for (const Matrix& matrix : matrices) views.push_back(ViewOf(matrix));
  ctc::EmissionsBatch batch = {};
  batch.items = views.size();
  if (lengths) batch.CheckLengthCount(lengths->size());
  const auto item_at = [&](int64_t item) {
    const ctc::Emissions& view = views[item];
    // A stride of 0 makes every item of the batch this one.
    const ctc::EmissionsBatch repeated = {
        view.data,    view.type, batch.items,      view.frames,
        view.classes, 0,         view.frame_stride};
    return repeated.Item(item, lengths ? (*lengths)[item] : view.frames);
  };
  return DecodeItems(decoder, batch.items, item_at, nbest, hotwords, threads);
}

auto DecodePadded(const Decoder& decoder, const Batch& array,
                  const Lengths& lengths, std::optional<int64_t> nbest,
                  const Hotwords* hotwords, int64_t threads) {
  const int64_t* shape = array.shape_ptr();
  const ctc::EmissionsBatch batch = {
      array.data(), ElementTypeOf(array), shape[0],       shape[1],
      shape[2],     array.stride(0),      array.stride(1)};
  if (lengths) batch.CheckLengthCount(lengths->size());
  decoder.labels().CheckClasses(batch.classes, batch.frames);
  const auto item_at = [&](int64_t item) {
    return batch.Item(item, lengths ? (*lengths)[item] : batch.frames);
  };
  return DecodeItems(decoder, batch.items, item_at, nbest, hotwords, threads);
}

void BindSpec(nb::module_& module) {
  nb::class_<ctc::Labels>(module, "Labels")
      .def(
          "__init__",
          [](ctc::Labels* self, std::vector<std::string> names,
             std::optional<int64_t> blank, std::optional<std::string> boundary,
             const std::vector<std::pair<uint32_t, uint32_t>>& cases) {
            new (self) ctc::Labels(std::move(names), blank, boundary,
                                   ctc::CaseMap({cases.begin(), cases.end()}));
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def("__len__", &ctc::Labels::size)
      .def_prop_ro("names", &ctc::Labels::names)
      .def_prop_ro("blank", &ctc::Labels::blank)
      .def_prop_ro("boundary", &ctc::Labels::boundary);

  nb::enum_<ctc::LmUnit>(module, "LmUnit")
      .value("word", ctc::LmUnit::kWord)
      .value("label", ctc::LmUnit::kLabel);
  nb::enum_<ctc::InputType>(module, "InputType")
      .value("auto", ctc::InputType::kAuto)
      .value("logits", ctc::InputType::kLogits)
      .value("probabilities", ctc::InputType::kProbabilities);

  // The attributes have the names of ctc.Decoder's options.
  nb::class_<DecoderSpec> spec(module, "DecoderSpec");
  const auto option = [&spec](const char* name, auto field) {
    using Value = std::decay_t<decltype(field(std::declval<DecoderSpec&>()))>;
    spec.def_prop_rw(
        name, [field](DecoderSpec& self) { return field(self); },
        [field](DecoderSpec& self, Value value) { field(self) = value; });
  };
#define TFAL_FIELD(path) [](DecoderSpec& self) -> auto& { return self.path; }
  option("lm_unit", TFAL_FIELD(lm_unit));
  option("lm_weight", TFAL_FIELD(weights.lm_weight));
  option("word_bonus", TFAL_FIELD(weights.word_bonus));
  option("unknown_penalty", TFAL_FIELD(weights.unknown_penalty));
  option("hotword_weight", TFAL_FIELD(hotword_weight));
  option("beam_width", TFAL_FIELD(search.beam_width));
  option("beam_margin", TFAL_FIELD(search.beam_margin));
  option("label_selection_size", TFAL_FIELD(search.selection.size));
  option("label_selection_margin", TFAL_FIELD(search.selection.margin));
  option("input_type", TFAL_FIELD(search.input_type));
#undef TFAL_FIELD
  spec.def(nb::init<>())
      .def_rw("labels", &DecoderSpec::labels)
      .def_rw("lm", &DecoderSpec::model, nb::for_setter(nb::arg().none()))
      .def_rw("vocabulary", &DecoderSpec::vocabulary,
              nb::for_setter(nb::arg().none()))
      .def_prop_rw(
          "hotwords", [](DecoderSpec& self) { return ToPairs(self.hotwords); },
          [](DecoderSpec& self, HotwordPairs pairs) {
            self.hotwords = FromPairs(std::move(pairs));
          });
}

}  // namespace

ctc::Emissions ViewOf(const Matrix& matrix) {
  return {matrix.data(), ElementTypeOf(matrix), matrix.shape_ptr()[0],
          matrix.shape_ptr()[1], matrix.stride(0)};
}

void BindDecoder(nb::module_& module) {
  BindSpec(module);
  nb::class_<Hotwords>(module, "Hotwords")
      .def_prop_ro("warning", &Hotwords::warning);

  const auto optional = nb::arg().none();
  nb::class_<Decoder>(module, "Decoder")
      .def(nb::init<DecoderSpec, const Decoder*>(), nb::arg(), optional,
           nb::call_guard<nb::gil_scoped_release>())
      .def_static("read", &Decoder::Read,
                  nb::call_guard<nb::gil_scoped_release>())
      .def("spec", [](const Decoder& self) { return self.spec(); })
      .def("warnings", &Decoder::Warnings)
      .def("to_bytes",
           [](const Decoder& self) { return ToPythonBytes(self.ToFile()); })
      .def("save",
           [](const Decoder& self, const nb::bytes& path) {
             const std::string name(ViewOf(path));
             const nb::gil_scoped_release release;
             self.ToFile().Save(name, InterruptHeartbeat());
           })
      .def("compile_hotwords",
           [](const Decoder& self, HotwordPairs pairs) {
             const nb::gil_scoped_release release;
             return self.CompileHotwords(FromPairs(std::move(pairs)));
           })
      .def(
          "decode",
          [](const Decoder& self, const Matrix& matrix,
             const Hotwords* hotwords) {
            const ctc::Emissions emissions = ViewOf(matrix);
            const nb::gil_scoped_release release;
            return Result{
                self.Decode(emissions, hotwords, InterruptHeartbeat()),
                self.spec().labels};
          },
          nb::arg(), optional)
      .def(
          "decode_nbest",
          [](const Decoder& self, const Matrix& matrix, int64_t count,
             const Hotwords* hotwords) {
            const ctc::Emissions emissions = ViewOf(matrix);
            const nb::gil_scoped_release release;
            return DecodeItem(self, emissions, count, hotwords,
                              InterruptHeartbeat());
          },
          nb::arg(), nb::arg(), optional)
      .def("decode_list", &DecodeList, nb::arg(), optional, optional, optional,
           nb::arg())
      .def("decode_padded", &DecodePadded, nb::arg(), optional, optional,
           optional, nb::arg());
}

}  // namespace tfal::python
