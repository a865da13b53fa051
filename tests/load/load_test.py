import contextlib
import ctypes
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tensorflow_addons_like import load

FRAMEWORK = os.environ.get("FRAMEWORK", "torch")
SOURCE = {
    "tensorflow": """
        #include "tfal/tf_op.h"
        TFAL_REGISTER_OP("NAME").Output("value: int64");
        struct Kernel {
          void Compute(tfal::tf::Context& context) {
            context.allocate_output(0, {}).scalar<int64_t>() = Value();
          }
        };
        TFAL_REGISTER_KERNEL("NAME", Kernel);
    """,
    "torch": """
        #include "torch/csrc/stable/library.h"
        int64_t Kernel() { return Value(); }
        STABLE_TORCH_LIBRARY_FRAGMENT(loaded, m) { m.def("NAME() -> int"); }
        STABLE_TORCH_LIBRARY_IMPL(loaded, CompositeExplicitAutograd, m) {
          m.impl("NAME", TORCH_BOX(&Kernel));
        }
    """,
}[FRAMEWORK]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "my $ops: #1 é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TFAL_CACHE", str(tmp_path / "a cache"))


def write(op, value="1"):
    """Only value.cc, which is quick to compile, includes the header."""
    Path("op.cc").write_text("int Value();\n" + SOURCE.replace("NAME", op))
    Path("value.cc").write_text('#include "value.h"\nint Value() { return VALUE; }')
    Path("value.h").write_text(f"#define VALUE {value}")
    return ["op.cc", Path("value.cc"), "value.h"]


def start(op):
    code = f"""
from tensorflow_addons_like import load
print(int(load("op", ["op.cc", "value.cc"], {FRAMEWORK!r}, verbose=True).{op}()))
"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code], env=env, text=True, **pipes)


def value_and_compilations(process):
    output, said = process.communicate()
    assert process.returncode == 0, said
    return int(output), said.count(" -c ")


def test_two_processes_build_once_and_a_header_builds_its_source_again():
    write("Shared")
    both = [start("Shared"), start("Shared")]
    assert sorted(map(value_and_compilations, both)) == [(1, 0), (1, 2)]
    write("Shared", "2")
    assert value_and_compilations(start("Shared")) == (2, 1)


def test_a_change_after_loading_never_gives_the_old_code():
    sources = write("Changing", "FLAG")
    flags = {"framework": FRAMEWORK, "extra_cflags": ["-DFLAG=3 + 4"]}
    module = load("changing", sources, **flags)
    assert int(module.Changing()) == 7
    assert load("changing", write("Changing", "FLAG"), **flags) is module
    with pytest.raises(RuntimeError, match=r"a flag.* has changed since\. Restart"):
        load("changing", sources, FRAMEWORK, extra_cflags=["-DFLAG=8"])
    write("Changing", "9")
    with pytest.raises(RuntimeError, match=r"value\.h has changed since\. Restart"):
        load("changing", sources, **flags)
    with pytest.raises(RuntimeError, match=r"registers \S*Changing.*restart Python"):
        load("under_another_name", sources, **flags)
    assert int(module.Changing()) == 7


def test_each_failure_names_its_cause_and_can_be_mended_without_a_restart(capsys):
    sources = write("Mended", "first_mistake + second_mistake")
    with pytest.raises(RuntimeError, match=r"(?s)first_mistake.*error.*second_mistake"):
        load("mended", sources, FRAMEWORK)
    Path("value.h").write_text("int LeftOut();\n#define VALUE LeftOut()")
    with pytest.raises(ImportError, match=r"Cause: It uses LeftOut\(\), which nothing"):
        load("mended", sources, FRAMEWORK)
    Path("value.h").write_text("int x = (__builtin_abort(), 1);\n#define VALUE 1")
    with pytest.raises(ImportError, match="crashed"):
        load("mended", sources, FRAMEWORK)
    Path("value.h").write_text("#warning careful\n#define VALUE 5")
    assert int(load("mended", sources, FRAMEWORK).Mended()) == 5
    assert "careful" in capsys.readouterr().err


def test_an_archive_and_the_headers_of_a_workspace_are_inputs():
    Path("WORKSPACE").touch()
    Path("lib").mkdir()
    Path("lib/a.h").write_text("int Archived();")
    Path("lib/a.cc").write_text('#include "lib/a.h"\nint F() { return Archived(); }')
    Path("b.cc").write_text("int Archived() { return 1; }")
    subprocess.run("g++ -c -fPIC b.cc && ar r libb.a b.o", shell=True, check=True)
    arguments = {"framework": FRAMEWORK, "extra_ldflags": ["-L.", "-lb"]}
    load("archived", ["lib/a.cc"], **arguments)
    Path("libb.a").write_text("")
    with pytest.raises(RuntimeError, match=r"libb\.a has changed"):
        load("archived", ["lib/a.cc"], **arguments)


def test_a_library_has_its_own_statics_in_a_process_with_many_open_files():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    with contextlib.ExitStack() as files:
        for _ in range(min(1024, hard - 100)):
            files.enter_context(open(os.devnull))
        for number in (1, 2):
            Path("own.cc").write_text(f"""
                inline int Own() {{ static volatile int own = {number}; return own; }}
                extern "C" [[gnu::visibility("default")]] int Get() {{ return Own(); }}
            """)
            library = load(f"own{number}", ["own.cc"], FRAMEWORK).__file__
            assert ctypes.CDLL(library).Get() == number


def test_ctrl_c_starts_no_further_compiler(monkeypatch):
    Path("cxx").write_text("""#!/bin/sh
        case "$*" in *" -c "*) echo >>runs;; *) exec g++ "$@";; esac
        if mkdir first; then sleep 0.2; kill -INT $PPID; fi
        sleep 0.5; exit 1
    """)
    Path("cxx").chmod(0o755)
    monkeypatch.setenv("CXX", "./cxx")
    sources = [Path(f"{i}.cc") for i in range(4 * os.cpu_count())]
    for source in sources:
        source.touch()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # It may be ignored.
    with pytest.raises(KeyboardInterrupt):
        load("interrupted", sources, FRAMEWORK)
    assert len(Path("runs").read_text()) < len(sources)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")
def test_the_preprocessors_flags_reach_nvcc(tmp_path):
    os.chdir(tmp_path)  # nvcc gives paths to a shell, which would expand the dollar.
    Path("inc").mkdir()
    Path("inc/a.h").write_text("#define A 1")
    Path("b.h").write_text("#define B 2")
    Path("k.cu").write_text('#include "a.h"\nstatic_assert(A + B + C + D == 10);')
    flags = "-I inc -include b.h -D C=3 -DD=4 -Wall"
    assert Path(load("k", ["k.cu"], FRAMEWORK, extra_cflags=flags).__file__).exists()


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CXX", "clang++-99 -w")
    with pytest.raises(FileNotFoundError, match=r"clang\+\+-99 is not on PATH"):
        load("op", write("Never"), FRAMEWORK)


@pytest.mark.parametrize(
    ("name", "sources", "framework", "message"),
    [
        ("../op", ["op.cc"], FRAMEWORK, "name is"),
        ("op", ["op.cc"], "jax", "framework is 'jax'"),
        ("op", ["absent.cc"], FRAMEWORK, "no source file .*absent.cc"),
        ("op", ["value.h"], FRAMEWORK, "no file to compile"),
        ("op", [__file__], FRAMEWORK, "is no source file"),
    ],
)
def test_bad_arguments(name, sources, framework, message):
    write("Never")
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        load(name, sources, framework)


if FRAMEWORK == "tensorflow":

    def test_the_name_of_a_built_in_op_is_refused():
        with pytest.raises(ImportError, match="the name EditDistance is taken"):
            load("built_in", write("EditDistance"), FRAMEWORK)
