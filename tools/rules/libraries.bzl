"""The shared libraries that the rules for ops and classes have in common."""

# The attributes that hold for every target of a macro.
_COMMON_ATTRS = ["features", "tags", "target_compatible_with", "testonly", "visibility"]

def common(attrs):
    return {name: attrs[name] for name in _COMMON_ATTRS if name in attrs}

def shared_library(name, version_script, linkopts = [], deps = [], **attrs):
    native.cc_binary(
        name = name,
        linkshared = True,
        linkopts = linkopts + ["-Wl,--version-script=$(location %s)" % version_script],
        deps = deps + [version_script],
        **attrs
    )

def self_contained_library(name, version_script, stubs = [], linkopts = [], **attrs):
    """A shared library with its own C++ library, which needs only `stubs` besides."""
    shared_library(
        name = name,
        version_script = version_script,
        additional_linker_inputs = stubs,
        linkopts = linkopts + ["$(location %s)" % stub for stub in stubs] + [
            "-l:libstdc++.a",
            "-Wl,-z,defs",
        ],
        **attrs
    )

def registering_library(name, stamp, stubs = None, **attrs):
    """Defines STEM.so, and STEM_lib for linking the same code into a program.

    With `stubs`, STEM.so is portable: it exports nothing and calls only those.
    """
    stem = name.removesuffix(".so")

    # Nothing refers to the objects that register ops, so a linker would drop them.
    native.cc_library(name = stem + "_lib", alwayslink = True, linkstatic = True, **attrs)
    own = dict(name = stem + ".so", deps = [stem + "_lib", stamp], **common(attrs))
    if stubs == None:
        shared_library(version_script = Label(":hide_core.lds"), **own)
    else:
        self_contained_library(version_script = Label(":hide_all.lds"), stubs = stubs, **own)
    if name == stem:
        native.alias(name = name, actual = stem + ".so", **common(attrs))

def stub_library(name, symbols):
    """Stands in at link time for the library whose soname is `name`.

    The real ones export a C++ library of their own, to which a linker would bind ours.
    And a stub has only what the oldest release has, so nothing newer can be called.

    Args:
      name: the soname.
      symbols: a file with a function's name on each line, and comments after #.
    """
    native.genrule(
        name = name + "_source",
        srcs = [symbols],
        outs = [name + ".c"],
        cmd = "sed -n 's/^[A-Za-z_][A-Za-z0-9_]*$$/void &(void) {}/p' $< > $@",
    )
    native.cc_binary(
        name = name,
        srcs = [name + ".c"],
        linkshared = True,
        linkopts = ["-Wl,-soname," + name],
    )

def floor_stamp(name, framework, floor):
    """Marks a portable library with the oldest release that it loads into."""
    native.genrule(
        name = name + "_source",
        srcs = [Label("//third_party:stamp.cc.tpl")],
        outs = [name + ".cc"],
        cmd = "sed 's/%%{framework}/%s/; s/%%{version}/>=%s/' $< > $@" % (framework, floor),
    )
    native.cc_library(name = name, srcs = [name + ".cc"], alwayslink = True)
