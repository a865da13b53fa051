"""Each route of docs/install.md, in a new environment. They build the last commit."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from conftest import SENTENCE

CLONE = 'git clone -q "$CHECKOUT" clone'
FIND_BAZEL = (
    "bazel=$(cd third_party; python -c 'import bootstrap as b; "
    "print(*b.bazel_command())')"
)
OFFLINE = "unshare --map-root-user --net"
DECODE_SAMPLE = 'python "$CHECKOUT/examples/sample/decode_with_op.py"'
POP = """python -c '
import torch, tensorflow_addons_like.torch
print(torch.classes.tfal.Stack(["a", "b"]).pop())'
"""
# A program that links an op in, and replaces the label of TensorFlow.
HOST_BUILD = """
cc_library(
    name = "own_tensorflow",
    visibility = ["//visibility:public"],
    deps = ["@local_tensorflow//:cc"],
)

cc_binary(
    name = "host",
    srcs = ["host.cc"],
    deps = ["@tfal//tensorflow_addons_like/core/kernels:_my_add_ops_lib"],
)
"""
HOST_SOURCE = """
#include <iostream>
#include "tensorflow/core/framework/op.h"

int main() {
  std::cout << tensorflow::OpRegistry::Global()->LookUp("MyAdd")->op_def.name();
}
"""


def requirements(shell):
    return shell(
        "grep Requires-Dist env/lib/*/site-packages/tensorflow_addons*/METADATA"
    )


def test_wheel_with_extras(with_extras):
    assert SENTENCE in with_extras(DECODE_SAMPLE)
    assert with_extras(POP) == "b\n"


def test_pip_with_no_framework_builds_for_tensorflow_and_depends_on_it(shell):
    shell(f"{CLONE}; pip install ./clone")
    assert "tensorflow-cpu==2.22.*\n" in requirements(shell)
    assert SENTENCE in shell(DECODE_SAMPLE)
    assert (
        shell("git -C clone status --short --ignored | grep -v pycache || true") == ""
    )


def test_pip_from_git_builds_for_the_users_torch(shell):
    shell(f'{CLONE}; pip install torch==2.13.0; pip install "git+file://$PWD/clone"')
    assert "tensorflow" not in requirements(shell)
    assert shell(POP) == "b\n"


def test_pip_from_the_sdist_with_no_framework(shell):
    shell(f"{CLONE}; pip install build; python -m build --sdist --outdir . clone")
    shell("TFAL_FRAMEWORKS=none pip install tensorflow_addons_like-*.tar.gz")
    assert shell("tfal doctor").count("not in this build") == 2
    error = shell("python -c 'import tensorflow_addons_like.tensorflow'", fails=True)
    assert "built without TensorFlow" in error


def test_another_tensorflow_release(shell, wheel):
    shell(f"{CLONE}; pip install tensorflow-cpu==2.20.0 '{wheel}'")
    error = shell(DECODE_SAMPLE, fails=True).splitlines()[-1]
    assert error.startswith("ImportError: ")
    assert "TensorFlow 2.22.0, but TensorFlow 2.20.0 is installed" in error
    diagnosis = shell(f"tfal doctor {error.split()[1]}", fails=True)
    assert "TensorFlow 2.22.0, while 2.20.0 is installed" in diagnosis

    # A library from g++ has no stamp that names its release.
    shell(
        """
        tfal new tf-op twice
        g++ -shared -fPIC $(tfal doctor --cflags tensorflow) twice/twice/twice.cc \
            -o old.so $(tfal doctor --ldflags tensorflow)
        pip install --no-deps --target site """
        + f"'{wheel}'"
    )
    doctor = "PYTHONPATH=site $PINNED_PYTHON -m tensorflow_addons_like doctor old.so"
    assert "Cause: It was built for another release" in shell(doctor, fails=True)

    cure = error.split("`")[1]
    shell(f"cd clone; {cure}")
    assert SENTENCE in shell(DECODE_SAMPLE)


def test_another_pytorch_release(shell, wheel):
    # PyPI's PyTorch is a CUDA build, whose libraries need others from PyPI.
    shell(f"{CLONE}; pip install torch==2.14.1 '{wheel}'")
    error = shell(POP, fails=True).splitlines()[-1]
    assert re.match(r"ImportError: .*PyTorch 2.13.0.*, but PyTorch 2.14.1", error)

    shell("pip install nanobind absl-py packaging")
    shell.env["TFAL_PYTHON"] = str(shell.folder / "env/bin/python")
    output = shell("""
        cd clone
        ./bazelw run //examples/torchscript:save_module -- greeter.pt
        ./bazelw run //examples/torchscript:run_module -- greeter.pt foobarbaz
    """)
    assert output == "momfoobarbaz\n"


def test_uv_builds_for_a_named_release(shell):
    metadata = shell(f"""
        {CLONE}; pip install uv
        TFAL_FRAMEWORKS=tensorflow==2.20.0 uv build --no-cache --wheel -o . clone
        python -m zipfile -e tensorflow_addons_like-*.whl unpacked
        cat unpacked/*.dist-info/METADATA
    """)
    assert "Requires-Dist: tensorflow-cpu==2.20.*\n" in metadata


def test_plain_bazel_with_no_network(shell):
    (shell.folder / "offline.sh").write_text(f"""
        ip link set lo up  # For Bazel's client to reach its server.
        cd clone; {FIND_BAZEL}
        trap '$bazel clean --expunge' EXIT
        PATH=$(dirname "$PINNED_PYTHON"):$PATH
        $bazel build //...
        $bazel run //examples/sample:decode_with_op
        $bazel test //examples/torchscript/... //tests/doctor/...
        export TFAL_FRAMEWORKS=none
        $bazel test //tensorflow_addons_like/tensorflow/... //tests/packaging/...
    """)
    output = shell(f"{CLONE}; {OFFLINE} bash -e offline.sh")
    assert SENTENCE in output
    assert re.search(r"run_module_test .*PASSED", output)
    assert re.search(r"my_add_test +SKIPPED", output)


def test_plain_bazel_in_a_workspace_that_names_a_clone(shell):
    page = Path(shell.env["CHECKOUT"], "docs/build-rules.md").read_text()
    page = page.replace("/path/to/clone", str(shell.folder / "clone"))
    shell(f"{CLONE}; mkdir own")
    for name, text in re.findall(r"\n# (WORKSPACE|.bazelrc)\n([^`]*)```", page):
        (shell.folder / "own" / name).write_text(text)
    (shell.folder / "own/BUILD").write_text(HOST_BUILD)
    (shell.folder / "own/host.cc").write_text(HOST_SOURCE)
    output = shell(f"""
        cd clone; {FIND_BAZEL}; cd ../own
        PATH=$(dirname "$PINNED_PYTHON"):$PATH
        $bazel --batch --output_base="$PWD/../output" run :host \
            --@tfal//third_party:tensorflow_cc=//:own_tensorflow
    """)
    assert output == "MyAdd"


def interrupt_bazelw(shell, sign, signal_number):
    """Runs bazelw until shortly after it has printed `sign`."""
    with subprocess.Popen(
        ["./bazelw", "--batch", "version"],
        cwd=shell.folder / "clone",
        env=shell.env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        printed = ""
        while sign not in printed:
            line = process.stderr.readline()
            assert line, f"bazelw ended before {sign!r}:\n{printed}"
            printed += line
        time.sleep(0.2)
        os.killpg(process.pid, signal_number)
        process.stderr.read()
    assert process.returncode != 0


def test_bazelw_survives_interruptions_and_then_needs_no_network(shell):
    shell(CLONE)
    shell.env.update(TFAL_CACHE=str(shell.folder / "cache"), PYTHONUNBUFFERED="1")
    for sign in (
        "installing py-rattler",
        "bazelw: fetching",
        "creating a Python environment",
        "Installing collected packages",
    ):
        for signal_number in (signal.SIGINT, signal.SIGKILL):
            interrupt_bazelw(shell, sign, signal_number)
    shell("cd clone; ./bazelw --batch version")
    version = shell(f"cd clone; {OFFLINE} ./bazelw --batch run //:tfal -- --version")
    assert version.startswith("tfal ")
    assert not list(shell.folder.glob("cache/venv-*/lib/*/site-packages/torch"))
