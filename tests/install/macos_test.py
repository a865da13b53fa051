"""The C++ compiles for macOS on ARM. Nothing is linked or run there."""

import os
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGE = CHECKOUT / "tensorflow_addons_like"
# It has clang, and the headers of macOS.
ZIG = "ziglang==0.15.2"
GENERATED = ("core/util/base:unicode_tables", "c:version")


def include_folders(shell):
    targets = " ".join(f"//tensorflow_addons_like/{x}" for x in GENERATED)
    shell(f'cd "$CHECKOUT"; ./bazelw build {targets}')
    highway = shell('python "$CHECKOUT/third_party/bootstrap.py" library highway')
    # Linux's pyconfig.h stands in. Debian keeps it in a folder of its own.
    python = Path(sysconfig.get_path("include"))
    own = python.parent / (sysconfig.get_config_var("MULTIARCH") or "") / python.name
    if own != python and own.exists():
        merged = shell.folder / "python"
        shell(f"cp -rL '{python}' '{merged}'; cp '{own}/pyconfig.h' '{merged}'")
        python = merged
    return [
        CHECKOUT,
        CHECKOUT / "bazel-bin",
        PACKAGE / "c/include",
        Path(highway.strip(), "include"),
        nanobind.include_dir(),
        python,
    ]


def test_the_core_the_c_interface_and_the_binding_compile(shell):
    shell(f"pip install {ZIG}")
    (zig,) = shell.folder.glob("env/lib/*/site-packages/ziglang/zig")
    command = [zig, "c++", "-target", "aarch64-macos.13.3", "-std=c++17", "-O0", "-g0"]
    command += ["-fno-sanitize=all"]
    command += [f"-I{folder}" for folder in include_folders(shell)]
    sources = [
        path
        for folder in ("core/util", "c", "ctc/binding")
        for path in (PACKAGE / folder).rglob("*.cc")
        if not path.stem.endswith("_test")
    ]
    env = os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(shell.folder / "cache")}

    def errors_of(source):
        # Zig fails under -fsyntax-only, since it expects an output.
        output = ["-c", "-o", shell.folder / f"{sources.index(source)}.o"]
        result = subprocess.run(
            [*command, *output, source], env=env, capture_output=True, text=True
        )
        return f"{source}:\n{result.stderr}" if result.returncode else ""

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = "".join(pool.map(errors_of, sources))
    assert len(sources) > 50 and not errors, errors
