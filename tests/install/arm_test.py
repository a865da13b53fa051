"""The core and the wheels for aarch64, under qemu."""

from pathlib import Path

import pytest
from conftest import DECODE, SENTENCE, Shell, toolchains

# conda-forge has no googletest for ARM, so it is compiled from Debian's sources.
GOOGLETEST = Path("/usr/src/googletest/googletest")
GOOGLETEST_BUILD = """
cc_library(
    name = "gtest",
    srcs = ["src/gtest-all.cc"],
    hdrs = glob(["include/**"]),
    includes = [".", "include"],
    textual_hdrs = glob(["src/*"]),
    visibility = ["//visibility:public"],
)
"""


@pytest.fixture(scope="module")
def qemu():
    emulator = toolchains.from_conda("qemu", "qemu-execve-aarch64==10.2.2")
    system = toolchains.compilers("aarch64") / "aarch64-conda-linux-gnu/sysroot"
    program = emulator / "bin/qemu-execve-aarch64"
    # The variables also hold for the processes that it starts.
    return f"/usr/bin/env QEMU_EXECVE={program} QEMU_LD_PREFIX={system} {program}"


def test_the_cores_tests(qemu, release_work, tmp_path):
    assert GOOGLETEST.is_dir(), "apt install googletest"
    for folder in ("include", "src"):
        (tmp_path / folder).symlink_to(GOOGLETEST / folder)
    (tmp_path / "WORKSPACE").touch()
    (tmp_path / "BUILD").write_text(GOOGLETEST_BUILD)
    unwinder = toolchains.python("3.12", "aarch64") / "lib"
    summary = toolchains.bazel(
        "aarch64",
        release_work,
        "test",
        f"--override_repository=local_gtest={tmp_path}",
        f"--run_under={qemu} -E LD_LIBRARY_PATH={unwinder}",
        "--build_tests_only",
        "--test_lang_filters=cc",
        "--test_timeout=1800",
        "--test_verbose_timeout_warnings",
        "//tensorflow_addons_like/core/util/...",
        "//tensorflow_addons_like/c/...",
    )
    assert summary.endswith("tests pass.")


@pytest.mark.parametrize("version", ["3.11", "3.12"])
def test_a_wheel_decodes_and_opens_the_frozen_files(qemu, release, tmp_path, version):
    (wheel,) = release("aarch64").glob(f"*-cp{version.replace('.', '')}-*.whl")
    python = toolchains.python(version, "aarch64") / f"bin/python{version}"
    platforms = " ".join(
        f"--platform manylinux_2_{n}_aarch64" for n in (17, 24, 27, 28)
    )
    with Shell(tmp_path) as shell:
        shell(f"""
            pip install --only-binary :all: --target site --python-version {version} \
                {platforms} '{wheel}' pytest
        """)
        shell.copy_tests()
        run = f"PYTHONPATH=site {qemu} {python} -m"
        assert "Instruction set: neon" in " ".join(
            shell(f"{run} tensorflow_addons_like doctor").split()
        )
        assert SENTENCE in shell(f"{run} tensorflow_addons_like {DECODE}")
        shell(f"""
            HOSTS="numpy c" {run} pytest -q tests/hosts/conformance_test.py \
                tests/decoder/frozen_v2_test.py tests/decoder/files_test.py
        """)
