"""Right-to-left text, in frames that run from the left.

So that no editor reorders them, capitals stand for Hebrew letters here.
"""

import pickle
import re
import string

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

HEBREW = str.maketrans(string.ascii_uppercase, "אבגדהוזחטיכלמנסעפצקרשתךםןף")
ARABIC = str.maketrans(string.ascii_uppercase, "ابتثجحخدذرزسشصضطظعغفقكلمنه")
LETTERS = string.ascii_letters + string.digits + " .,:-%()"
LABELS = ["", *LETTERS.translate(HEBREW)]
DECODER = ctc.Decoder(LABELS, direction="rtl")


def he(text):
    return text.translate(HEBREW)


def show(*parts):
    """Each part is labels from the left, or a mapping for one that is in doubt."""
    steps = []
    for x in parts:
        steps += he(x) if isinstance(x, str) else [{he(k): x[k] for k in x}]
    return oracle.speak(steps, LABELS)


def spans(found):
    return [(span.text, span.start, span.end) for span in found]


@pytest.mark.parametrize(
    ("script", "shown", "text"),
    [
        (HEBREW, "", ""),
        (HEBREW, "ED 25 CBA", "ABC 25 DE"),
        (HEBREW, ".C 12.5 ,3:45 BA", "AB 3:45, 12.5 C."),
        (HEBREW, "C 20 10 BA", "AB 10 20 C"),
        (HEBREW, "C new york 2 BA", "AB new york 2 C"),
        (HEBREW, "C new york-A", "A-new york C"),
        (HEBREW, "D (25 C) BA", "AB (C 25) D"),
        (HEBREW, "C (abc) BA", "AB (abc) C"),
        (HEBREW, "C 59 (ab) (cd) 12 BA", "AB 12 (cd) (ab) 59 C"),
        (HEBREW, "C 25 1990 (ab) BA", "AB (ab) 25 1990 C"),
        (HEBREW, "D 25 30 (ab C) BA", "AB (C ab) 25 30 D"),
        (ARABIC, "D 50% (ab C) BA", "AB (C ab) 50% D"),
        (HEBREW, "D ef (ab C) BA", "AB (C ab) ef D"),
        (HEBREW, "D (C ab) ef BA", "AB ef (ab C) D"),
        (HEBREW, "D (C ab) 25 BA", "AB 25 (ab C) D"),
        (HEBREW, "C ab ,1990 BA", "AB 1990, ab C"),
        (HEBREW, "C ab 10 .25 BA", "AB 25. ab 10 C"),
        (HEBREW, "C ab 10, 25 BA", "AB ab 10, 25 C"),
        (HEBREW, 'C "ab cd" 25 BA', 'AB 25 "ab cd" C'),
        (HEBREW, 'C ab "cd" 25 BA', 'AB ab "cd" 25 C'),
        (HEBREW, "C ab (cd) BA", "AB ab (cd) C"),
        (HEBREW, "C (f(x)) BA", "AB (f(x)) C"),
        (HEBREW, "C 50% 10-20 BA", "AB 10-20 50% C"),
        (ARABIC, "C %50 20-10 BA", "AB 10-20 50% C"),
        (ARABIC, "C ٣٤ ١٢.٥ BA", "AB ١٢.٥ ٣٤ C"),
        (ARABIC, "٣٤ ١٢", "١٢ ٣٤"),
        (HEBREW, "25\u05b8B\u05b4A", "A\u05b4B\u05b825"),
        (HEBREW, "C cafe\u0301 A", "A cafe\u0301 C"),
        (HEBREW, "-120.50 (net).", "-120.50 (net)."),
    ],
)
def test_the_text_is_in_logical_order(script, shown, text):
    shown, text = shown.translate(script), text.translate(script)
    labels = ["", *sorted({" ", *shown})]
    emissions = oracle.speak(shown, labels)
    decoder = ctc.Decoder(labels, direction="rtl")
    best = decoder.decode(emissions)
    assert best.text == text == "".join(labels[i] for i in best.labels)
    assert [word.text for word in best.words] == text.split()
    assert sorted(x.start for x in best.tokens) == list(range(0, len(emissions), 2))
    for other in (
        decoder.decode(np.exp(emissions)),
        decoder.decode(decoder.top_k(emissions)),
        decoder.decode_nbest(emissions, 3)[0],
        decoder.decode_batch([emissions])[0],
        decoder.lattice(emissions).best,
        decoder.align(emissions, text),
        pickle.loads(pickle.dumps(decoder)).decode(emissions),
    ):
        assert (other.text, spans(other.words)) == (text, spans(best.words))


def test_spans_keep_the_frames_of_the_input():
    best = DECODER.decode(show("ED 25C BA"))
    assert spans(best.words) == [
        (he("AB"), 14, 17),
        (he("C25"), 6, 11),
        (he("DE"), 0, 3),
    ]
    assert [token.start for token in best.tokens] == [16, 14, 12, 10, 6, 8, 4, 2, 0]


def test_a_label_stays_whole():
    labels = ["", "<space>", "<unk>", "fi", "x", he("AB"), he("C")]
    shown = ["fi", "x", "<space>", he("C"), "<unk>", he("AB")]
    best = ctc.Decoder(labels, direction="rtl").decode(oracle.speak(shown, labels))
    assert best.text == he("AB<unk>C fix")


@pytest.mark.parametrize("unit", ["word", "label"])
def test_a_model_scores_the_logical_text(unit):
    text = he("AB new york 25 CD")
    lm = ctc.LanguageModel.build([text, he("CE york new 52")], unit=unit)
    emissions = show({"E": 0.6, "D": 0.4}, "C new york 25 BA")
    best = DECODER.with_options(lm=lm, lm_unit=unit).decode(emissions)
    plain = ctc.Decoder(LABELS, lm=lm, lm_unit=unit).decode(oracle.speak(text, LABELS))
    assert (best.text, best.lm_score) == (text, pytest.approx(plain.lm_score))


@pytest.mark.parametrize(
    "options",
    [
        {"vocabulary": [he("AB"), "251", "152", "521", he("C")]},
        {"hotwords": {he("AB 251"): 9, "152": 12, "125": 12, "521": 12}},
        {"pattern": he(r"AB \d{3} C")},
        {"lm": ctc.LanguageModel.build([he("AB 251 C")])},
    ],
)
@pytest.mark.parametrize("doubtful", [[0], [1], [2], [0, 1], [0, 1, 2]])
def test_digits_that_look_like_letters_keep_their_order(options, doubtful):
    digits = [{"F": 0.6, x: 0.4} if i in doubtful else x for i, x in enumerate("251")]
    emissions = show("C ", *digits, " BA")
    assert DECODER.with_options(**options).decode(emissions).text == he("AB 251 C")


def test_nothing_is_written_backwards_to_please_a_hotword():
    emissions = show("C 2", {"F": 0.6, "5": 0.4}, " BA")
    decoder = DECODER.with_options(hotwords={"52": 20})
    assert decoder.decode(emissions).text == he("AB F2 C")
    assert decoder.lattice(emissions).best.text == he("AB F2 C")
    assert DECODER.find(emissions, ["52"], threshold=0.01) == []


def test_a_hit_has_its_probability_whatever_its_rival():
    emissions = show("C 2", {"F": 0.6, "5": 0.4}, " B", {"1": 0.9, "F": 0.1}, "A")
    for phrase, chance in (("25", 0.4), (he("AFB"), 0.1)):
        (hit,) = DECODER.find(emissions, [phrase], threshold=0.05)
        assert hit.confidence == pytest.approx(chance, abs=0.01)
    hits = DECODER.find(show("C 34 12 A"), [re.compile(r"\d\d")])
    assert spans(hits) == [("34", 4, 7), ("12", 10, 13)]


def test_a_number_is_not_lost_with_a_digit_that_looks_like_a_letter():
    decoder = DECODER.with_options(vocabulary=[he("AB"), "25", "37", he("C")])
    emissions = show("3", {"F": 0.6, "7": 0.4}, " C 2", {"F": 0.6, "5": 0.4}, " BA")
    assert decoder.decode(emissions).text == he("AB 25 C 37")


def test_doubts_in_several_numbers_add_up():
    doubt = {"F": 0.6, "1": 0.4}
    emissions = show("4", doubt, " C 3", doubt, " B 2", doubt, " A")
    best = DECODER.decode(emissions, hotwords={"21": 3, "31": 3, "41": 3})
    assert best.text == he("A 21 B 31 C 41")


def test_each_of_the_best_texts_has_its_own_order():
    found = DECODER.decode_nbest(show("2", {"F": 0.6, "5": 0.4}, " A"), 5)
    assert [(x.text, round(np.exp(x.score), 3)) for x in found] == [
        (he("A F2"), 0.6),
        (he("A 25"), 0.4),
    ]


def test_what_is_known_decides_between_texts_that_look_alike():
    emissions, meant = show("C km 100 A"), he("A 100 km C")
    assert DECODER.decode(emissions).text == he("A km 100 C")
    assert DECODER.decode(emissions, hotwords={"100 km": 2}).text == meant
    assert DECODER.with_options(pattern=r". \d+ km .").decode(emissions).text == meant
    assert [word.start for word in DECODER.align(emissions, meant).words] == [
        18,
        10,
        4,
        0,
    ]


def test_groups_have_true_frames_and_answer_for_what_was_dropped():
    decoder = DECODER.with_options(pattern=r"(?P<name>\w+) (?P<sum>\d+) \w")
    assert decoder.decode(show("D 125% CBA")).confidence < 0.01
    emissions = show("D 125", {"%": 0.99, "": 0.01}, " CBA")
    for best in (decoder.decode(emissions), decoder.lattice(emissions).best):
        name, total = best.groups.values()
        assert spans([name, total]) == [(he("ABC"), 14, 19), ("125", 4, 9)]
        # A word's factors are multiplied in float32, and a group's in float64.
        assert best.confidence * (1 - 1e-6) <= total.confidence < 0.01


def test_written_forms_lattices_and_finding():
    emissions = show({"E": 0.6, "D": 0.4}, "C 25 BA")
    named = DECODER.decode(emissions, hotwords=[ctc.Hotword("x®", 5, [he("25 CD")])])
    assert spans(named.words) == [(he("AB"), 12, 15), ("x®", 0, 9)]
    assert spans(DECODER.find(emissions, [he("AB 25")])) == [(he("AB 25"), 6, 15)]

    lattice = pickle.loads(pickle.dumps(DECODER.lattice(emissions)))
    first, second = lattice.nbest(2)
    assert (first.text, second.text) == (he("AB 25 CE"), he("AB 25 CD"))
    assert [word.start for word in second.words] == [12, 6, 0]
    for places in (lattice.alternatives(), lattice.alternatives(second)):
        assert spans(places[2]) == [(he("CE"), 0, 3), (he("CD"), 0, 3)]


@pytest.mark.parametrize("seed", range(30))
def test_any_result_is_what_its_own_frames_show(seed):
    labels = ["", *he("AB12a .-()")]
    decoder = ctc.Decoder(labels, direction="rtl", hotwords={"12": 4, he("A1"): 4})
    emissions = oracle.random_emissions(np.random.default_rng(seed), 14, len(labels), 3)
    assert decoder.lattice(emissions).best.text == decoder.decode(emissions).text
    for found in decoder.decode_nbest(emissions, 4):
        by_frame = sorted(found.tokens, key=lambda token: token.start)
        # Brackets are left out, as a token does not tell which shape it had.
        shown = [x.text.replace(")", "(") for x in by_frame]
        if "(" in shown:
            continue
        again = decoder.decode(oracle.speak(shown, labels), hotwords={found.text: 9})
        assert again.text == found.text


@pytest.mark.parametrize("gap", [0, 1, 2])
@pytest.mark.parametrize(
    ("shown", "text"),
    [("DC 25 BA", "AB 25 CD"), ("xy BA", "AB xy"), ("CA25AB", "BA25AC")],
)
def test_like_labels_do_not_merge_across_a_number(shown, text, gap):
    path = [i for x in he(shown) for i in [LABELS.index(x), *[0] * gap]]
    for seed in range(40):
        logits = np.random.default_rng(seed).normal(0, 0.5, (len(path), len(LABELS)))
        logits[range(len(path)), path] = 7
        assert DECODER.decode(logits).text == he(text)


def test_refusals():
    with pytest.raises(ValueError, match="cannot be streamed"):
        DECODER.stream()
    with pytest.raises(ValueError, match="direction must be one of 'ltr', 'rtl'"):
        DECODER.with_options(direction="up")
    with pytest.raises(ValueError, match="some of these are bytes"):
        ctc.Decoder(["", "▁a", "<0xD7>"], direction="rtl")
    emissions = show("CBA")
    emissions[1, 2] = np.nan
    with pytest.raises(ValueError, match="frame 1: class 2 is NaN"):
        DECODER.decode(emissions)


def routes(decoder, emissions):
    yield decoder.decode(emissions)
    yield decoder.decode_nbest(emissions, 2)[0]
    yield decoder.lattice(emissions).best


def test_groups_are_in_logical_order_with_true_frames():
    pattern = rf"(?P<a>{he('AB')}) (?P<b>\d+) (?P<c>{he('CD')})"
    decoder = DECODER.with_options(pattern=pattern)
    for result in routes(decoder, show("DC 2", {"5": 0.7, "6": 0.3}, " BA")):
        groups = result.groups.values()
        assert spans(groups) == [(he("AB"), 12, 15), ("25", 6, 9), (he("CD"), 0, 3)]
        assert [x.confidence for x in groups] == pytest.approx([1, 0.7, 1], abs=1e-3)
        assert result.confidence == pytest.approx(0.7, abs=1e-3)


@pytest.mark.parametrize("sign", "-7xE")
@pytest.mark.parametrize("at", range(9))
def test_a_clear_sign_that_a_pattern_drops_leaves_no_confidence(sign, at):
    decoder = DECODER.with_options(pattern=he("AB 25 CD"))
    shown = "DC 25 BA"
    for result in routes(decoder, show(shown[:at] + sign + shown[at:])):
        assert result.text == he("AB 25 CD")
        assert result.confidence < 1e-5
        assert min(word.confidence for word in result.words) < 1e-2
