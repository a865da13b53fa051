"""Compiles CUDA sources to object files."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _is_header(file):
    return file.extension in ["h", "hpp", "cuh", "inc"]

def _nvcc_objects_impl(ctx):
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    headers = depset([file for file in ctx.files.srcs if _is_header(file)], transitive = [context.headers])
    objects = []
    for source in ctx.files.srcs:
        if _is_header(source):
            continue
        output = ctx.actions.declare_file("%s/%d_%s.pic.o" % (ctx.label.name, len(objects), source.basename))
        args = ctx.actions.args()
        args.add_all(["-x", "cu", "-std=" + ctx.attr.std, "-O2", "-DNDEBUG", "--expt-relaxed-constexpr", "-Xcompiler=-fPIC"])
        args.add("-ccbin", find_cpp_toolchain(ctx).compiler_executable)
        args.add_all(context.defines, format_each = "-D%s")
        args.add_all([".", source.owner.workspace_root or "."], format_each = "-I%s")
        args.add_all(depset(transitive = [context.includes, context.quote_includes]), format_each = "-I%s")
        args.add_all(context.system_includes, before_each = "-isystem")
        args.add_all(ctx.attr.copts)
        args.add_all(["-c", source, "-o", output])
        ctx.actions.run(
            executable = ctx.file.nvcc,
            arguments = [args],
            inputs = depset([source], transitive = [headers]),
            outputs = [output],
            mnemonic = "Nvcc",
            progress_message = "Compiling %{input} with nvcc",
            use_default_shell_env = True,
        )
        objects.append(output)
    return [DefaultInfo(files = depset(objects))]

nvcc_objects = rule(
    implementation = _nvcc_objects_impl,
    attrs = {
        "copts": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "nvcc": attr.label(allow_single_file = True, mandatory = True),
        "srcs": attr.label_list(allow_files = True),
        "std": attr.string(default = "c++17"),
    },
    toolchains = use_cpp_toolchain(),
)

def if_cuda(values):
    return select({Label("//third_party:using_cuda"): values, "//conditions:default": []})

def with_gpu_srcs(name, gpu_srcs, define, std, attrs):
    """Adds to a library what nvcc makes of `gpu_srcs`, under --config=cuda.

    Args:
      name: the library's name.
      gpu_srcs: sources and headers for nvcc. Without any, nothing changes.
      define: the macro that all sources then get.
      std: the C++ standard.
      attrs: attributes of cc_library, with srcs, copts and deps.

    Returns:
      The new attributes.
    """
    if not gpu_srcs:
        return attrs
    objects = name.removesuffix(".so") + "_gpu_objects"
    cuda = [Label("@local_cuda//:runtime")]
    copts = attrs["copts"]
    preprocessor_copts = [opt for opt in copts if opt[:2] in ["-D", "-U", "-I"]] if type(copts) == "list" else []
    nvcc_objects(
        name = objects,
        srcs = gpu_srcs,
        copts = ["-D" + define] + preprocessor_copts,
        nvcc = Label("@local_cuda//:nvcc"),
        std = std,
        deps = attrs["deps"] + cuda,
        tags = ["manual"],
        testonly = attrs.get("testonly"),
    )
    return attrs | {
        "copts": copts + if_cuda(["-D" + define]),
        "deps": attrs["deps"] + if_cuda(cuda),
        "srcs": attrs["srcs"] + if_cuda([objects]),
    }
