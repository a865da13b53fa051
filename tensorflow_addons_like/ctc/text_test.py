"""How words and references are compared with labels."""

import random
import string
import sys
import unicodedata

import pytest

from tensorflow_addons_like.ctc import _native, _text

A_TO_Z = [" ", "'", *string.ascii_uppercase]
TURKISH = [" ", *"abcçdefgğhıijklmnoöprsştuüvyz"]
TURKISH_CAPITALS = [" ", *"ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZ"]
BYTE_LEVEL = ["c", "af", "Ã", "©", "Ġau"]
EVERY_BYTE = ["Ġau", "af", *map(chr, [*range(33, 127), *range(0xA1, 0xC4)])]
BYTE_FALLBACK = ["▁tea", "▁", "'", *(f"<0x{byte:02X}>" for byte in range(256))]


def keys_for(names, fold_case=True):
    return _native.Keys(_native.Labels(["", *names], 0, "auto"), fold_case)


def key_of_labels(keys, names, written):
    return b"".join(keys.of_labels()[1 + names.index(label)] for label in written)


@pytest.mark.parametrize(
    ("names", "word", "written", "exact"),
    [
        (A_TO_Z, "cafe", "CAFE", True),
        (A_TO_Z, "café", "CAFE", False),
        (A_TO_Z, "Straße", "STRASSE", False),
        (A_TO_Z, "Œuvre", "OEUVRE", False),
        (A_TO_Z, "ﬁne", "FINE", False),
        (A_TO_Z, "don’t", "DON'T", False),
        (A_TO_Z, "İzmir", "IZMIR", False),
        (A_TO_Z, "soft\xadly", "SOFTLY", False),
        ([*" maßes"], "Maße", "maße", True),
        ([*" dont’"], "don't", "don’t", False),
        ([*" dont'’"], "don't", "don’t", True),
        ([*" cafe\u0301"], "Café", "cafe\u0301", True),
        ([*" cafeé"], "CAFE\u0301", "café", True),
        ([*" cafeé\u0301"], "café", "cafe\u0301", True),
        ([*" cafeé\u0301"], "cafe\u0301", "café", True),
        ([*" vitê\u0323"], "Việt", "viê\u0323t", True),
        ([*" vitêe"], "Việt", "viêt", False),
        ([*" \u1112\u1161\u11ab"], "한", "\u1112\u1161\u11ab", True),
        ([*" ㅎㅏㄴ"], "한", "ㅎㅏㄴ", False),
        ([*" 한"], "\u1112\u1161\u11ab", "한", True),
        ([*" \u095b"], "\u091c\u093c", "\u095b", True),
        ([*" ب\u0651\u064e"], "ب\u0651\u064e", "ب\u0651\u064e", True),
        ([*" λογσς"], "ΛΟΓΟΣ", "λογος", True),
        (TURKISH, "Isparta", "ısparta", True),
        (TURKISH, "İzmir", "izmir", True),
        (TURKISH_CAPITALS, "ılık", "ILIK", True),
        (TURKISH_CAPITALS, "ilik", "İLİK", True),
        (BYTE_LEVEL, "CAFE\u0301", ["c", "af", "Ã", "©"], True),
        (["T", "TH", "HE"], "the", ["T", "HE"], True),
        ([" ", "a", "[NOISE]"], "[noise]", ["[NOISE]"], True),
    ],
)
def test_a_word_has_the_key_of_the_labels_that_write_it(names, word, written, exact):
    keys = keys_for(names)
    assert keys.of_word(word)[:2] == (key_of_labels(keys, names, written), exact)


@pytest.mark.parametrize(
    ("names", "word"),
    [
        (A_TO_Z, "e-mail"),
        (A_TO_Z, "cat."),
        (A_TO_Z, "4x"),
        (A_TO_Z, "да"),
        (A_TO_Z, "x™"),
        ([" ", "a", "<unk>"], "nun"),
        (["TH", "E"], "he"),
        ([*" \u1112\u1161"], "한"),
    ],
)
def test_words_that_the_labels_cannot_spell(names, word):
    assert keys_for(names).of_word(word)[0] == b""


def test_nothing_is_folded_that_the_labels_tell_apart():
    keys = keys_for([*" masßeéiır"])
    words = ["maße", "masse", "massé", "sır", "sir"]
    assert len({keys.of_word(word)[0] for word in words}) == len(words)
    cased = keys_for([*" aAb"], fold_case=False)
    assert [cased.of_word(word)[:2] for word in ("Ab", "ab", "aB")] == [
        (b"Ab", True),
        (b"ab", True),
        (b"ab", False),
    ]


def test_a_capital_i_has_two_readings_beside_a_dotless_one():
    assert keys_for(TURKISH).of_word("IBM") == ("ıbm".encode(), True, b"ibm")
    many_languages = [*TURKISH, *map(chr, range(0xE0, 0xF7)), *"ąćęłńśźż"]
    assert keys_for(many_languages).of_word("IBM") == (b"ibm", True, "ıbm".encode())


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_any_form_of_a_word_is_written_in_the_labels_form(form):
    composites = [
        c
        for c in map(chr, [*range(0xC0, 0x3100), *range(0xAC00, 0xD7A4, 37)])
        if c.isalpha() and not unicodedata.is_normalized("NFD", c)
    ]
    rng = random.Random(0)
    for composite in composites:
        word = composite + rng.choice(composites)
        expected = unicodedata.normalize(form, word)
        keys = keys_for([" ", *set(expected)], fold_case=False)
        for given in ("NFC", "NFD"):
            written, fits = keys.write(unicodedata.normalize(given, word))
            assert (written, fits) == (expected, True)


@pytest.mark.parametrize(
    ("names", "reference", "folded"),
    [
        (A_TO_Z, "Straße", "strasse"),
        (A_TO_Z, "“Don’t,” said O‘Hara—twice.", "don't said o'hara twice"),
        (A_TO_Z, "‘Well-known’ in 1984: $5", "well known in 1984 $5"),
        (A_TO_Z, "a\xa0b\u200bc", "a bc"),
        ([*" dont"], "Don't", "dont"),
        ([*' aA,"'], "“A, a.”", '"A, a "'),
        (TURKISH, "Isparta İzmir", "ısparta izmir"),
        (TURKISH_CAPITALS, "ılık ilik", "ılık ilik"),
        (BYTE_LEVEL, "Café", "café"),
        (EVERY_BYTE, "Café", "café"),
        ([*EVERY_BYTE, "ĠAu"], "Café", "Café"),
        (BYTE_FALLBACK, "Tea’, É!", "tea' é"),
        (BYTE_FALLBACK, "tea - tea !", "tea tea"),
        ([*" ΛΟΓΣ"], "Λόγος你, σ", "λογος你 σ"),
        ([*" a", "[NOISE]"], "A [noise]", "a [noise]"),
        ([*"你好世界|"], "你好，世界。", "你好世界"),
        ([*"你好世界"], "你好 世界", "你好世界"),
    ],
)
def test_a_reference_keeps_what_the_labels_can_write(names, reference, folded):
    normaliser = _text.Normaliser.from_names(names, None)
    assert normaliser.fold(reference) == folded
    assert normaliser.fold(folded) == folded


@pytest.mark.parametrize(
    ("names", "phrase", "spellings"),
    [
        (A_TO_Z, "Wi-Fi", ["wi fi", "wifi"]),
        (A_TO_Z, " St.\xa0John ", ["st john"]),
        (A_TO_Z, "O’Brien", ["o'brien"]),
        (A_TO_Z, "Nestlé®", ["nestle"]),
        (A_TO_Z, "U.S.A.", ["u s a"]),
        (A_TO_Z, "Ph.D.s", ["ph d s", "phd s"]),
        (A_TO_Z, "ab.c.de.f.gh", ["ab c de f gh", "abcdefgh"]),
        (A_TO_Z, "C++", []),
        (A_TO_Z, "Office 365", []),
        (A_TO_Z, "!", []),
        ([*A_TO_Z, "-"], "Wi-Fi", ["wi-fi"]),
        (BYTE_FALLBACK, "C++", ["c++"]),
        (TURKISH, "IBM", ["ibm", "ıbm"]),
        ([*"北京|"], "《北京》", ["北京"]),
    ],
)
def test_the_spellings_of_a_phrase(names, phrase, spellings):
    assert keys_for(names).spell_phrase(phrase) == spellings


@pytest.mark.parametrize(
    ("word", "folded"),
    [("STRAẞE’S", "strasse's"), ("CAFE\u0301", "café"), ("Λόγος", "λόγοσ")],
)
def test_words_are_compared_without_case_or_form(word, folded):
    assert _native.caseless(word) == folded


def test_the_tables_are_of_unicode_14_under_any_python():
    melting_face, wireless = 0x1FAE0, 0x1F6DC  # New in 14 and in 15.
    assert _native.kind_of(melting_face).name == "symbol"
    assert _native.kind_of(wireless).name == "letter"  # As all that is unassigned.


@pytest.mark.skipif(unicodedata.unidata_version != "14.0.0", reason="other tables")
def test_the_tables_agree_with_a_python_of_that_version():
    kinds = {"M": "mark", "N": "digit", "P": "punctuation", "S": "symbol"}
    for character in map(chr, range(sys.maxunicode + 1)):
        category = unicodedata.category(character)
        if category in ("Cn", "Co", "Cs") or character == "’":
            continue
        kind = "other" if category[0] == "C" else kinds.get(category[0], "letter")
        kind = "space" if character.isspace() else kind
        assert _native.kind_of(ord(character)).name == kind
        folded = unicodedata.normalize("NFD", character).casefold()
        assert _native.caseless(character) == unicodedata.normalize("NFC", folded)


def test_a_corpus_keeps_its_breaks():
    normaliser = _text.Normaliser.from_names([*"你好世界"], None)
    assert normaliser.fold("你 好，世界。", keep_breaks=True) == "你 好 世界"
