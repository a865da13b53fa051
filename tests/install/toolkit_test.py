"""The op toolkit, from the installed wheel to a new user's own wheel."""

import shutil

import pytest


@pytest.mark.parametrize(
    ("kind", "requirement", "code", "expected"),
    [
        ("tf-op", "tensorflow-cpu==", "add.add([1.5]).numpy()", "[3.]"),
        ("torch-class", "torch==", "add.Add(1).add(2)", "3"),
    ],
    ids=["tf-op", "torch-class"],
)
def test_new_workspace(shell, wheel, kind, requirement, code, expected):
    # TensorFlow has an op of this name itself, which must do no harm.
    shell(f"pip install '{wheel}'; tfal new {kind} add")
    assert "1 test passes" in shell("cd add; ./bazelw test //...")
    shell("cd add; ./bazelw run //:build_wheel -- dist")
    shell("pip install --no-deps --target site add/dist/add-0.1.0-py3-none-linux_*.whl")
    assert f"Requires-Dist: {requirement}" in shell("cat site/*.dist-info/METADATA")
    output = shell(f"cd site; $PINNED_PYTHON -c 'import add; print({code})'")
    assert output == f"{expected}\n"


@pytest.mark.parametrize(
    ("kind", "framework", "registered"),
    [("tf-op", "tensorflow", "Custom_Twice"), ("torch-class", "torch", "twice.Twice")],
)
def test_doctors_flags_suffice_for_the_compiler(
    shell, wheel, kind, framework, registered
):
    output = shell(f"""
        pip install --no-deps --target site '{wheel}'
        tfal() {{ PYTHONPATH=site $PINNED_PYTHON -m tensorflow_addons_like "$@"; }}
        tfal new {kind} twice
        g++ -shared -fPIC $(tfal doctor --cflags {framework}) twice/twice/twice.cc \
            -o twice.so $(tfal doctor --ldflags {framework})
        tfal doctor twice.so
    """)
    assert f"{registered}." in output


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
