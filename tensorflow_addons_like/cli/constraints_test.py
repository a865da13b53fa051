"""The flags for patterns and lexicons, and their files."""

from pathlib import Path

import numpy as np
import pytest

PATTERNS = {
    "tabs": "pet\t(c|h)at\nnumber-2\tt[a-z]{1,2}\nnumber\tone|six\n",
    "spaces": "# Kinds\npet  (c|h)at \nnumber-2 t[a-z]{1,2}\n\nnumber one|six",
    "commas": 'id,pattern\npet,(c|h)at\nnumber-2,"t[a-z]{1,2}"\nnumber,one|six\n,\n',
    "a sheet": "Form 7\t\nfield\tregex\npet\t(c|h)at\t\n"
    'number-2.png\t"t[a-z]{1,2}"\nnumber\tone|six\n',
}


@pytest.fixture
def fields(tfal, speak):
    said = {"pet-1": "hut", "number-1": "sex", "number-2": "two"}
    np.savez("fields.npz", **{id: speak(text) for id, text in said.items()})


@pytest.mark.parametrize("form", PATTERNS)
def test_each_item_gets_its_pattern(tfal, fields, form):
    Path("patterns.txt").write_text(PATTERNS[form])
    result = tfal("decode fields.npz --patterns patterns.txt")
    assert result == (0, "pet-1\that\nnumber-1\tsix\nnumber-2\ttwo\n", "")


def test_other_items_need_a_pattern_for_all(tfal, fields):
    Path("patterns.txt").write_text("pet\t(c|h)at\nnum\tx\n")
    result = tfal("decode fields.npz --patterns patterns.txt")
    assert (result.status, result.out) == (1, "pet-1\that\n")
    assert "no line of patterns.txt has the id 'number-1'" in result.err
    result = tfal("decode fields.npz --patterns patterns.txt --pattern six|two")
    assert result == (0, "pet-1\that\nnumber-1\tsix\nnumber-2\ttwo\n", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pet\t(cat\n", "patterns.txt, at 'pet': the pattern is no regular expression"),
        ("pet\ta\npet\tb\n", "line 2: 'pet' has another pattern"),
        ("[a-z]+\n", "line 1: give an id, a tab and a pattern"),
        ("\n", "there are no patterns"),
    ],
)
def test_a_bad_file_of_patterns(tfal, fields, text, message):
    Path("patterns.txt").write_text(text)
    result = tfal("decode fields.npz --id pet-1 --patterns patterns.txt")
    assert result.status == 1 and message in result.err


def test_an_item_that_nothing_fits_gets_a_warning(tfal, fields):
    result = tfal("decode fields.npz --id pet-1 --pattern .{7}")
    assert result.out == "pet-1\t\n" and "fits the frames" in result.err
