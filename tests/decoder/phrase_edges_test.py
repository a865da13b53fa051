"""Where a phrase may begin and end, alike for scores, written forms and `find`."""

import re
import string
import unicodedata

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support.oracle import LETTERS, speak

pytestmark = pytest.mark.filterwarnings("error")

BYTES = ["", "▁a", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]


def spellings(text, phrase):
    """The text in characters, in pieces of two, and in bytes."""
    known = sorted({*text, *phrase.lower(), *string.ascii_lowercase, " "} - {*".-"})
    yield ["", *known], list(text)
    pieces = re.findall("▁?[^▁]{1,2}", "▁" + text.replace(" ", "▁"))
    yield list(dict.fromkeys(["", "▁a", *pieces, *known[1:]])), pieces
    if "ı" not in text:
        yield BYTES, ["▁" if x == 32 else f"<0x{x:02X}>" for x in text.encode()]


def check(said, phrase, written, count):
    for labels, steps in spellings(said, phrase):
        emissions = speak(steps, labels)
        decoder = ctc.Decoder(labels, hotwords={ctc.Hotword(phrase): 2})
        best = decoder.decode(emissions)
        assert (best.text, best.hotword_score) == (written, 2 * count), labels[:4]
        stream = decoder.stream()
        for frame in emissions:
            assert written.startswith(stream.feed(frame[None]).stable)
        assert stream.finish() == best
        assert len(ctc.Decoder(labels).find(emissions, [phrase])) == count


@pytest.mark.parametrize(
    ("said", "phrase", "written"),
    [
        ("i don't know", "Don", None),
        ("i don’t know", "Don", None),
        ("we haven't", "Haven", None),
        ("don't", "T", None),
        ("we're here", "RE", None),
        ("yes ma'am", "Ma", None),
        ("one o'clock", "Clock", None),
        ("miss o'hara", "Hara", None),
        ("miss O’Hara", "Hara", None),
        ("yes ma'am", "Am", None),
        ("jusqu'ici l'homme", "Ici", "jusqu'Ici l'homme"),
        ("don's hat", "Don", "Don's hat"),
        ("it is don’s", "Don", "it is Don’s"),
        ("don'll come", "Don", "Don'll come"),
        ("say 'don' now", "Don", "say 'Don' now"),
        ("james' hat", "James", "James' hat"),
        ("james'", "James", "James'"),
        ("at mcdonald's now", "McDonald's", "at McDonald's now"),
        ("o'brien's", "O'Brien", "O'Brien's"),
        ("l'oise d'éric", "Oise", "l'Oise d'éric"),
        ("sarı ankara'da", "Ankara", "sarı Ankara'da"),
        ("tell us more", "U.S.", None),
        ("i am here", "A.M.", None),
        ("the u s army", "U.S.", "the U.S. army"),
        ("an email", "E-Mail", "an E-Mail"),
        ("민수가 왔다", "민수", "민수가 왔다"),
        ("민수에게는", "민수", "민수에게는"),
        ("apple이 왔다", "Apple", "Apple이 왔다"),
        ("나는 이은수를", "이은수", "나는 이은수를"),
        ("민수기", "민수", None),
        ("국민수가", "민수", None),
        ("작가수", "가수", None),
    ],
)
def test_a_phrase_is_a_whole_word(said, phrase, written):
    check(said, phrase, written or said, written is not None)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_korean_name_is_favoured_before_a_particle(form):
    wrong, right = (
        unicodedata.normalize(form, x) for x in ("민소가 왔다", "민수가 왔다")
    )
    steps = [
        x if x == y else {x: 0.6, y: 0.4} for x, y in zip(wrong, right, strict=True)
    ]
    labels = ["", *sorted({*wrong, *right})]
    assert (
        ctc.Decoder(labels, hotwords=["민수"]).decode(speak(steps, labels)).text
        == right
    )


@pytest.mark.parametrize("boundary", ["auto", None])
def test_a_mark_stays_on_its_letter(boundary):
    words = ["เ", "มื่", "อ", "น้ำ", "a", "ที่"]
    text = "".join(words)
    for labels, steps in spellings(text, ""):
        if boundary is None and "▁a" in labels:
            continue
        decoder = ctc.Decoder(labels, word_boundary=boundary)
        emissions = speak(steps, labels)
        best, stream = decoder.decode(emissions), decoder.stream()
        assert [x.text for x in best.words] == words
        final = [x for frame in emissions for x in stream.feed(frame[None]).new_words]
        assert final + stream.flush().new_words == best.words
        rivals = decoder.lattice(emissions).alternatives()
        assert [x[0].text for x in rivals] == words


def test_random_texts_against_a_regular_expression():
    rng = np.random.default_rng(0)
    labels = [*LETTERS, "'"]
    decoder = ctc.Decoder(labels, hotwords={ctc.Hotword("No"): 1})
    begins = r"(?<![a-z])(?<![a-z]')"
    ends = r"(?=$| |'(s|d|ll)?(?![a-z]))"
    for _ in range(300):
        parts = rng.choice(["no", "no", "'", "'", " ", "s", "t", "l", "d"], 8)
        text = " ".join("".join(parts).split())
        written, count = re.subn(f"{begins}no{ends}", "No", text)
        best = decoder.decode(speak(text, labels))
        assert (best.text, best.hotword_score) == (written, count)
