"""What the conformance suite leaves out for C: streams, errors, the library's file."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

import tensorflow_addons_like
from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tests.support import c_library, hosts, toy

LIBRARY = Path(tensorflow_addons_like.library_path("libtfal"))
LOGITS = toy.speak("the ?oat sails")


@pytest.mark.parametrize(
    "options", [{}, {"flush_after": 1}, {"hotwords": ["coat", "is red"]}], ids=str
)
@pytest.mark.parametrize("constraint", [{}, {"pattern": "[a-z ]+"}], ids=str)
def test_a_stream_is_numpys(options, constraint):
    decoder = toy.decoder(**constraint)
    random = np.random.default_rng(0)
    logits = np.tile(toy.speak("the ?oat is red "), (12, 1))
    logits += 2 * random.standard_normal(logits.shape, np.float32)
    opened = c_library.Decoder(_hosts.file_contents(decoder))
    streams = [x.stream(**options) for x in (opened, decoder)]
    for i, chunk in enumerate(np.split(logits, np.sort(random.integers(0, 384, 30)))):
        for step in [lambda x: x.feed(chunk)] + [lambda x: x.flush()] * (i == 20):  # noqa: B023
            ours, numpys = map(step, streams)
            assert vars(ours) == {name: getattr(numpys, name) for name in vars(ours)}
    assert ours.stable
    ours, numpys = (hosts.fields_of(stream.finish()) for stream in streams)
    assert ours == numpys


@pytest.mark.parametrize(
    "emissions",
    [
        np.where(np.arange(28)[:, None] == 3, np.nan, LOGITS),
        np.where(LOGITS == 0, np.inf, LOGITS),
        np.full_like(LOGITS, -np.inf),
        0.9 * np.exp(LOGITS),
        LOGITS[:, 1:],
        LOGITS[:0, 1:],
        LOGITS.T,
    ],
    ids=["nan", "inf", "minus_inf", "scaled", "classes", "empty", "swapped"],
)
def test_a_bad_value_gets_numpys_message(emissions):
    with pytest.raises(ValueError) as reference:
        toy.decoder().decode(emissions)
    with pytest.raises(ValueError) as ours:
        hosts.C().module(toy.decoder())([emissions])
    assert str(ours.value) == str(reference.value)


@pytest.mark.parametrize(
    ("labels", "option", "rate"),
    [
        (["<pad>", "<s>", "</s>", "[UNK]", *"|'ABC"], None, 50),
        (["", *"|абвгд", "дж"], None, 50),
        (["<pad>", "[UNK]", "|", "a"], None, 50),
        (["", *"|abc"], 12.5, 12.5),
        (["", *" abc"], None, None),
        (["", *"|123"], None, None),
        (["", *"|BD", "AA"], None, None),
        (["", "▁the", "▁a", *"t|"], None, None),
    ],
)
def test_the_frame_rate_is_numpys(labels, option, rate):
    decoder = ctc.Decoder(labels, frame_rate=option)
    opened = c_library.Decoder(_hosts.file_contents(decoder))
    assert (decoder.frame_rate, opened.frame_rate) == (rate, rate or 0)


def test_the_library_exports_its_header_and_needs_only_the_systems():
    header = (LIBRARY.parent / "include/tfal/tfal.h").read_text()
    with LIBRARY.open("rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".dynsym").iter_symbols()
        exported = {x.name for x in symbols if x["st_shndx"] != "SHN_UNDEF"}
        tags = list(elf.get_section_by_name(".dynamic").iter_tags())
    assert exported - {""} == set(re.findall(r"(tfal_\w+)\(", header))
    assert [x.soname for x in tags if x["d_tag"] == "DT_SONAME"] == ["libtfal.so"]
    assert not [x for x in tags if x["d_tag"] in ("DT_RPATH", "DT_RUNPATH")]
    for needed in (x.needed for x in tags if x["d_tag"] == "DT_NEEDED"):
        assert re.match(r"lib(c|m|pthread|gcc_s)\.so|ld-linux", needed)


def test_the_version_is_the_packages():
    version = ctypes.CDLL(LIBRARY).tfal_version
    version.restype = ctypes.c_char_p
    assert version().decode() == tensorflow_addons_like.__version__
