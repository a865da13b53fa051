"""The package's imports run one way, those inside functions too."""

import ast
import graphlib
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
