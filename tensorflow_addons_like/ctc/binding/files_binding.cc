#include <nanobind/ndarray.h>

#include <algorithm>
#include <string>

#include "tensorflow_addons_like/core/util/base/atomic_file.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {

nb::bytes ToPythonBytes(const ContainerWriter& file) {
  PyObject* bytes = PyBytes_FromStringAndSize(nullptr, file.size());
  if (bytes == nullptr) throw nb::python_error();
  auto result = nb::steal<nb::bytes>(bytes);
  char* next = PyBytes_AsString(bytes);
  {
    const WithoutGil released;
    file.WriteTo([&next](std::string_view piece) {
      next = std::copy(piece.begin(), piece.end(), next);
    });
  }
  return result;
}

void BindFiles(nb::module_& module) {
  using ReleaseGil = nb::call_guard<WithoutGil>;
  module.attr("MAGIC") =
      nb::bytes(kContainerMagic.data(), kContainerMagic.size());

  nb::class_<ContainerReader>(module, "Container")
      .def_static("open",
                  [](const nb::bytes& path, bool mmap) {
                    const std::string name(ViewOf(path));
                    const WithoutGil released;
                    return ContainerReader::Open(
                        name, mmap ? Bytes::Access::kMap : Bytes::Access::kCopy,
                        InterruptHeartbeat());
                  })
      .def_static("size_bound",
                  [](const nb::bytes& start) {
                    return ContainerSizeBound(ViewOf(start));
                  })
      // It reads the file in place.
      .def_static(
          "has_section",
          [](const nb::ndarray<const uint8_t, nb::c_contig>& data,
             const nb::bytes& tag) {
            const std::string_view name = ViewOf(tag);
            const Bytes file({std::shared_ptr<const char>(),
                              reinterpret_cast<const char*>(data.data())},
                             data.size());
            const WithoutGil released;
            return ContainerReader(file, "the stored decoder").Has(name);
          })
      .def_static("from_bytes",
                  [](const nb::bytes& data, const nb::bytes& name) {
                    const std::string_view contents = ViewOf(data);
                    const std::string file_name(ViewOf(name));
                    const WithoutGil released;
                    return ContainerReader(Bytes::Copy(contents), file_name,
                                           InterruptHeartbeat());
                  });

  nb::class_<AtomicFile>(module, "AtomicFile")
      .def("__init__",
           [](AtomicFile* self, const nb::bytes& path) {
             const std::string name(ViewOf(path));
             const WithoutGil released;  // A pipe waits for a reader.
             new (self) AtomicFile(name);
           })
      .def("write",
           [](AtomicFile& self, const nb::bytes& data) {
             const std::string_view contents = ViewOf(data);
             const WithoutGil released;
             self.Write(contents);
           })
      .def("commit", &AtomicFile::Commit, ReleaseGil())
      .def("discard", &AtomicFile::Discard);
}

}  // namespace tfal::python
