"""Follows each tutorial as a new user does, with the code on its page."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
AS_COMMAND = {
    "sh": "{}",
    "python": "python -P - <<'END'\n{}END\n",
    "cpp": "cat >first.cc <<'END'\n{}END\n",
    "cmake": "cat >CMakeLists.txt <<'END'\n{}END\n",
}


def commands(text):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    script = "".join(AS_COMMAND.get(kind, "").format(code) for kind, code in blocks)
    return script.replace(">first.cc", ">" + re.search(r"as `(\w+\.cc)`", text)[1])


@pytest.fixture
def shell(with_extras):
    return with_extras


def test_torch_op(shell):
    lines = shell(commands((DOCS / "custom-torch-op.md").read_text())).splitlines()
    assert lines[0] == "tensor([1.0000, 6.2500])"
    assert "It is portable: it loads into PyTorch 2.10 and later." in lines
    assert lines[-1] == "tensor([3., 3.])"


def test_tensorflow_op(shell):
    page = (DOCS / "custom-tensorflow-op.md").read_text()
    output = shell(commands(page))
    for printed in ("1 test passes", "[2. 5.]", "[2.]", "[0 6 6 6 6]", "[0 6]"):
        assert printed in output
    assert output.startswith("[1.   6.25]")
    assert "It is portable: it loads into TensorFlow 2.16 and later." in output
    assert "[3.  7.5] [3. 3.]" in output
    assert "element 1 of x is NaN" in output

    output = shell("""
        pip uninstall -qy twice; pip install -q ./twice
        python -P -c 'from twice import twice; print(twice([4.0]))'
    """)
    assert "[8.]" in output


def test_torch_class(shell):
    page = (DOCS / "custom-torch-class.md").read_text()
    # The rest is for a clone, where routes_test.py runs it.
    in_workspace, _ = page.split("## Running a saved module from C++")
    lines = shell(commands(in_workspace)).splitlines()
    assert lines[0] == "2"
    assert "3" in lines
    assert "It registers torch.classes.tally.Tally." in lines
    assert lines[-1] == "['bar', 'foo', 'bar', 'foo']"
