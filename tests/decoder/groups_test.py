"""A pattern's named groups, and the frames of characters."""

import itertools
import json
import pickle
import random
import re

import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

LABELS = ["", " ", *"0123456789.-abxy"]
AMOUNT = r"(?P<sign>-)?(?P<euros>\d+)\.(?P<cents>\d\d)"


def spans(result):
    return {name: span[:3] for name, span in result.groups.items()}


def test_every_route_gives_the_groups(tmp_path):
    decoder = ctc.Decoder(LABELS, pattern=re.compile(AMOUNT))
    decoder.save(tmp_path / "saved.ctc")
    emissions = oracle.speak([*"12.", {"5": 0.6, "6": 0.4}, "0"], LABELS)
    stream = decoder.stream()
    stream.feed(emissions)
    lattice = pickle.loads(pickle.dumps(decoder.lattice(emissions)))
    for result in (
        decoder.decode(emissions),
        ctc.Decoder.load(tmp_path / "saved.ctc").decode(emissions),
        decoder.with_options(beam_width=4).decode_batch([emissions])[0],
        pickle.loads(pickle.dumps(decoder.decode(emissions))),
        stream.finish(),
        lattice.best,
    ):
        assert spans(result) == {"euros": ("12", 0, 3), "cents": ("50", 6, 9)}
        sure = [span.confidence for span in result.groups.values()]
        assert sure == pytest.approx([1, 0.6], abs=1e-3)
    for results in (
        lattice.nbest(2),
        decoder.decode_nbest(emissions, 2),
        decoder.decode_batch_nbest([emissions], 2)[0],
    ):
        assert results[1].groups["cents"] == (
            "60",
            6,
            9,
            pytest.approx(0.4, 1e-3),
            True,
        )


def test_there_are_none_without_a_name_or_a_match():
    decoder = ctc.Decoder(LABELS, pattern=AMOUNT)
    emissions = oracle.speak("1.50", LABELS)
    assert decoder.decode(emissions[:2]).groups == {}
    for pattern in None, r"(\d)\.(\d+)":
        assert decoder.with_options(pattern=pattern).decode(emissions).groups == {}


def test_a_group_pays_for_the_discards_beside_it():
    decoder = ctc.Decoder(LABELS, pattern=r"(?P<a>\d)\.(?P<b>\d\d)(?P<empty>x?)")
    groups = decoder.decode(oracle.speak("-1.50", LABELS)).groups
    assert groups["a"].confidence < 1e-6 and groups["b"].confidence > 0.999
    assert groups["empty"] == ("", 9, 9, 1, True)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?P<euros>\d+)\.\d\d",
        r"(?P<euros>\d+)(?P<point>\.)(?P<cents>\d\d)",
        r"\d\d\.(?P<cents>\d+)",
    ],
)
def test_a_group_pays_for_a_mark_that_was_invented_to_end_it(pattern):
    decoder = ctc.Decoder(LABELS, pattern=pattern)
    for said, is_sure in ("12050", False), ("12.50", True):
        for group in decoder.decode(oracle.speak(said, LABELS)).groups.values():
            assert group.confidence == pytest.approx(int(is_sure), abs=1e-3)


def test_a_group_does_not_pay_for_the_next_groups_digit():
    decoder = ctc.Decoder(LABELS, pattern=r"(?P<a>ab)(?P<b>\d)")
    groups = decoder.decode(oracle.speak([*"ab", {"x": 0.6, "1": 0.4}], LABELS)).groups
    assert groups["a"].confidence > 0.999 and groups["b"].confidence < 0.4


@pytest.mark.parametrize(
    ("labels", "options", "said", "pattern", "expected"),
    [
        (
            ["", "▁ab", "12", "▁3", "c"],
            {},
            ["▁ab", "12", "▁3", "c"],
            r"(?P<a>a)(?P<b>b\d)(?P<c>\d \d)c",
            {"a": ("a", 0, 1), "b": ("b1", 0, 3), "c": ("2 3", 2, 5)},
        ),
        (
            ["", "▁a", "<0xC3>", "<0xA9>", "1"],
            {},
            ["▁a", "<0xC3>", "<0xA9>", "1"],
            r"a(?P<a>é)(?P<b>1)",
            {"a": ("é", 2, 5), "b": ("1", 6, 7)},
        ),
        (
            ["", "|", "a", "-"],
            {"joiner": "-"},
            "a-a|a",
            r"a-(?P<a>-)-(?P<b>a a)",
            {"a": ("-", 2, 3), "b": ("a a", 4, 9)},
        ),
        (
            ["", "AH", "B"],
            {"joiner": " ", "word_boundary": None},
            ["B", "AH", "B"],
            r"B (?P<a>AH B)",
            {"a": ("AH B", 2, 5)},
        ),
        (
            ["", "你好", "你", "1"],
            {},
            ["你", "你好", "1"],
            r"你你(?P<a>好1)",
            {"a": ("好1", 2, 5)},
        ),
    ],
    ids=["pieces", "bytes", "joiner", "phones", "unspaced"],
)
def test_groups_however_the_text_is_spelled(labels, options, said, pattern, expected):
    decoder = ctc.Decoder(labels, pattern=pattern, **options)
    assert spans(decoder.decode(oracle.speak(said, labels))) == expected


def random_pattern(rng, names, depth=4):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["a", "b", "[ab]", "(?i:A)", "", "a?", "b*", "^", "$"])
    first, second = (random_pattern(rng, names, depth - 1) for _ in range(2))
    repeat = rng.choice(["?", "*", "+", "{2}", "{0,2}", "{1,3}"]) + rng.choice(
        ["", "?"]
    )
    named = f"(?P<g{next(names)}>{first})"
    return rng.choice(
        [named + second, f"({first}|{second})", f"(?:{first}){repeat}", named + repeat]
    )


def test_the_groups_are_those_of_re():
    rng, compared = random.Random(0), 0
    texts = ["".join(x) for n in range(5) for x in itertools.product("ab", repeat=n)]
    for _ in range(300):
        pattern = random_pattern(rng, itertools.count()) + "(?P<rest>[ab]*)"
        matches = list(filter(None, (re.fullmatch(pattern, text) for text in texts)))
        if not any(match[0] for match in matches):
            continue
        decoder = ctc.Decoder(LABELS, pattern=pattern)
        for match in matches:
            groups = decoder.decode(oracle.speak(match[0], LABELS)).groups
            expected = {k: x for k, x in match.groupdict().items() if x is not None}
            assert {k: x.text for k, x in groups.items()} == expected, (pattern, match)
            for name, span in groups.items():
                assert not span.text or span.start == 2 * match.start(name)
            compared += len(groups)
    assert compared > 5000


def test_a_pattern_on_which_re_would_never_end():
    decoder = ctc.Decoder(LABELS, pattern="(?P<a>(x+x+)+y)|(?P<b>x*)")
    result = decoder.decode(oracle.speak("x" * 5000, LABELS))
    assert spans(result) == {"b": ("x" * 5000, 0, 9999)}


def characters(result):
    line = json.loads(
        ctc.io.format_result(result, "jsonl", frame_rate=None, characters=True)
    )
    return [
        (x["text"], x["start_frame"], x["end_frame"])
        for word in line["words"]
        for x in word["characters"]
    ]


def test_characters_of_words_that_the_labels_did_not_write():
    emissions = oracle.speak("ab xy", LABELS)
    aligned = ctc.Decoder(LABELS).align(emissions, '"Ab, xy')
    said = [("A", 0, 1), ("b", 2, 3), ("x", 6, 7), ("y", 8, 9)]
    assert characters(aligned) == [('"', 0, 0), *said[:2], (",", 3, 3), *said[2:]]
    decoder = ctc.Decoder(LABELS, lexicon={"Q": ["a b"], "long": ["x y"]})
    assert characters(pickle.loads(pickle.dumps(decoder.decode(emissions)))) == [
        ("Q", 0, 3),
        *[(x, 6, 7) for x in "lo"],
        *[(x, 8, 9) for x in "ng"],
    ]
