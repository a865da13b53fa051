"""What is released may gain names and optional arguments, and change no other way."""

import os
import pkgutil

import pytest

from tests.released import manual, surface

PART = os.environ.get("PART", "numpy")
# What pickles, .keras files and torch.save files import, besides the listings' names.
PICKLED = {
    "numpy": [
        "compat.pyctcdecode.alphabet:Alphabet",
        "compat.pyctcdecode.decoder:BeamSearchDecoderCTC",
        "compat.pyctcdecode.language_model:LanguageModel",
        "ctc.io._references:ById",
    ],
    "tensorflow": [
        "tensorflow._inputs:Selection",
        "tensorflow._keras_decode:CTCBeamSearch",
        "tensorflow._resource:from_contents",
        "tensorflow._streams:StreamsResource",
    ],
    "torch": [
        "torch._decoder:CTCDecoder",
        "torch._decoder:CTCDecoderOutput",
        "torch._decoder:CTCNbestOutput",
        "torch._label_decoder:CTCLabelDecoder",
        "torch._label_decoder:CTCLabelOutput",
    ],
}


# Broken on purpose. CHANGELOG.md has the upgrade step of each.
CHANGED = {
    "numpy": [
        f"{surface.PACKAGE}.ctc.Decoder.__init__: {name} lost 'default {value}'"
        for name, value in [("lm_weight", 0.45), ("hotword_weight", 5.0)]
    ]
    + [
        f"{surface.PACKAGE}.ctc.{name}: frame_rate lost 'default 50.0'"
        for name in ["Lattice.save", "io.format_hits", "io.format_result"]
    ]
}


def test_released_surface_is_kept():
    released = surface.listing(PART)
    assert released
    assert surface.breaks(released, surface.current(PART)) == CHANGED.get(PART, [])


if PART in PICKLED:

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


def test_only_what_the_manual_shows_is_pinned(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("Call `f(1, size=2)`, but not g. A `Box`.")
    (tmp_path / "docs/other.md").write_text("`depth`")
    (tmp_path / "docs/architecture.md").write_text("`g`")
    arguments = surface.parameters(lambda first, size=1, depth=2: 0)
    whole = dict.fromkeys(["f", "g", "Box.__init__"], arguments)
    pinned = manual.shown(whole, manual.read_pages(tmp_path))
    assert list(pinned) == ["f"]

    def breaks(changed):
        return surface.breaks(pinned, {"f": surface.parameters(changed)})

    assert breaks(lambda renamed, size=1: 0) == []
    assert breaks(lambda first: 0) == ["f: size is gone"]
    assert "f: argument at 0 is gone" in breaks(lambda *, first, size=1: 0)
