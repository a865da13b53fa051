# Errors, files, Unicode, tries and queues: what the language model and the searches share.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util:__subpackages__",
])

cc_library(
    name = "errors",
    srcs = ["errors.cc"],
    hdrs = ["errors.h"],
)

cc_library(
    name = "heartbeat",
    hdrs = ["heartbeat.h"],
)

cc_library(
    name = "branch_free",
    hdrs = ["branch_free.h"],
)

cc_library(
    name = "limits",
    hdrs = ["limits.h"],
)

cc_library(
    name = "large_allocator",
    srcs = ["large_allocator.cc"],
    hdrs = ["large_allocator.h"],
)

cc_library(
    name = "little_endian",
    hdrs = ["little_endian.h"],
)

cc_library(
    name = "crc32c",
    srcs = ["crc32c.cc"],
    hdrs = ["crc32c.h"],
    deps = [":little_endian"],
)

cc_library(
    name = "descriptor",
    hdrs = ["descriptor.h"],
    visibility = ["//visibility:private"],
    deps = [":errors"],
)

cc_library(
    name = "bytes",
    srcs = ["bytes.cc"],
    hdrs = ["bytes.h"],
    deps = [
        ":descriptor",
        ":errors",
        ":large_allocator",
    ],
)

cc_library(
    name = "atomic_file",
    srcs = ["atomic_file.cc"],
    hdrs = ["atomic_file.h"],
    deps = [
        ":descriptor",
        ":errors",
    ],
)

cc_library(
    name = "temporary_file",
    srcs = ["temporary_file.cc"],
    hdrs = ["temporary_file.h"],
    deps = [
        ":bytes",
        ":descriptor",
        ":errors",
    ],
)

cc_library(
    name = "container",
    srcs = [
        "container.cc",
        "section.cc",
    ],
    hdrs = [
        "container.h",
        "section.h",
    ],
    deps = [
        ":atomic_file",
        ":bytes",
        ":crc32c",
        ":errors",
        ":heartbeat",
        ":little_endian",
    ],
)

py_binary(
    name = "make_unicode_tables",
    srcs = ["make_unicode_tables.py"],
    visibility = ["//visibility:private"],
)

genrule(
    name = "unicode_tables",
    srcs = ["//third_party:utf8proc"],
    outs = ["unicode_tables.inc"],
    cmd = "$(execpath :make_unicode_tables) $< > $@",
    tools = [":make_unicode_tables"],
    visibility = ["//visibility:private"],
)

cc_library(
    name = "unicode",
    srcs = [
        "unicode.cc",
        "unicode_data.cc",
        "unicode_tables.inc",
    ],
    hdrs = [
        "bidi.h",
        "unicode.h",
    ],
)

cc_library(
    name = "byte_trie",
    hdrs = ["byte_trie.h"],
    deps = [
        ":bytes",
        ":errors",
    ],
)

cc_library(
    name = "sparse_automaton",
    hdrs = ["sparse_automaton.h"],
)

cc_library(
    name = "log_add",
    hdrs = ["log_add.h"],
)

cc_library(
    name = "prefix_tree",
    hdrs = ["prefix_tree.h"],
)

cc_library(
    name = "stamped_table",
    hdrs = ["stamped_table.h"],
)

cc_library(
    name = "work_queue",
    hdrs = ["work_queue.h"],
)

cc_unit_test(
    name = "atomic_file_test",
    deps = [
        ":atomic_file",
        ":bytes",
        ":errors",
    ],
)

cc_unit_test(
    name = "container_test",
    deps = [
        ":container",
        ":crc32c",
        ":errors",
    ],
)

cc_unit_test(
    name = "crc32c_test",
    deps = [":crc32c"],
)
