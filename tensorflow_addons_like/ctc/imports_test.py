"""The package's imports run one way, those inside functions too."""

import ast
import graphlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tensorflow_addons_like import ctc


def read_sources():
    """Each module's text, by its name."""
    root = Path(ctc.__file__).parent
    sources = {}
    for path in root.rglob("_*.py"):
        parts = path.relative_to(root).with_suffix("").parts
        name = ".".join([ctc.__name__, *parts]).removesuffix(".__init__")
        sources[name] = path.read_text("utf-8")
    return sources


def imported_by(source, modules):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                is_module = inner in modules or alias.name == "_native"
                yield inner if is_module else node.module


def folder_of(module):
    """A module at the top stands for itself."""
    return ".".join(module.split(".")[:3])


def in_order(sources, node_of):
    """Raises CycleError if there is no order."""
    graph = graphlib.TopologicalSorter()
    for name, source in sources.items():
        used = {node_of(x) for x in imported_by(source, sources) if x in sources}
        graph.add(node_of(name), *used - {node_of(name)})
    return [name.removeprefix(ctc.__name__) for name in graph.static_order()]


@pytest.mark.parametrize("node_of", [str, folder_of], ids=["modules", "folders"])
def test_imports_have_no_cycle(node_of):
    order = in_order(read_sources(), node_of)
    assert order.index("._checks") < order.index(".io") < order.index("._options")


@pytest.mark.parametrize(
    ("module", "imported", "node_of"),
    [
        ("io._archives", "import _options", str),
        ("_results", "import Decoder", str),
        ("lm._model_files", "import io", str),
        ("lattice._slf", ".tuning import _weight_search", folder_of),
    ],
)
def test_a_cycle_would_be_found(module, imported, node_of):
    sources = read_sources()
    line = f"from {ctc.__name__} {imported}"
    sources[f"{ctc.__name__}.{module}"] += f"\ndef later():\n    {line}\n"
    with pytest.raises(graphlib.CycleError):
        in_order(sources, node_of)


def test_only_compiling_a_pattern_needs_the_private_modules_of_re(tmp_path):
    ctc.Decoder(["", "a", "b"], pattern="b").save(tmp_path / "b.ctc")
    code = """
import re, sys, numpy as np, pytest
del re._parser  # As a later Python may.
sys.modules["re._parser"] = None
from tensorflow_addons_like import ctc
import tensorflow_addons_like.ctc.io
decoder, emissions = ctc.Decoder(["", "a", "b"]), [[0.1, 0.6, 0.3]]
saved = ctc.Decoder.load("b.ctc").with_options(beam_width=4)
print(decoder.decode(emissions).text, saved.decode(emissions).text)
with pytest.raises(ImportError, match="_parser"):
    decoder.with_options(pattern="b")
"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", code]
    assert subprocess.check_output(command, cwd=tmp_path, env=env) == b"a b\n"
