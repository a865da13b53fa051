#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/default_weights.h"
#include "tensorflow_addons_like/core/util/ctc/frames/padding.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/frame_rate.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/ctc/binding/parallel.h"

namespace tfal::python {
namespace {

using ctc::Decoder;
using ctc::DecoderSpec;
using ctc::Hotwords;

constexpr char kNotFloats[] =
    "the emissions must be floats, with adjacent classes";

template <typename Floats>
ctc::ElementType ElementTypeOf(const Floats& array) {
  const size_t last = array.ndim() - 1;
  const nb::dlpack::dtype type = array.dtype();
  const bool adjacent =
      array.stride(last) == 1 || array.shape(last) == 1 || array.size() == 0;
  if (adjacent && type.code == uint8_t(nb::dlpack::dtype_code::Float)) {
    if (type.bits == 16) return ctc::ElementType::kFloat16;
    if (type.bits == 32) return ctc::ElementType::kFloat32;
    if (type.bits == 64) return ctc::ElementType::kFloat64;
  }
  throw nb::type_error(kNotFloats);
}

// Returns `view(values)`, with a TopK's classes.
template <size_t kRank, typename View>
auto ViewOfInput(const Input<kRank>& input, View view) {
  const nb::tuple* pair = std::get_if<nb::tuple>(&input);
  if (pair == nullptr) return view(std::get<Array<kRank>>(input));
  // Nothing is converted, so the tuple keeps the memory alive.
  const auto values = nb::cast<Array<kRank, nb::c_contig>>((*pair)[0], false);
  const auto classes =
      nb::cast<Array<kRank, int32_t, nb::c_contig>>((*pair)[1], false);
  ctc::CheckTopKShapes({values.shape_ptr(), values.shape_ptr() + kRank},
                       {classes.shape_ptr(), classes.shape_ptr() + kRank});
  auto top = view(values);
  top.top_classes = classes.data();
  return top;
}

// Each is a phrase, or a tuple of the phrase, its weight or None, and a list of
// what sounds alike, which is None if there is no written form.
nb::list RowsOf(const std::vector<ctc::Hotword>& hotwords) {
  nb::list rows;
  for (const ctc::Hotword& hotword : hotwords) {
    rows.append(nb::make_tuple(
        hotword.phrase, hotword.weight,
        hotword.as_written ? nb::cast(hotword.sounds_like) : nb::none()));
  }
  return rows;
}

ctc::BatchHotwords CompileForBatch(const Decoder& decoder, const nb::list& rows,
                                   const std::optional<nb::list>& item_rows) {
  using List = ctc::BatchHotwords::List;
  List shared = HotwordsOf(rows);
  std::optional<std::vector<List>> by_item;
  if (item_rows) {
    by_item = VectorOf<List>(*item_rows, [](nb::handle own) {
      return HotwordsOf(nb::cast<nb::list>(own));
    });
  }
  const WithoutGil released;
  return ctc::BatchHotwords(decoder, std::move(shared), std::move(by_item));
}

std::vector<Result> ResultsOf(const Decoder& decoder,
                              std::vector<ctc::Hypothesis> hypotheses) {
  std::vector<Result> results;
  for (ctc::Hypothesis& hypothesis : hypotheses) {
    results.push_back({std::move(hypothesis), decoder.spec().labels});
  }
  return results;
}

using Lengths = std::optional<nb::list>;

std::vector<std::vector<Result>> DecodeItems(const Decoder& decoder,
                                             ctc::BatchCall::Items items,
                                             const Lengths& length_list,
                                             std::optional<int64_t> nbest,
                                             const ctc::BatchHotwords& hotwords,
                                             int64_t threads) {
  std::optional<std::vector<int64_t>> lengths;
  if (length_list) {
    lengths = VectorOf<int64_t>(*length_list, [](nb::handle length) {
      return nb::cast<int64_t>(length);
    });
  }
  const ctc::BatchCall call(decoder, std::move(items), std::move(lengths),
                            hotwords, nbest, ctc::BatchCall::Lists::kAsFound);
  const WithoutGil released;
  std::vector<std::vector<Result>> results(call.items());
  RunInParallel(
      call.items(), threads, [&](int64_t item, const Heartbeat& heartbeat) {
        results[item] = ResultsOf(decoder, call.Decode(item, heartbeat));
      });
  return results;
}

// Valid while the memoryview lives, since it points into that.
Py_buffer BufferOf(nb::handle memory) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(memory.ptr(), &buffer, PyBUF_FULL_RO) != 0) {
    throw nb::python_error();
  }
  const Py_buffer copy = buffer;
  PyBuffer_Release(&buffer);
  return copy;
}

// `memory` is a memoryview. A Matrix takes small blocks, and nanobind aborts if
// it gets none, which a long list of them could bring about.
ctc::Emissions ViewOfMemory(nb::handle memory) {
  const Py_buffer buffer = BufferOf(memory);
  const std::string_view format = buffer.format;
  const size_t type = std::string_view("efd").find(format.back());
  if (buffer.ndim != 2 || type == format.npos ||
      (buffer.strides[1] != buffer.itemsize && buffer.shape[1] > 1 &&
       buffer.len > 0)) {
    throw nb::type_error(kNotFloats);
  }
  constexpr ctc::ElementType kTypes[] = {ctc::ElementType::kFloat16,
                                         ctc::ElementType::kFloat32,
                                         ctc::ElementType::kFloat64};
  return {buffer.buf, kTypes[type], buffer.shape[0], buffer.shape[1],
          buffer.strides[0] / buffer.itemsize};
}

ctc::Emissions ViewOfTopKMemory(nb::handle values, nb::handle classes) {
  ctc::Emissions top = ViewOfMemory(values);
  const Py_buffer buffer = BufferOf(classes), of_values = BufferOf(values);
  ctc::CheckTopKShapes({top.frames, top.classes},
                       {buffer.shape, buffer.shape + buffer.ndim});
  if (buffer.itemsize != sizeof(int32_t) ||
      !PyBuffer_IsContiguous(&buffer, 'C') ||
      !PyBuffer_IsContiguous(&of_values, 'C')) {
    throw nb::type_error("a TopK must be contiguous, with int32 classes");
  }
  top.top_classes = static_cast<const int32_t*>(buffer.buf);
  return top;
}

auto DecodeList(const Decoder& decoder, const nb::list& matrices,
                const Lengths& lengths, std::optional<int64_t> nbest,
                const ctc::BatchHotwords& hotwords, int64_t threads) {
  nb::list held;
  const auto hold = [&held](nb::handle array) {
    const nb::object memory = nb::steal(PyMemoryView_FromObject(array.ptr()));
    if (!memory.is_valid()) throw nb::python_error();
    held.append(memory);
    return nb::handle(memory);
  };
  auto views = VectorOf<ctc::Emissions>(matrices, [&hold](nb::handle matrix) {
    if (!nb::isinstance<nb::tuple>(matrix)) return ViewOfMemory(hold(matrix));
    return ViewOfTopKMemory(hold(nb::object(matrix[0])),
                            hold(nb::object(matrix[1])));
  });
  return DecodeItems(decoder, std::move(views), lengths, nbest, hotwords,
                     threads);
}

auto DecodePadded(const Decoder& decoder, const Input<3>& input,
                  const Lengths& lengths, std::optional<int64_t> nbest,
                  const ctc::BatchHotwords& hotwords, int64_t threads) {
  const auto batch = ViewOfInput<3>(input, [](const auto& array) {
    const int64_t* shape = array.shape_ptr();
    return ctc::EmissionsBatch{
        array.data(), ElementTypeOf(array), shape[0],       shape[1],
        shape[2],     array.stride(0),      array.stride(1)};
  });
  return DecodeItems(decoder, batch, lengths, nbest, hotwords, threads);
}

void BindSpec(nb::module_& module) {
  nb::class_<ctc::Labels>(module, "Labels")
      .def(
          "__init__",
          [](ctc::Labels* self, const nb::list& names,
             std::optional<int64_t> blank, std::optional<std::string> boundary,
             const std::string& joiner) {
            new (self) ctc::Labels(VectorOf<std::string>(names, Utf8Of), blank,
                                   boundary, joiner);
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg() = "")
      .def("__len__", &ctc::Labels::size)
      .def_prop_ro("names", &ctc::Labels::names)
      .def("spelling",
           [](const ctc::Labels& self, int label) {
             if (label < 0 || label >= self.size()) throw nb::index_error();
             const std::string& spelling = self.spelling(label);
             return nb::bytes(spelling.data(), spelling.size());
           })
      .def_prop_ro("blank", &ctc::Labels::blank)
      .def_prop_ro("joiner", &ctc::Labels::joiner)
      .def_prop_ro("boundary", &ctc::Labels::boundary);

  nb::enum_<ctc::LmUnit>(module, "LmUnit")
      .value("word", ctc::LmUnit::kWord)
      .value("label", ctc::LmUnit::kLabel);
  nb::enum_<ctc::Direction>(module, "Direction")
      .value("ltr", ctc::Direction::kLeftToRight)
      .value("rtl", ctc::Direction::kRightToLeft);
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
  option("lm_weight_is_default", TFAL_FIELD(lm_weight_is_default));
  option("word_bonus_is_default", TFAL_FIELD(word_bonus_is_default));
  option("allows_punctuation", TFAL_FIELD(vocabulary_allows.punctuation));
  option("allows_numbers", TFAL_FIELD(vocabulary_allows.numbers));
  option("unknown_penalty", TFAL_FIELD(weights.unknown_penalty));
  option("beam_width", TFAL_FIELD(search.beam_width));
  option("beam_margin", TFAL_FIELD(search.beam_margin));
  option("label_selection_size", TFAL_FIELD(search.selection.size));
  option("label_selection_margin", TFAL_FIELD(search.selection.margin));
  option("input_type", TFAL_FIELD(search.input_type));
  option("direction", TFAL_FIELD(direction));
#undef TFAL_FIELD
  const auto word_list = [&spec](const char* name, auto field) {
    spec.def_prop_rw(
        name, [field](DecoderSpec& self) { return self.*field; },
        [field](DecoderSpec& self, const std::optional<nb::list>& words) {
          (self.*field).reset();
          if (words) self.*field = VectorOf<std::string>(*words, Utf8Of);
        },
        nb::for_setter(nb::arg().none()));
  };
  word_list("vocabulary", &DecoderSpec::vocabulary);
  word_list("given_vocabulary", &DecoderSpec::given_vocabulary);
  spec.def(nb::init<>())
      .def("default_weights",
           [](const DecoderSpec& spec) {
             const ctc::Weights weights = ctc::DefaultWeights(
                 *spec.labels, spec.model.get(), spec.lexicon != nullptr);
             return std::pair(weights.lm_weight, weights.word_bonus);
           })
      .def("use_current_auto_rule",
           [](DecoderSpec& spec) { spec.auto_rule = ctc::AutoRule::kCurrent; })
      .def("find_frame_rate", &ctc::FrameRateOf)
      .def_rw("labels", &DecoderSpec::labels)
      .def_rw("pattern", &DecoderSpec::pattern,
              nb::for_setter(nb::arg().none()))
      .def_rw("hotword_weight", &DecoderSpec::hotword_weight,
              nb::for_setter(nb::arg().none()))
      .def_rw("frame_rate", &DecoderSpec::frame_rate,
              nb::for_setter(nb::arg().none()))
      .def_rw("lexicon", &DecoderSpec::lexicon,
              nb::for_setter(nb::arg().none()))
      .def_rw("lm", &DecoderSpec::model, nb::for_setter(nb::arg().none()))
      .def_rw("language", &DecoderSpec::language,
              nb::for_setter(nb::arg().none()))
      .def_prop_rw(
          "given_hotwords",
          [](DecoderSpec& self) -> std::optional<nb::list> {
            if (!self.given_hotwords) return std::nullopt;
            return RowsOf(*self.given_hotwords);
          },
          [](DecoderSpec& self, const std::optional<nb::list>& rows) {
            self.given_hotwords.reset();
            if (rows) self.given_hotwords = HotwordsOf(*rows);
          },
          nb::for_setter(nb::arg().none()))
      .def_prop_rw(
          "hotwords", [](DecoderSpec& self) { return RowsOf(self.hotwords); },
          [](DecoderSpec& self, const nb::list& rows) {
            self.hotwords = HotwordsOf(rows);
          });
}

}  // namespace

std::vector<ctc::Hotword> HotwordsOf(const nb::list& rows) {
  return VectorOf<ctc::Hotword>(rows, [](nb::handle row) {
    if (!nb::isinstance<nb::tuple>(row)) {
      return ctc::Hotword{std::string(Utf8Of(row)), std::nullopt};
    }
    ctc::Hotword hotword = {std::string(Utf8Of(nb::object(row[0]))),
                            nb::cast<std::optional<double>>(row[1]),
                            !row[2].is_none()};
    if (hotword.as_written) {
      hotword.sounds_like =
          VectorOf<std::string>(nb::cast<nb::list>(row[2]), Utf8Of);
    }
    return hotword;
  });
}

ctc::Emissions ViewOf(const Matrix& matrix) {
  return ViewOfInput<2>(matrix, [](const auto& array) {
    return ctc::Emissions{array.data(), ElementTypeOf(array),
                          array.shape_ptr()[0], array.shape_ptr()[1],
                          array.stride(0)};
  });
}

void BindDecoder(nb::module_& module) {
  BindSpec(module);
  module.def("parse_hotwords", [](const nb::list& texts) {
    return RowsOf(ctc::ParseHotwords(VectorOf<std::string>(texts, Utf8Of)));
  });
  module.def("sounds_of", [](const nb::list& alikes) {
    return ctc::SoundsOf(
        {"", std::nullopt, true, VectorOf<std::string>(alikes, Utf8Of)});
  });
  module.def("unpadded_length", [](const Matrix& item) {
    return ctc::UnpaddedLength(ViewOf(item));
  });
  nb::class_<Hotwords>(module, "Hotwords")
      .def_prop_ro("warning", &Hotwords::warning);
  nb::class_<ctc::BatchHotwords>(module, "BatchHotwords")
      .def_prop_ro("warning", &ctc::BatchHotwords::warning);

  const auto optional = nb::arg().none();
  nb::class_<Decoder>(module, "Decoder")
      .def(nb::init<DecoderSpec, const Decoder*>(), nb::arg(), optional,
           nb::call_guard<WithoutGil>())
      .def_static("read", &Decoder::Read, nb::call_guard<WithoutGil>())
      .def("spec", [](const Decoder& self) { return self.spec(); })
      .def_prop_ro("direction",
                   [](const Decoder& self) { return self.spec().direction; })
      .def("covering_k", &Decoder::CoveringK)
      .def("warnings", &Decoder::Warnings)
      .def("to_bytes",
           [](const Decoder& self) { return ToPythonBytes(self.ToFile()); })
      .def("save",
           [](const Decoder& self, const nb::bytes& path) {
             const std::string name(ViewOf(path));
             const WithoutGil released;
             self.ToFile().Save(name, InterruptHeartbeat());
           })
      .def("compile_hotwords",
           [](const Decoder& self, const nb::list& rows) {
             std::vector<ctc::Hotword> hotwords = HotwordsOf(rows);
             const WithoutGil released;
             return self.CompileHotwords(std::move(hotwords));
           })
      .def("compile_for_batch", &CompileForBatch, nb::arg(), optional)
      .def(
          "decode",
          [](const Decoder& self, const Matrix& matrix,
             const Hotwords* hotwords) {
            const ctc::Emissions emissions = ViewOf(matrix);
            const WithoutGil released;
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
            const WithoutGil released;
            return ResultsOf(self, self.DecodeNbest(emissions, count, hotwords,
                                                    InterruptHeartbeat()));
          },
          nb::arg(), nb::arg(), optional)
      .def("decode_list", &DecodeList, nb::arg(), optional, optional, optional,
           nb::arg())
      .def("decode_padded", &DecodePadded, nb::arg(), optional, optional,
           optional, nb::arg());
}

}  // namespace tfal::python
