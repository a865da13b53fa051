import collections
import math
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, speak

PRINT = [*LETTERS, *"0123456789-#.,"]
CODE = re.compile(r"\d{6}")


def texts(steps, source, labels=PRINT, **options):
    hits = ctc.Decoder(labels, **options).find(
        speak(steps, labels), [re.compile(source)]
    )
    return [hit.text for hit in hits]


def test_a_hit_is_what_matched_among_the_phrases_by_time():
    emissions = speak("ref #482913, or 175000 ok", PRINT)
    assert ctc.Decoder(PRINT).find(emissions, ["OK", CODE, "ref", "175000"]) == [
        ("ref", 0, 5, 1.0, True),
        ("482913", 10, 21, 1.0, True),
        ("175000", 32, 43, 1.0, True),
        ("OK", 46, 49, 1.0, True),
    ]


@pytest.mark.parametrize(
    ("said", "source", "expected"),
    [
        ("no code here", r"\d{6}", []),
        ("48291 3", r"\d{6}", []),
        ("0123456789", r"\d{6}", []),
        ("0123456789", r"\d{6,}", ["0123456789"]),
        ("inv482913x", r"\d{6}", ["482913"]),
        ("inv482913 175000x #306142", r"\b\d{6}\b", ["306142"]),
        ("a1 2b 3", r"\b\d", ["2", "3"]),
        ("a1 2b 3", r"\d\b", ["1", "3"]),
        ("a1 b", r"\b\w", ["a", "b"]),
        ("a cart car", r"car", ["car"]),
        ("1 2 3 4 5", r"\d \d", ["1 2", "3 4"]),
        ("1 2 3 x 4", r"\d( \d)*?", ["1 2 3", "4"]),
        ("12-12", r"\d\d", ["12", "12"]),
        ("pay -120.50.", r"-?\d+\.\d\d", ["-120.50"]),
        ("a b c d", r"a b c x|b c|c d", ["b c"]),
        ("a 1 b", r"\d*", ["1"]),
        ("a b", r" ", []),
        ("a cat", r"(?i)\bCAT\b", ["cat"]),
    ],
)
def test_matches_are_first_longest_and_never_cut_a_run(said, source, expected):
    assert texts(said, source) == expected


def test_rivals_for_one_stretch_share_its_probability():
    steps = [*"is 48", {"2": 0.6, "7": 0.3, "z": 0.1}, *"913 ok"]
    emissions, decoder = speak(steps, PRINT), ctc.Decoder(PRINT)
    hits = decoder.find(emissions, [CODE], threshold=0.01)
    assert {x.text: x.confidence for x in hits} == pytest.approx(
        {"482913": 0.6, "487913": 0.3}, abs=1e-3
    )
    assert [x.text for x in decoder.find(emissions, [CODE])] == ["482913"]


def plain_matches(text, pattern):
    def is_edge(at):
        pair = text[max(at - 1, 0) : at + 1]
        return len(pair) < 2 or not (pair.isalpha() or pair.isdigit())

    start = 0
    while start < len(text):
        ends = range(len(text), start, -1) if is_edge(start) else ()
        ends = [x for x in ends if is_edge(x) and pattern.fullmatch(text[start:x])]
        if ends and text[start : ends[0]].strip():
            yield text[start : ends[0]]
        start = ends[0] if ends else start + 1


@pytest.mark.parametrize("source", [r"\d+", r"\w \w", r"a( ?1)*", ".+", "a 1 a|1"])
@pytest.mark.parametrize("lm", [None, ctc.LanguageModel.build(["a 1", "a1 a"])])
@pytest.mark.parametrize("seed", range(3))
def test_a_confidence_is_the_probability_of_the_texts_with_the_match(source, lm, seed):
    emissions = oracle.random_emissions(np.random.default_rng(seed), 6, 4)
    decoder = ctc.Decoder(["", " ", "a", "1"], lm=lm, **NO_PRUNING)
    pattern = re.compile(source)
    results = decoder.decode_nbest(emissions, 10_000)
    total = np.logaddexp.reduce([x.score for x in results])
    gaps = collections.Counter()
    for result in results:
        for text in plain_matches(result.text, pattern):
            gaps[text] += math.exp(result.score - total)
    assert gaps
    for hit in decoder.find(emissions, [pattern], threshold=0):
        gaps[hit.text] -= hit.confidence
    assert max(map(abs, gaps.values())) < 0.01


def test_doubts_all_around_take_nothing_from_a_clear_code():
    rng = np.random.default_rng(0)
    noise = np.full((300, len(PRINT)), -20, np.float32)
    noise[:, : len(LETTERS)] = oracle.random_emissions(rng, 300, len(LETTERS), 4)
    emissions = np.concatenate([noise, speak(" 482913 ", PRINT), noise] * 3)
    hits = ctc.Decoder(PRINT).find(emissions, [re.compile(r"\d+")], 0.99)
    assert [x[:2] for x in hits] == [("482913", x) for x in (302, 918, 1534)]


def test_pieces_bytes_joiners_and_unspaced_text():
    pieces = ["", "▁no", "▁48", "29", "13", "▁", "7"]
    assert texts(["▁48", "29", "▁", "7", "▁no"], r"[\d ]+\d", pieces) == ["4829 7"]
    chinese = ["", *" 单号是1234"]
    assert texts("单号12是34", r"号\d+", chinese) == ["号12"]
    in_bytes = ["", "▁a", "1", *(f"<0x{x:02X}>" for x in range(256))]
    assert texts(["▁a", "<0xC3>", "<0xA9>", "1"], r"aé", in_bytes) == ["aé"]
    phones = ["", "K", "AE", "T"]
    assert texts(["T", "K", "AE", "T"], r"K-\w+", phones, joiner="-") == ["K-AE"]


def test_labels_without_a_boundary_match_anywhere():
    assert texts("TTGAACAGACCT", "GA[AC]C", ["", *"ACGT"]) == ["GAAC", "GACC"]


def test_the_text_is_as_the_decoder_writes_it():
    digits = [ctc.Hotword("1", 0, ["one"]), ctc.Hotword("2", 0, ["two", "too"])]
    said = "it is one too one ok"
    assert texts(said, r"[12]( [12])+", LETTERS, hotwords=digits) == ["1 2 1"]
    lexicon = {"a": [["AH"]], "r2": [["R", "T"]]}
    phones = ["", "AH", "R", "T"]
    assert texts(["AH", "R", "T", "AH"], r"a r\d", phones, lexicon=lexicon) == ["a r2"]


def test_a_match_has_at_most_256_characters():
    found = texts("abc " * 100, r"\w[\w ]*\w")
    assert list(map(len, found)) == [255, 143]


def test_bad_patterns():
    decoder, emissions = ctc.Decoder(LETTERS), speak("cat")
    assert decoder.find(emissions[:0], [re.compile(".*")]) == []
    with pytest.warns(UserWarning, match=r"no label has the pattern's .*\\d"):
        assert decoder.find(emissions, [CODE]) == []
    for source, message in (("^cat", r"\^ or \$"), ("(?=c)cat", "look-around")):
        with pytest.raises(ValueError, match=message):
            decoder.find(emissions, [re.compile(source)])
    with pytest.raises(TypeError, match="a pattern must be a string"):
        decoder.find(emissions, [re.compile(b"cat")])
    with pytest.raises(TypeError, match="phrases must be a list"):
        decoder.find(emissions, CODE)
    with pytest.raises(ValueError, match="takes no weight"):
        decoder.find(emissions, {CODE: 2.0})
