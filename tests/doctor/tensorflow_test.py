import re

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
