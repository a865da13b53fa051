"""What is released may gain names and optional arguments, and change no other way."""

import os
import pkgutil

import pytest

from tests.released import surface

PART = os.environ.get("PART", "numpy")
# What the release's pickles, .keras files and torch.save files ask to import.
PICKLED = {
    "numpy": [
        "ctc:Decoder",
        "ctc:FormatError",
        "ctc:Hypothesis",
        "ctc:LanguageModel",
        "ctc:Partial",
        "ctc:Span",
    ],
    "tensorflow": [
        "tensorflow:CTCDecoder",
        "tensorflow:CTCDecoderLayer",
        "tensorflow:CTCDecoderOutput",
        "tensorflow._resource:from_contents",
    ],
    "torch": [
        "torch._decoder:CTCDecoder",
        "torch._decoder:CTCDecoderOutput",
        "torch._decoder:CTCNbestOutput",
        "torch._label_decoder:CTCLabelDecoder",
        "torch._label_decoder:CTCLabelOutput",
    ],
}


def test_released_surface_is_kept():
    released = surface.listing(PART)
    assert len(released) > 10
    assert surface.breaks(released, surface.current(PART)) == []


@pytest.mark.parametrize("name", PICKLED[PART])
def test_pickled_name_imports(name):
    assert callable(pkgutil.resolve_name(f"{surface.PACKAGE}.{name}"))


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (lambda a, b=1, d=0, *, c=2, e=3: 0, []),
        (lambda a=0, b=1, c=2: 0, []),
        (lambda a, b=1: 0, ["f: c is gone"]),
        (lambda a, b=5, *, c=2: 0, ["f: b lost 'default 1'"]),
        (lambda a, d=0, b=1, *, c=2: 0, ["f: b lost 'at 1'"]),
        (lambda a, /, b=1, *, c=2: 0, ["f: a lost 'by name'"]),
        (lambda a, b=1, *, c=2, d: 0, ["f: d is newly required"]),
    ],
)
def test_only_additions_pass(changed, expected):
    text = surface.to_text({"f": surface.parameters(lambda a, b=1, *, c=2: 0)})
    current = {"f": surface.parameters(changed), "new": {"x": [surface.REQUIRED]}}
    assert surface.breaks(surface.from_text(text), current) == expected
    assert surface.breaks(surface.from_text(text), {}) == ["f is gone"]
