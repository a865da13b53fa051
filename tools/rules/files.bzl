"""Rules that gather files for a wheel."""

_TOOLCHAINS = "//command_line_option:extra_toolchains"

def _toolchain_impl(settings, attr):
    if attr.manylinux:
        return {_TOOLCHAINS: ["@local_manylinux//:toolchain"]}
    return {_TOOLCHAINS: settings[_TOOLCHAINS]}

_toolchain = transition(
    implementation = _toolchain_impl,
    inputs = [_TOOLCHAINS],
    outputs = [_TOOLCHAINS],
)

def _wheel_manifest_impl(ctx):
    runfiles = ctx.runfiles(files = ctx.files.deps).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])
    files = runfiles.files.to_list()

    # The frameworks' own libraries are in the runfiles too, and stay out.
    contents = [
        file
        for file in files
        if file.owner.workspace_name == ctx.label.workspace_name and not file.short_path.startswith("_solib")
    ]
    releases = [file for file in files if file.basename == "release.json" and file not in contents]
    manifest = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(manifest, json.encode({
        "contents": [file.short_path for file in contents],
        "manylinux": ctx.file.manylinux.short_path if ctx.file.manylinux else None,
        "pyproject": ctx.file.pyproject.short_path,
        "releases": [file.short_path for file in releases],
    }))
    return [DefaultInfo(
        files = depset([manifest]),
        runfiles = ctx.runfiles(files = contents + releases + ctx.files.manylinux + [ctx.file.pyproject]),
    )]

wheel_manifest = rule(
    doc = "Lists the sources and data that `deps` need from this workspace, and the frameworks they use.",
    implementation = _wheel_manifest_impl,
    attrs = {
        "deps": attr.label_list(allow_files = True, cfg = _toolchain),
        "manylinux": attr.label(allow_single_file = True),
        "pyproject": attr.label(allow_single_file = True, mandatory = True),
    },
)

def _file_tree_impl(ctx):
    outputs = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file(ctx.label.name + "/" + source.short_path)
        ctx.actions.symlink(output = output, target_file = source)
        outputs.append(output)
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(files = outputs))]

file_tree = rule(
    doc = "Mirrors files of this workspace, with their paths, in the folder NAME.",
    implementation = _file_tree_impl,
    attrs = {"srcs": attr.label_list(allow_files = True)},
)
