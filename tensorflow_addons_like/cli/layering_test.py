"""The commands do nothing that a user's own program could not."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tensorflow_addons_like import cli

SOURCES = sorted(Path(cli.__file__).parent.glob("_*.py"))


def private_uses(source):
    """Private names from outside the command, whether imported or reached by a dot."""
    tree = ast.parse(source)
    names, own = [], {"self"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module != cli.__name__:
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in own:
            names.append(f".{node.attr}")
    outside = (name for name in names if not name.startswith(f"{cli.__name__}."))
    return [name for name in outside if re.search(r"\._[^_]", name)]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_no_private_name_is_used(path):
    assert private_uses(path.read_text("utf-8")) == []


@pytest.mark.parametrize(
    "line",
    [
        "from tensorflow_addons_like.ctc import _native",
        "from tensorflow_addons_like.ctc.io._lines import quote",
        "import tensorflow_addons_like.ctc._text",
        "decoder._core.spec()",
    ],
)
def test_a_private_name_would_be_found(line):
    assert len(SOURCES) > 10 and len(private_uses(line)) == 1


def test_importing_the_decoder_leaves_the_readers_for_later():
    code = "import sys, tensorflow_addons_like.ctc; print(*sys.modules)"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    imported = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert "tensorflow_addons_like.ctc._decoder" in imported
    assert not re.search(
        r"ctc\.io|xopen|rapidfuzz|ml_dtypes|tqdm|safetensors", imported
    )
