"""The op toolkit, from the installed wheel to a new user's own wheel.

CI runs this from cold. tutorials_test.py compiles the same sources without Bazel.
"""

import re
import shutil

import pytest


@pytest.fixture
def shell(with_wheel):
    return with_wheel


def test_adapter_names_the_framework_that_is_missing(shell):
    error = shell("python -c 'import tensorflow_addons_like.tensorflow'", fails=True)
    assert "TensorFlow is not installed" in error


@pytest.mark.parametrize(
    ("kind", "name", "requirement", "call", "expected"),
    [
        # TensorFlow has an op named Add itself, which must do no harm.
        ("tf-op", "add", "tensorflow-cpu==", "add([1.5]).numpy()", "[3.]"),
        ("torch-class", "tally", "torch==", "Tally(1).add(2)", "3"),
    ],
    ids=["tf-op", "torch-class"],
)
def test_new_workspace(shell, kind, name, requirement, call, expected):
    shell(f"tfal new {kind} {name}")
    assert "1 test passes" in shell(f"cd {name}; ./bazelw test //...")
    metadata = shell(f"""
        cd {name}
        ./bazelw run //:build_wheel -- dist
        pip install --no-deps --target site dist/{name}-0.1.0-py3-none-linux_*.whl
        cat site/*.dist-info/METADATA
    """)
    assert f"Requires-Dist: {requirement}" in metadata
    code = f"import {name}; print({name}.{call})"
    assert shell(f"cd {name}/site; $PINNED_PYTHON -c '{code}'") == f"{expected}\n"


@pytest.mark.parametrize(
    ("kind", "floor"),
    [("tf-op --portable", "tensorflow>=2.16"), ("torch-op", "torch>=2.10")],
)
def test_portable_workspace_uses_the_authors_framework(shell, kind, floor):
    name = kind.partition("-")[0] + "_twice"
    # This Python has the frameworks, and the one on PATH has not.
    shell(f"""
        PYTHONPATH=$(echo env/lib/*/site-packages) \
            $PINNED_PYTHON -m tensorflow_addons_like new {kind} {name}
    """)
    output = shell(f"""
        cd {name}
        ./bazelw test //... 2>&1
        ./bazelw run //:build_wheel -- dist
        pip install --target site dist/{name}-0.1.0-py3-none-manylinux_2_28_x86_64.whl
        cat site/*.dist-info/METADATA
        ./bazelw shutdown
    """)
    assert "1 test passes" in output and "a pinned one is used" not in output
    requirements = re.findall("Requires-Dist: (.*)", output)
    assert requirements == [f'{floor}; extra == "{floor.partition(">")[0]}"']
    code = f"import {name}, {floor.partition('>')[0]} as f; " + (
        f"print({name}.{name}(f.ones(1)).numpy())"
    )
    assert shell(f"cd {name}/site; $PINNED_PYTHON -c '{code}'") == "[2.]\n"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")
def test_cuda_kernel_compiles_links_and_loads(shell):
    library = "tensorflow_addons_like/core/kernels/_my_add_ops.so"
    output = shell(f"""
        (cd "$CHECKOUT"
         ./bazelw build --config=cuda {library})
        cp "$CHECKOUT/bazel-bin/{library}" .
        readelf -S -W _my_add_ops.so
        $PINNED_PYTHON -c '
import tensorflow as tf
from tensorflow.python.framework import kernels
print(tf.load_op_library("./_my_add_ops.so").my_add([1, 2], [3, 4]).numpy())
registered = kernels.get_registered_kernels_for_op("MyAdd").kernel
print(sorted(kernel.device_type for kernel in registered))
'
    """)
    assert ".nv_fatbin" in output
    assert output.endswith("[0 6]\n['CPU', 'GPU']\n")
