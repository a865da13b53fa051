"""The wheels of //:portable_wheels, on a machine that has no compiler."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CHECKOUT, Shell

SAMPLE = '"$CHECKOUT/examples/sample'
DECODE = f'tfal decode {SAMPLE}/emissions.npz" --labels {SAMPLE}/labels.json"'
# The tests of the checkout, on the package that is installed.
PYTEST = "python -m pytest -q -p no:cacheprovider"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    command = ["./bazelw", "run", "//:portable_wheels", "--", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    return folder


@contextlib.contextmanager
def bare(folder, wheels, version, extras=""):
    """An environment with the wheel. Only its own programs are on its PATH."""
    code = "from tools.release.portable_wheels import interpreter as i; print(i({!r}))"
    ask = [sys.executable, "-c", code.format(version)]
    python = subprocess.check_output(ask, cwd=CHECKOUT, text=True)
    with Shell(folder, python.strip()) as shell:
        # No tensorflow_addons_like/__init__.py is copied, so the wheel's is imported.
        shell(f"""
            ln -s "$(command -v bash)" env/bin; cd "$CHECKOUT"
            cp -r --parents tests tensorflow_addons_like/ctc/lm/testdata '{folder}'
        """)
        shell.env.update(PATH=f"{folder}/env/bin", ORT_DISABLE_TELEMETRY="1")
        shell("command -v cc gcc g++ c++", fails=True)
        (wheel,) = wheels.glob(f"*-cp{version.replace('.', '')}-*.whl")
        shell(f"pip install --only-binary :all: '{wheel}{extras}' pytest")
        yield shell


@pytest.fixture(scope="module")
def shell(wheels, tmp_path_factory):
    with bare(tmp_path_factory.mktemp("bare"), wheels, "3.11", "[onnx]") as shell:
        yield shell


def test_there_is_one_for_each_python(wheels):
    tags = sorted(path.stem.split("-", 2)[2] for path in wheels.iterdir())
    assert tags == [f"cp3{n}-cp3{n}-manylinux_2_28_x86_64" for n in (11, 12, 13)]


def test_libraries_name_no_folder_of_the_build(shell):
    libraries = list(shell.folder.glob("env/lib/*/*/tensorflow_addons_like/**/*.so"))
    assert sorted(path.name for path in libraries) == ["_ctc_onnx.so", "_native.so"]
    for library in libraries:
        section = subprocess.check_output(["readelf", "-d", library], text=True)
        assert "PATH)" not in section and "libstdc++" not in section


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_each_decodes_in_its_python(wheels, tmp_path, version):
    with bare(tmp_path, wheels, version) as shell:
        assert shell("python --version").startswith(f"Python {version}.")
        assert "\tTHE MORNING FERRY LEAVES THE HARBOR AT SEVEN\n" in shell(DECODE)
        shell(f"HOSTS=numpy {PYTEST} tests/hosts/conformance_test.py")


def test_errors_threads_and_exit_work_with_its_own_cxx_library(shell):
    tests = "tests/hosts/conformance_test.py tests/robustness/exit_test.py"
    shell(f"HOSTS='numpy onnx' {PYTEST} {tests}")


@pytest.mark.parametrize("adapter", ["tensorflow", "torch"])
def test_only_the_adapters_are_missing_and_they_say_what_to_do(shell, adapter):
    package = "tensorflow_addons_like"
    shell(f"python -c 'import {package}.compat.pyctcdecode, {package}.huggingface'")
    error = shell(f"python -c 'import {package}.{adapter}'", fails=True)
    assert "`pip install --force-reinstall" in error.splitlines()[-1]


def test_the_dates_example(shell):
    page = Path(CHECKOUT, "examples/dates/README.md").read_text()
    script, printed = page.split("```")[1::2]
    (shell.folder / "examples").symlink_to(CHECKOUT / "examples")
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
