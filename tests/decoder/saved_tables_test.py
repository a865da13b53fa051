"""A file's word tables give the decoder that building them would."""

import functools
import itertools
import pickle
import struct

import numpy as np
import pytest

from tensorflow_addons_like import ctc

LETTERS = ["", " ", *"abcd',.1"]
WORDS = ["".join(x) for x in itertools.product("abcd", repeat=5)] + ["a'b", "a.b", ","]
HANZI = ["".join(x) for x in itertools.product("北京大学", repeat=5)] + ["北", "京大"]
BYTES = [f"<0x{x:02X}>" for x in sorted(set("北京大学".encode()))]


def model(words):
    return ctc.LanguageModel.build([[x] for x in words + words[::3]], order=2)


DECODERS = {
    "model": lambda: ctc.Decoder(LETTERS, lm=model(WORDS)),
    "capitals": lambda: ctc.Decoder([*LETTERS, "A", "B"], lm=model(WORDS)),
    "vocabulary": lambda: ctc.Decoder(LETTERS, vocabulary=WORDS[5:]),
    "both": lambda: ctc.Decoder(
        LETTERS,
        lm=model([*WORDS[::9], ","]),
        vocabulary=WORDS[:-1],
        vocabulary_allows=["punctuation", "numbers"],
    ),
    "label model": lambda: ctc.Decoder(
        LETTERS,
        lm=ctc.LanguageModel.build(WORDS, unit="label"),
        lm_unit="label",
        vocabulary=WORDS,
    ),
    "long pieces": lambda: ctc.Decoder(
        ["", *"北京大学", "北京大学北京大学"], lm=model(HANZI), word_boundary=None
    ),
    "bytes": lambda: ctc.Decoder(["", "▁", "▁a", *BYTES], lm=model(HANZI)),
}


@functools.cache
def crc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ 0x82F63B78 * (value & 1)
    return value


def places(file):
    count = struct.unpack_from("<I", file, 12)[0]
    rows = (struct.unpack_from("<8sQQ", file, 24 + 24 * i) for i in range(count))
    return {tag.rstrip(b"\0").decode(): offset for tag, offset, _ in rows}


def forged(decoder, *edits):
    """Opens the decoder's file with `(tag, offset, bytes)` changed, and resealed."""
    file = bytearray(decoder.__getstate__()[:-4])
    for tag, offset, value in edits:
        start = places(file)[tag] + offset
        file[start : start + len(value)] = value
    crc = 0xFFFFFFFF
    for byte in file:
        crc = crc >> 8 ^ crc_of_byte((crc ^ byte) & 255)
    copy = ctc.Decoder.__new__(ctc.Decoder)
    copy.__setstate__(bytes(file) + struct.pack("<I", crc ^ 0xFFFFFFFF))
    return copy


@pytest.mark.parametrize("make", DECODERS.values(), ids=DECODERS)
def test_loaded_equals_built(make, tmp_path):
    decoder = make()
    decoder.save(tmp_path / "a.ctc")
    assert "w.trie" in places((tmp_path / "a.ctc").read_bytes())
    loaded = ctc.Decoder.load(tmp_path / "a.ctc")
    assert pickle.dumps(loaded) == pickle.dumps(decoder)
    changed = [x.with_options(lm_weight=1.0) for x in (loaded, decoder)]
    del loaded  # What it mapped lives on in the other.
    for seed in range(10):
        shape = 30, len(decoder.labels)
        logits = np.random.default_rng(seed).normal(0, 3, shape)
        assert changed[0].decode_nbest(logits, 5) == changed[1].decode_nbest(logits, 5)


@pytest.mark.parametrize(
    ("offset", "value"),
    [(4, b"\7\0\0\0"), (40, struct.pack("<f", np.nan)), (44, struct.pack("<I", 9999))],
    ids=["the root's parent", "a score", "a word"],
)
def test_a_forged_trie_is_refused_unless_it_is_out_of_date(offset, value):
    decoder = DECODERS["model"]()
    with pytest.raises(ctc.FormatError, match="not the cells of a trie"):
        forged(decoder, ("w.trie", offset, value))
    for stale in [("w.survey", 0, b"\xff"), ("w.survey", 5, b"keys")]:
        rebuilt = forged(decoder, ("w.trie", offset, value), stale)
        assert rebuilt.__getstate__() == decoder.__getstate__()


def test_a_step_never_leaves_the_trie():
    decoder = forged(DECODERS["model"](), ("w.trie", 0, b"\0\0\0\x70"))
    assert decoder.decode(np.eye(len(LETTERS))[[2, 3, 4]]).text == "abc"
