import re
from pathlib import Path

import pytest
import tensorflow as tf

from tensorflow_addons_like import _loader, library_path
from tests.doctor.clinic import assert_diagnosis, doctor, stamped_for_version_1


def test_environment():
    output = doctor(status=0)
    assert re.search(r"Instruction set: +(avx512|avx2|neon|portable)\n", output)
    assert re.search(rf"TensorFlow: +{tf.__version__} in ", output)
    assert f"built for {tf.__version__}\n" in output
    for flag in tf.sysconfig.get_compile_flags() + tf.sysconfig.get_link_flags():
        assert flag.removeprefix("-I").removeprefix("-") in output


def test_good_library():
    assert "registers MyAdd." in doctor(library_path("my_add_ops"), status=0)


def test_other_string_abi():
    assert_diagnosis("op_other_abi.so", "string ABI", "-D_GLIBCXX_USE_CXX11_ABI=1")


def test_cxx20():
    assert_diagnosis("op_cxx20.so", "C++20", "-std=c++17")


def test_not_linked():
    assert_diagnosis("op_not_linked.so", "not linked against TensorFlow", "--ldflags")


def test_other_release(tmp_path):
    path, other = stamped_for_version_1("my_add_ops", tmp_path)
    assert_diagnosis(path, f"{other}, while {tf.__version__}", "Install TensorFlow 1.")
    with pytest.raises(ImportError, match=f"{other}.*{tf.__version__}.*pip install"):
        _loader.load_op_library(str(path))


def test_patch_releases_are_compatible():
    assert _loader.is_compatible("tensorflow", "2.22.0", "2.22.1-rc0")
    assert not _loader.is_compatible("tensorflow", "2.22.0", "2.2.0")


def test_portable_library():
    output = doctor("tests/tf_op/_sample_ops.so", status=0)
    assert output.endswith("It is portable: it loads into TensorFlow 2.16 and later.\n")


def test_symbols_that_tie_a_library_to_a_release():
    symbols = doctor(library_path("my_add_ops"), status=0).partition("not portable")[2]
    assert "\n  tensorflow::OpKernelContext::input(int) const\n" in symbols
    assert "memcpy" not in symbols and "operator new" not in symbols


def test_a_c_function_that_the_oldest_release_lacks(tmp_path):
    contents = Path("tests/tf_op/_sample_ops.so").read_bytes()
    (tmp_path / "new.so").write_bytes(contents.replace(b"TF_NumDims", b"TF_NumDimz"))
    assert doctor(tmp_path / "new.so", status=1).endswith("later:\n  TF_NumDimz\n")
