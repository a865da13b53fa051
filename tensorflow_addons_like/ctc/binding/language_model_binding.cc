// Other bindings take the model as std::shared_ptr<const lm::Model>.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_parser.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/compile.h"
#include "tensorflow_addons_like/core/util/lm/estimate/kneser_ney.h"
#include "tensorflow_addons_like/core/util/lm/estimate/write_arpa.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/convert.h"
#include "tensorflow_addons_like/core/util/lm/kenlm/kenlm_model.h"
#include "tensorflow_addons_like/core/util/lm/mixture.h"
#include "tensorflow_addons_like/core/util/lm/model.h"
#include "tensorflow_addons_like/core/util/lm/model_file.h"
#include "tensorflow_addons_like/core/util/lm/ngram/ngram_model.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"
#include "tensorflow_addons_like/ctc/binding/parallel.h"

namespace tfal::python {
namespace {

using lm::KenlmModel;
using lm::Mixture;
using lm::Model;
using lm::NgramModel;

ContainerWriter FileOf(const Model& model) {
  ContainerWriter file;
  model.AddTo(file);
  return file;
}

// Every `step`th word.
nb::list Words(const Model& model, uint32_t step) {
  nb::list words;
  for (uint64_t id = 0; id < model.vocabulary_size(); id += step) {
    const std::string_view word = model.Spelling(id);
    PyObject* text = PyUnicode_DecodeUTF8(word.data(), word.size(), "replace");
    if (text == nullptr) throw nb::python_error();
    words.append(nb::steal(text));
  }
  return words;
}

// The options of a decoder that the model's file states.
nb::dict WeightsOf(const Model& model) {
  nb::dict options;
  const auto* kenlm = dynamic_cast<const KenlmModel*>(&model);
  if (kenlm != nullptr && kenlm->file().weights()) {
    options["lm_weight"] = kenlm->file().weights()->lm_weight;
    options["word_bonus"] = kenlm->file().weights()->word_bonus;
  }
  return options;
}

// For a thread that has released the GIL.
auto SinkOf(const nb::callable& write) {
  return [&write](std::string_view text) {
    WithGil([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      write(nb::bytes(text.data(), text.size()));
    });
  };
}

void BindModel(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static("read", &lm::ReadModel)
      .def_prop_ro("counts", &Model::counts)
      .def_prop_ro("weights", &WeightsOf)
      .def("words", &Words, nb::arg("step") = 1)
      .def("knows",
           [](const Model& self, nb::handle word) {
             return self.Find(Utf8Of(word)) != lm::kUnknownWord;
           })
      .def("score",
           [](const Model& self, const nb::list& tokens) {
             std::vector<lm::WordId> words;
             for (nb::handle token : tokens)
               words.push_back(self.Find(Utf8Of(token)));
             return self.ScoreSentence(words);
           })
      .def("to_bytes",
           [](const Model& self) { return ToPythonBytes(FileOf(self)); })
      .def("save", [](const Model& self, const nb::bytes& path) {
        const std::string name(ViewOf(path));
        const WithoutGil released;
        FileOf(self).Save(name, InterruptHeartbeat());
      });

  nb::class_<NgramModel, Model>(module, "NgramModel")
      .def("write_arpa", [](const NgramModel& self, const nb::callable& write) {
        const WithoutGil released;
        lm::WriteArpa(self, SinkOf(write));
      });

  nb::class_<Mixture, Model>(module, "Mixture")
      .def(nb::init<Mixture::Models, std::vector<double>>())
      .def_prop_ro("models", &Mixture::models)
      .def_prop_ro("shares", &Mixture::shares);
}

void BindKenlmModel(nb::module_& module) {
  module.attr("KENLM_MAGIC") =
      nb::bytes(lm::kenlm::kMagic.data(), lm::kenlm::kMagic.size());

  nb::class_<KenlmModel, Model>(module, "KenlmModel")
      .def_static("open",
                  [](const nb::bytes& path, bool mmap) {
                    const std::string name(ViewOf(path));
                    const WithoutGil released;
                    const Heartbeat heartbeat = InterruptHeartbeat();
                    const Bytes file = Bytes::FromFile(
                        name, mmap ? Bytes::Access::kMap : Bytes::Access::kCopy,
                        [&](std::string_view) {
                          heartbeat();
                          return false;
                        });
                    return std::make_shared<KenlmModel>(file, name);
                  })
      .def_static("from_bytes",
                  [](const nb::bytes& data, const nb::bytes& name) {
                    const std::string_view contents = ViewOf(data);
                    const std::string file_name(ViewOf(name));
                    const WithoutGil released;
                    return std::make_shared<KenlmModel>(Bytes::Copy(contents),
                                                        file_name);
                  })
      .def_prop_ro("needs_words",
                   [](const KenlmModel& self) {
                     return !self.file().header().has_words &&
                            self.vocabulary_size() == lm::kFirstOrdinaryWord;
                   })
      .def_prop_ro(
          "unspelled_words",
          [](const KenlmModel& self) { return self.words().CountUnspelled(); })
      .def("with_words",
           [](const KenlmModel& self, const nb::bytes& words) {
             return std::make_shared<KenlmModel>(self.file().bytes(),
                                                 self.file().name(),
                                                 Bytes::Copy(ViewOf(words)));
           })
      .def_prop_ro("seconds_to_convert", &lm::SecondsToConvert)
      .def("convert", [](const KenlmModel& self, const nb::callable& show) {
        const WithoutGil released;
        const Heartbeat heartbeat = InterruptHeartbeat();
        double shown = 0;
        return lm::Convert(self, [&](double share) {
          heartbeat();
          // Waiting for the GIL at every call would slow the work down.
          if (share < shown + 0.001) return;
          WithGil([&] { show(shown = share); });
        });
      });
}

// The calling thread, which must have released the GIL, shows the progress.
// That also lets Ctrl-C in between stages that are too short to look for it.
lm::Workers WorkersFor(int64_t threads, const nb::callable& show) {
  using Clock = std::chrono::steady_clock;
  return {
      [threads](int64_t items, const lm::Workers::Work& work) {
        RunInParallel(items, threads, work);
      },
      [&show, caller = std::this_thread::get_id(), due = Clock::time_point()](
          std::string_view stage, double share) mutable {
        if (std::this_thread::get_id() != caller || Clock::now() < due) {
          return;
        }
        due = Clock::now() + std::chrono::milliseconds(100);
        WithGil([&] { show(nb::str(stage.data(), stage.size()), share); });
      }};
}

void BindBuilder(nb::module_& module) {
  using lm::Estimate;
  using lm::KneserNeyBuilder;
  const auto workers_for = [](const Estimate& self, const nb::callable& show) {
    return WorkersFor(self.shards().size(), show);
  };
  nb::class_<Estimate>(module, "Estimate")
      .def_prop_ro("counts", &Estimate::counts)
      .def_prop_ro("fits_in_memory", &lm::FitsInMemory)
      .def("compile",
           [=](const Estimate& self, const nb::callable& show) {
             const WithoutGil released;
             return lm::Compile(self, workers_for(self, show));
           })
      .def("save",
           [=](const Estimate& self, const nb::bytes& path,
               const nb::callable& show) {
             const std::string name(ViewOf(path));
             const WithoutGil released;
             lm::SaveCompiled(self, name, workers_for(self, show));
           })
      .def("write_arpa", [=](const Estimate& self, const nb::callable& write,
                             const nb::callable& show) {
        const WithoutGil released;
        lm::WriteArpa(self, SinkOf(write), workers_for(self, show));
      });

  nb::class_<KneserNeyBuilder>(module, "KneserNeyBuilder")
      .def(
          "__init__",
          [](KneserNeyBuilder* self, int64_t order, const nb::list& prune,
             std::optional<int64_t> max_words, uint64_t memory,
             const nb::bytes& folder, int64_t threads) {
            lm::BuildOptions options;
            options.prune = VectorOf<int64_t>(
                prune, [](nb::handle x) { return nb::cast<int64_t>(x); });
            options.max_words = max_words;
            options.memory = memory;
            options.temporary_folder = ViewOf(folder);
            options.threads = threads;
            new (self) KneserNeyBuilder(order, std::move(options));
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
          nb::arg())
      .def("add",
           [](KneserNeyBuilder& self, const nb::list& tokens) {
             self.AddSentence(VectorOf<std::string_view>(tokens, Utf8Of));
           })
      .def("add_line",
           [](KneserNeyBuilder& self, nb::handle line) {
             PrepareToThrow();
             self.AddLine(Utf8Of(line));
           })
      .def("count", [](KneserNeyBuilder& self, const nb::callable& show) {
        const WithoutGil released;
        return self.Count(WorkersFor(self.options().threads, show));
      });
}

}  // namespace

void BindLanguageModel(nb::module_& module) {
  BindModel(module);
  BindKenlmModel(module);
  BindBuilder(module);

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
}

}  // namespace tfal::python
