import re

import pytest
import torch
from torch.utils import cpp_extension

from tensorflow_addons_like import _loader, library_path
from tests.doctor.clinic import assert_diagnosis, doctor, stamped_for_version_1


def test_flags_name_pytorchs_folders():
    flags = doctor("--cflags", "torch", status=0).split()
    assert {f"-isystem{path}" for path in cpp_extension.include_paths()} <= set(flags)
    assert f"-L{cpp_extension.TORCH_LIB_PATH} " in doctor(
        "--ldflags", "torch", status=0
    )


def test_good_library():
    assert "torch.classes.tfal.Stack" in doctor(library_path("stack"), status=0)


def test_other_string_abi():
    assert_diagnosis("class_other_abi.so", "string ABI", "-D_GLIBCXX_USE_CXX11_ABI=1")


def test_not_linked():
    assert_diagnosis("class_not_linked.so", "not linked against PyTorch", "--ldflags")


def test_other_release(tmp_path):
    path, other = stamped_for_version_1("stack", tmp_path)
    assert_diagnosis(path, f"{other}, while {torch.__version__}", "Install PyTorch 1.")
    message = f"{re.escape(other)}.*{re.escape(torch.__version__)}.*pip install"
    with pytest.raises(ImportError, match=message):
        _loader.load_torch_library(str(path))


def test_cpu_and_cuda_builds_are_compatible():
    assert _loader.is_compatible("torch", "2.13.0+cpu", "2.13.0+cu130")
    assert not _loader.is_compatible("torch", "2.13.0", "2.13.1")


def test_portable_library():
    output = doctor(library_path("torch_ctc_ops"), status=0)
    assert output.endswith("It is portable: it loads into PyTorch 2.10 and later.\n")


def test_symbols_that_tie_a_library_to_a_release():
    symbols = doctor(library_path("stack"), status=0).partition("not portable")[2]
    assert "\n  c10::" in symbols


def test_a_later_function_raises_the_floor():
    assert doctor("tests/doctor/later.so", status=0).endswith(
        "PyTorch 2.11 and later. These symbols rule out earlier releases:\n"
        "  torch_dtype_float8_e8m0fnu\n"
    )
