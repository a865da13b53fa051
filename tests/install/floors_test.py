"""The oldest release of each dependency that pyproject.toml allows."""

import os
import subprocess
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[2]
# Those of the code that calls a dependency, or whose arrays are NumPy's.
TESTS = [
    *(f"tensorflow_addons_like/{x}" for x in ("cli", "compat", "ctc", "huggingface")),
    "tensorflow_addons_like/onnx",
    "tests/decoder/input_test.py",
    "tests/decoder/top_k_test.py",
    "tests/robustness/overwriting_test.py",
]


def test_the_floors(shell):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = {x for group in (project["dependencies"], *extras.values()) for x in group}
    # Any PyTorch that transformers takes will do.
    floors = [Requirement(line) for line in sorted(lines - {"torch"})]
    lowest = [
        [x.version for x in one.specifier if x.operator == ">="] for one in floors
    ]
    pairs = zip(floors, lowest, strict=True)
    pins = " ".join(f"{floor.name}=={version}" for floor, (version,) in pairs)
    wheel = subprocess.check_output(
        ["./bazelw", "run", "//:build_wheel", "--", shell.folder],
        cwd=CHECKOUT,
        env=os.environ | {"TFAL_FRAMEWORKS": "none"},
        text=True,
    ).strip()
    shell(f"""
        torch=$(grep ^torch== "$CHECKOUT/third_party/constraints.txt")
        for_tests="pytest praatio sentencepiece soundfile"
        pip install '{wheel}[{",".join(extras)}]' {pins} "$torch" $for_tests
        # The tests and their data lie among the sources, which the wheel's files join.
        mkdir tree
        (cd "$CHECKOUT"; git ls-files -z | tar --null -T - -c) | tar -x -C tree
        python -m zipfile -e '{wheel}' tree
        cd tree
        export PYTHONPATH=$PWD HF_HUB_OFFLINE=1 OMP_NUM_THREADS=1
        python -m tensorflow_addons_like doctor "$(find . -name "*ctc_onnx*.so")"
        python -m pytest -q --import-mode=importlib {" ".join(TESTS)}
    """)
