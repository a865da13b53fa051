"""The wheels of //:portable_wheels, on a machine that has no compiler."""

import contextlib
import subprocess
from pathlib import Path

import pytest
from conftest import CHECKOUT, DECODE, SENTENCE, Shell, toolchains

# The tests of the checkout, on the package that is installed.
PYTEST = "python -m pytest -q -p no:cacheprovider --import-mode=importlib"
PACKAGE = "tensorflow_addons_like"
TENSORFLOW_TESTS = (
    "tests/hosts/{conformance,frozen_tensorflow}_test.py tests/beam_search_test.py"
)
TORCH_TESTS = "tests/hosts/{conformance,frozen_torch}_test.py tests/graph_test.py"


@pytest.fixture(scope="module")
def wheels(release):
    return release("x86_64")


@contextlib.contextmanager
def bare(folder, wheels, version, extras=""):
    """An environment with the wheel. Only its own programs are on its PATH."""
    with Shell(folder, toolchains.python(version) / "bin/python3") as shell:
        shell.copy_tests()
        shell('ln -s "$(command -v bash)" env/bin')
        shell.env.update(PATH=f"{folder}/env/bin", ORT_DISABLE_TELEMETRY="1")
        shell("command -v cc gcc g++ c++", fails=True)
        (wheel,) = wheels.glob("*-cp311-*" if version == "3.11" else "*-abi3-*")
        shell(f"pip install --only-binary :all: '{wheel}{extras}' pytest")
        yield shell


@pytest.fixture(scope="module")
def shell(wheels, tmp_path_factory):
    with bare(tmp_path_factory.mktemp("bare"), wheels, "3.11", "[onnx]") as shell:
        yield shell


def test_two_wheels_serve_every_python(wheels):
    tags = sorted(path.stem.split("-", 2)[2] for path in wheels.glob("*.whl"))
    assert tags == [f"{x}-manylinux_2_28_x86_64" for x in ("cp311-cp311", "cp312-abi3")]
    assert len(list(wheels.glob("tfal-*-linux-x86_64.tar.gz"))) == 1


def test_libraries_name_no_folder_of_the_build(shell):
    libraries = list(shell.folder.glob(f"env/lib/python3.11/*/{PACKAGE}/**/*.so"))
    assert sorted(path.name for path in libraries) == [
        "_ctc_onnx.so",
        "_ctc_ops.so",
        "_native.so",
        "_torch_ctc_ops.so",
        "libtfal.so",
    ]
    for library in libraries:
        section = subprocess.check_output(["readelf", "-d", library], text=True)
        assert "PATH)" not in section and "libstdc++" not in section


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
def test_each_decodes_in_its_python(wheels, tmp_path, version):
    with bare(tmp_path, wheels, version) as shell:
        assert shell("python --version").startswith(f"Python {version}.")
        assert SENTENCE in shell(f"tfal {DECODE}")
        tests = "tests/hosts/conformance_test.py tests/decoder/frozen_v2_test.py"
        shell(f"HOSTS='numpy c' {PYTEST} {tests}")


def test_errors_threads_and_exit_work_with_its_own_cxx_library(shell):
    tests = "tests/hosts/conformance_test.py tests/robustness/exit_test.py"
    shell(f"HOSTS='numpy onnx' {PYTEST} {tests}")


@pytest.mark.parametrize(
    ("adapter", "floor"), [("tensorflow", "2.16"), ("torch", "2.10")]
)
def test_a_missing_or_old_framework_is_told_the_floor(shell, adapter, floor):
    command = f"python -c 'import {PACKAGE}.{adapter}'"
    assert f"{adapter}>={floor}" in shell(command, fails=True).splitlines()[-1]
    (shell.folder / adapter).mkdir()
    (shell.folder / f"{adapter}/{adapter}.py").write_text("__version__ = '2.9.1'")
    error = shell(f"PYTHONPATH={adapter} {command}", fails=True).splitlines()[-1]
    assert error.startswith("ImportError") and f" {floor} or later" in error


@pytest.mark.parametrize(
    ("version", "package"),
    [
        ("3.11", "tensorflow-cpu==2.16.2"),
        ("3.12", "tensorflow==2.19.1"),
        # It fails to import with a later NumPy, which it allows.
        ("3.13", "tensorflow-cpu==2.22.0 numpy==2.4.6"),
    ],
)
def test_tensorflow(wheels, tmp_path, version, package):
    with bare(tmp_path, wheels, version) as shell:
        shell(f"""
            pip install --only-binary :all: {package}
            HOSTS="tensorflow tf.function" {PYTEST} {TENSORFLOW_TESTS}
        """)


@pytest.mark.parametrize("version", ["2.10.0", "2.13.0", "2.14.1"])
def test_pytorch(wheels, tmp_path, version):
    with bare(tmp_path, wheels, "3.11") as shell:
        shell(f"""
            pip install --only-binary :all: torch=={version}
            HOSTS="torch torch.op" {PYTEST} {TORCH_TESTS}
        """)


def test_the_dates_example(shell):
    page = Path(CHECKOUT, "examples/dates/README.md").read_text()
    script, printed = page.split("```")[1::2]
    assert shell(script.removeprefix("sh")).endswith(printed.lstrip())


@pytest.mark.parametrize(
    "releases", ["onnxruntime==1.17.0 numpy==1.26.4", "onnxruntime==1.20.1"]
)
def test_the_op_runs_in_an_older_onnx_runtime(shell, releases):
    version = releases.split()[0].partition("==")[2]
    shell(f"""
        pip install --no-deps --target {version} {releases} ml-dtypes==0.5.1
        export PYTHONPATH={version} HOSTS=onnx
        python -c 'import onnxruntime; assert onnxruntime.__version__ == "{version}"'
        {PYTEST} tests/hosts/frozen_onnx_test.py tests/hosts/conformance_test.py
    """)
