"""A decoder's language, in its hotwords, vocabulary, `find` and error rates."""

import itertools
import json
import pickle
import random
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc.spoken._forms import SpokenForms
from tests.support import toy

pytestmark = pytest.mark.filterwarnings("error")

ENGLISH = ctc.Decoder(toy.LABELS, language="en")
SAID = toy.speak("an aeropress x two hundred ?ar")
WRITTEN = "an AeroPress X200 car"


def test_a_hotword_is_heard_as_spoken_and_comes_out_as_written():
    names = ["AeroPress X200"]
    assert ENGLISH.with_options(hotwords=names).decode(SAID).text == WRITTEN
    assert ENGLISH.decode(SAID, hotwords=names).text == WRITTEN
    results = ENGLISH.decode_batch([SAID] * 2, item_hotwords=[None, names])
    assert [x.text for x in results] == ["an aeropress x two hundred car", WRITTEN]
    stream = ENGLISH.stream(hotwords=names)
    stream.feed(SAID)
    assert stream.finish().text == WRITTEN


@pytest.mark.parametrize(
    ("hotword", "said", "text"),
    [
        ("200 bar", "two double oh ?ar", "200 bar"),
        ("Dr. Bar", "doctor ?ar", "doctor bar"),  # The labels can spell it.
        (ctc.Hotword("Dr. Bar"), "doctor ?ar", "Dr. Bar"),
        (ctc.Hotword("Rebar", sounds_like=["3 bar"]), "three ?ar", "Rebar"),
        ("C++", "c plus plus or c", "C++ or c"),
        ("$5", "five dollars or five", "$5 or five"),
    ],
)
def test_hotwords(hotword, said, text):
    assert ENGLISH.decode(toy.speak(said), hotwords=[hotword]).text == text


def test_a_pattern_keeps_the_spoken_words():
    decoder = ENGLISH.with_options(pattern="[a-z ]+", hotwords=["2 bar"])
    assert decoder.decode(toy.speak("two ?ar")).text == "two bar"


def test_a_lexicon_takes_the_readings_that_it_has():
    lexicon = {x: [list(x)] for x in ("two", "hundred", "bar", "car")}
    decoder = ENGLISH.with_options(lexicon=lexicon, hotwords=["200 bar"])
    assert decoder.decode(toy.speak("two hundred ?ar")).text == "200 bar"


def test_options_stay_as_given_and_readings_follow_them():
    given = {"hotwords": {"42": 9.0, "car": None}, "vocabulary": ["42", "car"]}
    first = ENGLISH.with_options(**given)
    for decoder in (first, pickle.loads(pickle.dumps(first))):
        assert {x: decoder.options[x] for x in given} == given
        assert decoder.options["language"] == "en"
        assert decoder.decode(toy.speak("forty two ?ar")).text == "42 car"
        french = decoder.with_options(language="fr")
        assert french.decode(toy.speak("quarante deux")).text == "42"
        assert "42" not in french.decode(toy.speak("forty two")).text
        plain = decoder.with_options(hotwords=None)
        assert plain.decode(toy.speak("forty two")).text == "forty two"
        with pytest.warns(UserWarning, match='cannot spell 1 of .*"42"'):
            decoder.with_options(language=None)


def test_labels_with_digits_need_no_readings():
    decoder = ctc.Decoder([*toy.LABELS, *"0123456789"], language="en")
    assert ctc.error_rates("2", "two", fold_to=decoder).words.edits == 1
    with_digits = decoder.with_options(hotwords=["40"], vocabulary=["40"])
    assert b"forty" not in pickle.dumps(with_digits)


def test_a_reading_that_the_labels_cannot_spell_gets_the_usual_warning():
    with pytest.warns(
        UserWarning, match='cannot spell 1 of the 1 hotwords, such as "7"'
    ):
        ENGLISH.with_options(language="ru", hotwords=["7"])


def test_find():
    hits = ENGLISH.find(SAID, ["X200", "X300"])
    assert [(x.text, x.start, x.end) for x in hits] == [("X200", 26, 51)]


@pytest.mark.parametrize(
    ("reference", "text", "edits", "length"),
    [
        ("It was $105.", "it was a hundred and five dollars", 0, 7),
        ("It was $105.", "it was one hundred nine dollars", 1, 6),
        ("Mr. Lane, in 1905", "mr lane in nineteen oh five", 0, 6),
        ("Mr. Lane, in 1905", "mister lane in", 3, 6),
        ("an x two double oh", "an X200", 0, 5),
        ("an X200", "an X200", 0, 4),
        ("an X200", "an X300", 1, 4),
    ],
)
def test_error_rates(reference, text, edits, length):
    errors = ctc.error_rates(reference, text, fold_to=ENGLISH).words
    assert (errors.edits, errors.length) == (edits, length)


def test_error_rates_keep_the_marks_that_the_labels_have():
    decoder = ctc.Decoder([*toy.LABELS, *",.()"], language="en")
    sides = (
        "Dr. Lane paid $5, (15%).",
        "doctor lane paid five dollars, (fifteen percent).",
    )
    assert ctc.error_rates(*sides, fold_to=decoder).characters.edits == 0
    chinese = ctc.Decoder(["", *"我有两个，二零五年"], language="zh")
    sides = "我有2个，2005年", "我有两个，二零零五年"
    assert ctc.error_rates(*sides, fold_to=chinese).characters.edits == 0


def some_text(draw, size):
    """A written text, and the slots of its readings."""
    words = draw.choices(["the", "one", "oh", "105", "$2.50", "1990", "7%"], k=size)
    pairs = zip(words, SpokenForms("en").of_words(words), strict=True)
    return " ".join(words), [x for word, entry in pairs for x in entry or [(word,)]]


@pytest.mark.parametrize("seed", range(40))
def test_errors_are_the_fewest_of_any_reading(seed):
    draw = random.Random(seed)
    written, slots = some_text(draw, 3)
    said = " ".join(map(draw.choice, slots)).split()
    text = " ".join(
        x if draw.random() < 0.7 else draw.choice(["", "a b"]) for x in said
    )
    readings = map(" ".join, itertools.product(*slots))
    fewest = min(ctc.error_rates(x, text).words.edits for x in readings)
    assert ctc.error_rates(written, text, fold_to=ENGLISH).words.edits == fewest


def test_a_long_text_in_any_reading_has_no_errors():
    draw = random.Random(0)
    written, slots = some_text(draw, 1500)
    text = " ".join(map(draw.choice, slots))
    assert ctc.error_rates(written, text, fold_to=ENGLISH).words.edits == 0


def test_the_report_counts_a_hotword_in_any_reading():
    decoder = ENGLISH.with_options(hotwords=["X200"])
    references = ["an X200", "an x two oh oh", "an X200"]
    report = ctc.error_rates(
        references, ["an X200"] * 2 + ["an"], fold_to=decoder
    ).report()
    assert ["2", "1", "0", "X200"] in [
        sorted(x.split(), key=len) for x in report.split("\n")
    ]


def test_tuning_counts_references_as_spoken():
    decoder = toy.decoder(language="en")
    emissions = [toy.speak("two boats")] * 3
    with pytest.warns(UserWarning, match="may not carry over"):
        tuning = ctc.tune(decoder, emissions, ["2 boats"] * 3, progress=False)
    assert tuning.after.words == ctc.Errors(length=2)


FLAT = {x: i for i, x in enumerate(toy.LABELS)}
DIVIDED = {"eng": FLAT, "abi": FLAT}
CARD = "---\r\nlanguage: {}\r\nlicense: mit\r\n---\r\nlanguage: de\r\n"
TARGET = {"tokenizer_config.json": {"target_lang": "eng"}}
NEMO = "language: es\ndecoder:\n  vocabulary: [a, b]\n"


@pytest.mark.parametrize(
    ("files", "given", "language"),
    [
        ({"vocab.json": FLAT}, None, None),
        ({"vocab.json": FLAT}, "fr", "fr"),
        ({"vocab.json": FLAT, "README.md": CARD.format("en")}, None, "en"),
        ({"vocab.json": FLAT, "README.md": CARD.format("en")}, "fr", "fr"),
        ({"vocab.json": FLAT, "README.md": CARD.format("\r\n- no")}, None, "no"),
        ({"vocab.json": FLAT, "README.md": CARD.format("[en, de]")}, None, None),
        ({"vocab.json": FLAT, "README.md": CARD.format("multilingual")}, None, None),
        ({"vocab.json": FLAT, "README.md": CARD.format("[en")}, None, None),
        ({"vocab.json": FLAT, **TARGET}, None, "eng"),
        ({"vocab.json": DIVIDED, **TARGET}, None, "eng"),
        ({"vocab.json": DIVIDED, **TARGET}, "abi", None),
        ({"labels.json": DIVIDED}, "eng", "eng"),
        ({"model_config.yaml": NEMO}, None, "es"),
        ({"model_config.yaml": NEMO}, "ca", "ca"),
    ],
)
def test_from_pretrained(tmp_path, files, given, language):
    for name, value in files.items():
        text = value if isinstance(value, str) else json.dumps(value)
        (tmp_path / name).write_bytes(text.encode())
    decoder = ctc.Decoder.from_pretrained(tmp_path, language=given)
    assert decoder.options["language"] == language
    decoder.save(saved := tmp_path / "saved.ctc")
    assert ctc.Decoder.from_pretrained(saved).options["language"] == language
    assert ctc.Decoder.from_pretrained(saved, language="it").options["language"] == "it"


MARKED = ["", *" -'.()ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyzéüß"]


def certain(text, labels=MARKED):
    return np.eye(len(labels))[[i for c in text for i in (labels.index(c), 0)]]


@pytest.mark.parametrize(
    ("language", "reference", "text", "edits", "length"),
    [
        ("fr", "il a 22 ans", "il a vingt-deux ans", 0, 4),
        ("fr", "il a 22 ans", "il a vingt deux ans", 0, 5),
        ("fr", "il a 22 ans", "il a vingt-trois ans", 1, 4),
        ("fr", "21 ou 222", "Vingt et un ou deux-cent-vingt-deux", 0, 5),
        ("fr", "il a vingt-deux ans", "il a 22 ans", 0, 4),
        ("en", "a 5-year-old", "a five-year-old", 0, 2),
        ("en", "(1 000) or 1 000.", "(one thousand) or a thousand.", 0, 5),
        ("en", "22", "twentytwo", 2, 2),
        ("en", "40", "for ty", 2, 1),
        ("de", "um (2 500) Euro", "um (zweitausendfünfhundert) Euro", 0, 3),
        ("de", "2500", "zwei tausend fünf hundert", 0, 4),
        ("de", "3 5-mal", "vier fünfmal", 1, 2),
        ("de", "2 500", "zweitausendfünfhundert Euro", 1, 1),
        ("de", "2 Mal", "zweiMal", 2, 2),
    ],
)
def test_a_figure_has_no_hyphens_spaces_or_capitals_to_get_wrong(
    language, reference, text, edits, length
):
    decoder = ctc.Decoder(MARKED, language=language)
    errors = ctc.error_rates(reference, text, fold_to=decoder).words
    assert (errors.edits, errors.length) == (edits, length)


def test_a_korean_counter_may_be_joined_or_apart():
    decoder = ctc.Decoder(["", *" 이천오년삼개"], language="ko")
    errors = ctc.error_rates("2005년 3개", "이천오년 삼 개", fold_to=decoder)
    assert errors.words == ctc.Errors(length=3)


def test_labels_with_a_hyphen_get_it_in_number_words(tmp_path):
    decoder = ctc.Decoder(MARKED, language="fr")
    for said in ("vingt-deux", "vingt deux"):
        assert decoder.decode(certain(said), hotwords=["22"]).text == "22"
        assert (
            decoder.with_options(vocabulary=["22"]).decode(certain(said)).text == said
        )
    (path := tmp_path / "text").write_text("122 ans")
    sentences = ctc.io.read_sentences(path, fold_to=decoder, unit="word")
    path.with_name("said").write_text("cent vingt-deux ans")
    said = ctc.io.read_sentences(path.with_name("said"), fold_to=decoder, unit="word")
    assert list(sentences) == list(said)


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en", "car a hundred and forty two point oh five million"),
        ("en", "twenty-first car"),
        ("fr", "quatre-vingt-dix-sept mille car"),
        ("de", "car dreihundertelf neunzehnhundertneunzig"),
    ],
)
def test_a_vocabulary_that_allows_numbers_admits_their_words(language, said):
    strict = ctc.Decoder(MARKED, language=language, vocabulary=["car"])
    decoder = pickle.loads(
        pickle.dumps(strict.with_options(vocabulary_allows=["numbers"]))
    )
    assert decoder.decode(certain(said)).text == said
    assert decoder.options["vocabulary"] == ["car"]
    assert decoder.decode(certain("boat")).text != "boat"
    assert decoder.with_options(vocabulary_allows=()).decode(certain(said)).text != said


def test_a_phrase_is_not_heard_in_a_part_of_it():
    assert not ENGLISH.find(toy.speak("the fourth of four"), ["IV"])
    assert ENGLISH.decode(toy.speak("c or c sharp"), hotwords=["C#"]).text == "c or C#"
    with pytest.warns(UserWarning, match='cannot spell .* "5%"'):
        swedish = ENGLISH.with_options(language="sv", hotwords=["5%"])
    assert swedish.decode(toy.speak("fem bilar")).text == "fem bilar"


@pytest.mark.parametrize(
    ("language", "phrases", "said", "text"),
    [
        ("en", ["2"], "twenty two or two", "twenty two or 2"),
        ("en", ["2"], "twenty-two. two", "twenty-two. 2"),
        ("en", ["2"], "two hundred and two", None),
        ("en", ["2"], "two point five or nine point two", None),
        ("en", ["2"], "the two point guards and two", "the 2 point guards and 2"),
        ("en", ["2"], "four two seven", None),
        ("en", ["20"], "twenty five twenty first", None),
        ("en", ["20"], "twenty, five or twenty fives", "20, five or 20 fives"),
        ("en", ["12", "90"], "twelve hundred in nineteen ninety", None),
        ("en", ["2", "20", "22"], "twenty two or twenty", "22 or 20"),
        ("en", ["100", "5"], "one hundred twenty five", None),
        ("en", ["100", "200"], "one hundred and two hundred", "100 and 200"),
        ("en", ["200"], "one hundred two hundred", "one hundred 200"),
        (
            "en",
            ["100", "2", "102"],
            "one hundred and two hundred",
            "100 and two hundred",
        ),
        ("en", ["100", "2000"], "one hundred and two thousand", None),
        ("en", ["100", "2"], "one hundred and two hundreds", None),
        ("en", ["1000", "200"], "one thousand and two hundred", None),
        ("en", ["1200", "1500"], "twelve hundred and fifteen hundred", "1200 and 1500"),
        (
            "en",
            ["10000", "25000"],
            "ten thousand and twenty five thousand",
            "10000 and 25000",
        ),
        (
            "en",
            ["500000", "2000000"],
            "five hundred thousand and two million",
            "500000 and 2000000",
        ),
        ("es", ["1000", "2000000"], "mil dos millones", None),
        ("pt", ["3000", "4000"], "três mil e quatro mil", "3000 e 4000"),
        ("en", ["X200"], "x two hundred and five", None),
        ("en", ["X200"], "x two hundred and the rest", "X200 and the rest"),
        ("en", ["X15"], "x fifteen two days ago", "X15 two days ago"),
        ("en", ["$5"], "forty five dollars", None),
        ("en", ["X3", "2020"], "x three twenty twenty", "X3 2020"),
        ("en", ["X1", "2019"], "x one two thousand nineteen", "X1 2019"),
        ("en", ["2020"], "june thirty twenty twenty", "june thirty 2020"),
        ("en", ["2020"], "twenty twenty one", None),
        ("en", ["2021"], "twenty twenty one two came", "2021 two came"),
        ("en", ["911"], "four nine one one", None),
        (
            "fr",
            ["20", "1"],
            "quatre-vingt ou vingt et un ou un",
            "quatre-vingt ou vingt et un ou 1",
        ),
        ("de", ["2"], "zwei millionen oder zwei tausend", None),
        (
            "es",
            ["2"],
            "ciento dos o treinta y dos y luego dos",
            "ciento dos o treinta y dos y luego 2",
        ),
        ("zh", ["2"], "二十二和二", "二十二和2"),
        ("th", ["2"], "สิบสองและสอง", "สิบสองและ2"),
    ],
)
def test_a_number_is_not_matched_inside_a_longer_one(language, phrases, said, text):
    text, labels = text or said, list(dict.fromkeys([*MARKED, *said]))
    emissions = certain(said, labels)
    plain = ctc.Decoder(labels, language=language)
    decoder = pickle.loads(pickle.dumps(plain.with_options(hotwords=phrases)))
    assert decoder.decode(emissions).text == text
    assert plain.decode(emissions, hotwords=phrases).text == text
    assert decoder.lattice(emissions).nbest(1)[0].text == text
    stream = decoder.stream()
    for frame in emissions:
        assert text.startswith(stream.feed(frame[None]).stable)
    assert stream.finish().text == text
    for finder in plain, decoder:
        hits = [x.text for x in finder.find(emissions, phrases)]
        assert hits == re.findall(r"[X$]?\d+", text)


@pytest.mark.parametrize("seed", range(20))
def test_find_gives_the_probability_that_a_number_stands_alone(seed):
    draw = random.Random(seed)
    words = ["two", "twenty", "hundred", "and", "cars"]
    labels = ["", *(f"▁{x}" for x in words), *"abcdefghijklmnopqrstuvwxyz"]
    frames = np.zeros((10, len(labels)))
    frames[1::2, 0] = 1
    for at in range(5):
        choices = [1, draw.randrange(2, 6)] if at == 2 else draw.sample(range(2, 6), 3)
        frames[2 * at, choices] = [draw.uniform(0.3, 1) for _ in choices]
    frames /= frames.sum(axis=1, keepdims=True)
    expected = 0
    for path in itertools.product(*map(np.flatnonzero, frames[::2])):
        said = [words[i - 1] for i in path]
        is_inside = {said[1], said[3]} & {"twenty", "hundred"} or said[:2] == [
            "hundred",
            "and",
        ]
        if said[2] == "two" and not is_inside:
            expected += frames[::2][range(5), path].prod()
    hits = ctc.Decoder(labels, language="en").find(frames, {"2": 0}, threshold=0.001)
    assert sum(x.confidence for x in hits) == pytest.approx(expected, abs=0.005)


def test_the_report_counts_no_number_inside_a_longer_one():
    texts = ["twenty two or two", "twenty two or"]
    report = ctc.error_rates(texts[0], texts[1], fold_to=ENGLISH, hotwords=["2"])
    assert ["0", "0", "1", "2"] in [
        sorted(x.split()) for x in report.report().split("\n")
    ]


def test_the_report_counts_both_ends_of_a_range():
    said = "one hundred and two hundred"
    report = ctc.error_rates(said, said, fold_to=ENGLISH, hotwords=["100"]).report()
    assert ["0", "0", "1", "100"] in [sorted(x.split()) for x in report.split("\n")]


def test_digits_that_stand_for_sounds_stay():
    decoder = ctc.Decoder([*toy.LABELS, *"1234@"], language="en")
    errors = ctc.error_rates("ni3 h@lo 12", "ni2 h@lo twelve", fold_to=decoder).words
    assert (errors.edits, errors.length) == (1, 3)
