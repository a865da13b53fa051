// Other bindings take the model as std::shared_ptr<const lm::NgramModel>.
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_parser.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

using lm::NgramModel;

ContainerWriter FileOf(const NgramModel& model) {
  ContainerWriter file;
  model.AddTo(file);
  return file;
}

nb::list Words(const NgramModel& model) {
  nb::list words;
  for (lm::WordId id = 0; id < model.vocabulary_size(); ++id) {
    const std::string_view word = model.Spelling(id);
    PyObject* text = PyUnicode_DecodeUTF8(word.data(), word.size(), "replace");
    if (text == nullptr) throw nb::python_error();
    words.append(nb::steal(text));
  }
  return words;
}

void BindModel(nb::module_& module) {
  nb::class_<NgramModel>(module, "NgramModel")
      .def_static("read", &NgramModel::Read)
      .def_prop_ro("counts", &NgramModel::counts)
      .def("words", &Words)
      .def("knows",
           [](const NgramModel& self, nb::handle word) {
             return self.Find(Utf8Of(word)) != lm::kUnknownWord;
           })
      .def("score",
           [](const NgramModel& self, const nb::list& tokens) {
             std::vector<lm::WordId> words;
             for (nb::handle token : tokens)
               words.push_back(self.Find(Utf8Of(token)));
             return self.ScoreSentence(words);
           })
      .def("to_bytes",
           [](const NgramModel& self) { return ToPythonBytes(FileOf(self)); })
      .def("save",
           [](const NgramModel& self, const nb::bytes& path) {
             const std::string name(ViewOf(path));
             const WithoutGil released;
             FileOf(self).Save(name, InterruptHeartbeat());
           })
      .def("write_arpa", [](const NgramModel& self, const nb::callable& write) {
        const WithoutGil released;
        lm::WriteArpa(self, [&write](std::string_view text) {
          WithGil([&] {
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
            write(nb::bytes(text.data(), text.size()));
          });
        });
      });
}

}  // namespace

void BindLanguageModel(nb::module_& module) {
  BindModel(module);

  nb::class_<lm::ArpaParser>(module, "ArpaParser")
      .def("__init__",
           [](lm::ArpaParser* self, const nb::bytes& name) {
             new (self) lm::ArpaParser(std::string(ViewOf(name)));
           })
      .def("feed",
           [](lm::ArpaParser& self, const nb::bytes& chunk) {
             const std::string_view text = ViewOf(chunk);
             const WithoutGil released;
             self.Feed(text);
           })
      .def("finish", [](lm::ArpaParser& self) {
        const WithoutGil released;
        return self.Finish(InterruptHeartbeat());
      });

  nb::class_<lm::KneserNeyBuilder>(module, "KneserNeyBuilder")
      .def(nb::init<int64_t>())
      .def("add",
           [](lm::KneserNeyBuilder& self, const nb::list& tokens) {
             self.AddSentence(VectorOf<std::string_view>(tokens, Utf8Of));
           })
      .def("build", [](const lm::KneserNeyBuilder& self) {
        const WithoutGil released;
        return self.Build(InterruptHeartbeat());
      });
}

}  // namespace tfal::python
