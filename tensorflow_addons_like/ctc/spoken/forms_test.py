import random
import unicodedata

import pytest

from tensorflow_addons_like.ctc.spoken import _bonds, _languages, _slots
from tensorflow_addons_like.ctc.spoken._forms import SpokenForms

LANGUAGES = sorted(_languages.known().values())


def slots_of(written, language="en"):
    words = written.split()
    entries = SpokenForms(language).of_words(words)
    pairs = zip(words, entries, strict=True)
    return [slot for word, entry in pairs for slot in entry or [(word,)]]


def likeliest(written, language="en"):
    return _slots.joined(slot[0] for slot in slots_of(written, language))


def may_be_said(written, spoken, language="en"):
    rests = {spoken.replace(" ", "")}
    for slot in slots_of(written, language):
        starts = [x.replace(" ", "") for x in slot]
        rests = {
            x[len(start) :] for x in rests for start in starts if x.startswith(start)
        }
    return "" in rests


@pytest.mark.parametrize(
    ("written", "first", "others"),
    [
        ("105", "one hundred five", "a hundred and five|one oh five|one zero five"),
        ("(1990),", "nineteen ninety", "one thousand nine hundred and ninety"),
        ("2005", "two thousand five", "twenty oh five|two thousand and five"),
        ("1,500", "one thousand five hundred", "fifteen hundred"),
        ("1 000 000", "one million", "a million"),
        ("2 000 005", "two million five", "two million and five"),
        ("007", "zero zero seven", "double oh seven"),
        (
            "555-0134",
            "five five five zero one three four",
            "triple five oh one three four",
        ),
        ("21st", "twenty first", ""),
        ("May 3", "May third", "May the third|May three"),
        ("3 May", "the third of May", "third May"),
        ("2020-05-03", "May third twenty twenty", "the third of May twenty twenty"),
        ("31/5/2020", "the thirty first of May twenty twenty", ""),
        ("1990s", "nineteen nineties", ""),
        ("’60s", "sixties", ""),
        ("0.25", "zero point two five", "point twenty five|nought point two five"),
        ("-3.5°C", "minus three point five degrees celsius", ""),
        ("5–10%", "five to ten percent", "five through ten per cent"),
        ("15 %", "fifteen percent", ""),
        ("2½", "two and a half", ""),
        ("3/4", "three quarters", "three fourths|three over four"),
        ("$1", "one dollar", "a dollar"),
        ("$49.99,", "forty nine dollars ninety nine cents", "forty nine ninety nine"),
        ("£0.45", "forty five pence", "forty five p"),
        ("$5 million", "five million dollars", "five million"),
        ("$ 1 000", "one thousand dollars", ""),
        ("$2.50bn", "two point five zero billion dollars", ""),
        ("$5-10 million", "five to ten million dollars", ""),
        ("20€", "twenty euros", ""),
        ("9:05", "nine oh five", "five past nine"),
        ("14:45", "fourteen forty five", "two forty five|a quarter to three"),
        ("9:00 p.m.", "nine o'clock p m", "nine pm"),
        ("R&D", "R and D", ""),
        ("C++", "C plus plus", ""),
        ("X200", "X two hundred", "X two double oh"),
        ("1.2.3", "one point two point three", "one dot two dot three"),
        ("5 km", "five kilometers", "five km"),
        ("1 km, 1mL", "one kilometer one milliliter", ""),
        ("Baker St., St. Louis", "Baker street saint Louis", ""),
        ("Elm Dr. or the Dr. in", "Elm drive or the doctor in", ""),
        ("C#", "C sharp", ""),
        ("US$5", "five dollars", "U S five dollars"),
        ("cost:$ 5", "cost five dollars", ""),
        ("No. 5", "number five", ""),
        ("Dr. Lane", "doctor Lane", "Dr Lane"),
        ("Charles I.", "Charles the first", ""),
        ("Chapter XIV", "Chapter fourteen", ""),
        ("٤٢ ४२ ４２", "forty two forty two forty two", ""),
    ],
)
def test_english(written, first, others):
    assert likeliest(written) == first
    for spoken in filter(None, others.split("|")):
        assert may_be_said(written, spoken), spoken
    assert not may_be_said(written, "seventeen")


@pytest.mark.parametrize(
    "text",
    [
        "No. Then I said no, and/or the part I like, etcetera.",
        "A MIX of CD and DC. Le Mans",
        "<spk1> ===== >> — well-known don't [laughter]",
    ],
)
def test_other_words_are_said_as_written(text):
    assert not any(SpokenForms("en").of_words(text.split()))


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("de", "am 3. Mai 1990", "am dritten Mai neunzehnhundertneunzig"),
        ("de", "1.500", "eintausendfünfhundert"),
        ("de", "120", "hundertzwanzig"),
        ("de", "2 500,5", "zweitausendfünfhundert Komma fünf"),
        ("de", "5,50 €", "fünf Euro fünfzig"),
        ("de", "14.30 Uhr, 9:00 Uhr", "vierzehn Uhr dreißig neun Uhr"),
        ("fr", "14h30 1h", "quatorze heures trente une heure"),
        ("pt", "R$5", "cinco reais"),
        ("de-CH", "1’000", "eintausend"),
        ("fra", "1re 80 14:30", "première quatre vingts quatorze heures trente"),
        ("fr_BE", "70", "septante"),
        ("es-MX", "1,000 1º", "mil primero"),
        ("pt-BR", "2 500 2", "dois mil e quinhentos duas"),
        ("ru", "в 1990 с 2", "в тысяча девятьсот девяностом с двумя"),
        ("ru", "5-й", "пятый"),
        ("en-IN", "1,50,000", "one lakh fifty thousand"),
        ("hi", "१२", "बारह"),
        ("ar", "٣٫٥", "ثلاثة فاصل خمسة"),
        ("cmn-script_simplified", "我有3个", "我有三个"),
        ("zh", "2005年15%", "二零零五年百分之十五"),
        ("ja", "2.5", "二点五"),
        # The library's own formatter gets these wrong.
        ("lt", "100000", "šimtas tūkstančių"),
        ("hu", "1000", "ezredik"),
        ("sl", "3000", "tri tisoč"),
    ],
)
def test_other_languages(language, written, spoken):
    assert may_be_said(written, spoken, language)


@pytest.mark.parametrize(
    ("language", "written", "first"),
    [
        ("zh", "3.14", "三点一四"),
        ("fr", "3,14", "trois virgule quatorze"),
        ("fr", "3,05", "trois virgule zéro cinq"),
    ],
)
def test_the_likeliest_decimals(language, written, first):
    assert likeliest(written, language) == first


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_plain_words_that_tell_numbers_apart(language):
    numbers = [*range(130), *range(200, 11_000, 100), 1001, 1905, 21_000, 123_456]
    numbers += [x * 10**n for n in range(5, 10) for x in (1, 2, 3)]
    forms = SpokenForms(language)
    # With a unit, no number is read as a year or a code.
    firsts = [likeliest(f"{number}₩", language) for number in numbers]
    assert len(set(firsts)) == len(numbers)
    words = [*map(str, numbers), "-3", "1.5", "2,25", "12:30", "1/2", "XIV", "9" * 18]
    for entry in forms.of_words(words):
        for slot in entry:
            assert 0 < len(slot) <= (13 if language[:2] == "en" else 50)
            for said in slot:
                assert said == " ".join(said.split())
                kinds = {unicodedata.category(c)[0] for c in said if c not in " '’〇"}
                assert kinds <= set("LM"), said


@pytest.mark.parametrize("language", ["en", "ru", "zh"])
@pytest.mark.parametrize("unit", ["7", "12", "X200-15/3", "1,000", ".5", "1 ", "100 "])
def test_size_follows_the_length(language, unit):
    small, large = (slots_of(unit * n, language) for n in (500, 5000))
    assert sum(map(len, large)) < 11 * sum(map(len, small))
    assert max(len(x) for slot in large for x in slot) < 400


@pytest.mark.parametrize("language", ["en", "de", "zh", "zu"])
def test_any_word_with_a_digit_has_readings(language):
    parts = [
        *"0123456789" * 2,
        *"$€%&+#°.,:/-–' ' (",
        *"½²٣三dsmIXV\xad",
        "000",
        "th",
        " May ",
    ]
    draw, forms = random.Random(0), SpokenForms(language)
    for _ in range(3000):
        words = "".join(draw.choices(parts, k=draw.randint(1, 9))).split()
        for word, entry in zip(words, forms.of_words(words), strict=True):
            assert entry or not any(map(str.isdecimal, word)), word
            assert not any(c.isdigit() for x in entry or () for c in "".join(x)), word


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'klingon'; the known ones are af, .*, zu$"):
        SpokenForms("klingon")


def test_every_other_code_names_a_language():
    assert set(_languages._ALIASES.values()) <= set(LANGUAGES)


@pytest.mark.parametrize("language", ["en", "es", "fr", "pt", "lt", "he", "sw", "zh"])
def test_no_bond_is_undone_inside_one_number(language):
    numerals, draw = SpokenForms(language).numerals, random.Random(0)
    for _ in range(15):
        groups = [draw.choice([0, 1, 2, 25, 100, 250, 999]) for _ in range(3)]
        number = 1 + sum(x * 1000**k for k, x in enumerate(groups))
        for said in numerals.cardinals(number)[:2]:
            words = _bonds._words(said)
            parts = {words[i:j] for j in range(len(words) + 1) for i in range(j)}
            for bond in set(_bonds.around("x", words, numerals)):
                longer = map(_bonds._words, _bonds.undoing(bond, numerals))
                assert parts.isdisjoint(longer)
