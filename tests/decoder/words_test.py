"""What counts as a word: punctuation, case, numbers and scripts without spaces."""

import itertools
import pickle
import re
import unicodedata
import warnings

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, speak

MARKED = [*LETTERS, *"0123456789.,'-!()$/"]
CASED = [*LETTERS, *"ABCDEFGHIJKLMNOPQRSTUVWXYZ12"]
PRINTED = ["", *map(chr, range(32, 127))]
SLIM_SPACE = {"": 0.99, " ": 0.01}
CHINESE = ["", *"我们喜欢背北景京。"]
BEIJING = [*"我们喜欢", {"背": 0.6, "北": 0.4}, {"景": 0.6, "京": 0.4}]
C_OR_A_T = ["c", {"o": 0.6, "a": 0.4}, "t"]


def model(*sentences):
    return ctc.LanguageModel.build(sentences)


def decode(steps, labels=MARKED, **options):
    """Also checks that a saved copy and a stream agree."""
    decoder, emissions = ctc.Decoder(labels, **options), speak(steps, labels)
    best = decoder.decode(emissions)
    stream = pickle.loads(pickle.dumps(decoder)).stream()
    for frame in emissions:
        stream.feed(frame[None])
    assert stream.finish() == best
    return best


def test_a_mark_that_the_model_lacks_passes_at_its_acoustic_cost():
    lm = model("the cat")
    best = decode([*"(the cat", {".": 0.6, "": 0.4}, ")"], lm=lm)
    assert [word.text for word in best.words] == ["(the", "cat.)"]
    assert best.lm_score == pytest.approx(lm.score("the cat"), 1e-5)
    assert best.score == pytest.approx(best.acoustic_score + 0.6 * best.lm_score + 0.6)


def test_the_model_applies_to_a_word_before_a_mark():
    assert decode([*C_OR_A_T, "!"], lm=model("cat", "dog")).text == "cat!"


@pytest.mark.parametrize(
    ("spoken", "scored"),
    [
        ("don't e-mail", "don't e-mail"),
        ("well-known", "well known"),
        ("'well' mr. known", "well mr. known"),
    ],
)
def test_marks_stay_inside_listed_words_alone(spoken, scored):
    lm = model("don't e-mail", "well known", "well mr. known", "don t e mail mr")
    best = decode(spoken, lm=lm)
    assert best.text == spoken
    assert best.lm_score == pytest.approx(lm.score(scored), 1e-5)


@pytest.mark.parametrize(
    ("marks", "text"), [("'", "didn't"), ("'-", "didn't"), ("',", "did'")]
)
def test_an_apostrophe_is_a_quote_only_among_other_punctuation(marks, text):
    lm = model("did", "didn't")
    steps = [*"did", {"": 0.6, "n": 0.4}, "'", {"": 0.6, "t": 0.4}]
    best = decode(steps, [*LETTERS, *marks], lm=lm)
    assert best.text == text
    assert best.lm_score == pytest.approx(lm.score(text.rstrip("'")), 1e-5)


def test_a_lone_apostrophe_parts_words_for_a_model_that_has_none():
    lm = model("l homme")
    best = decode("l'homme", [*LETTERS, "'"], lm=lm)
    assert best.lm_score == pytest.approx(lm.score("l homme"), 1e-5)


@pytest.mark.parametrize("sentence", ["yes , it is .", "yes, it is."])
def test_a_model_that_lists_marks_scores_them(sentence):
    lm = model(*[sentence] * 3)
    best = decode([*"yes", {".": 0.6, ",": 0.4}, *" it is."], lm=lm)
    assert best.text == "yes, it is."
    assert best.lm_score == pytest.approx(lm.score(sentence), 1e-5)


def test_a_comma_wants_its_space():
    steps = [*"ball,", {"": 0.95, " ": 0.05}, *"and"]
    assert decode(steps, lm=model("ball and")).text == "ball, and"


def test_a_model_without_numbers_leaves_them_as_they_are():
    steps = [*"the $4", {"5": 0.9, "": 0.1}, ".", "2", {"0": 0.8, "o": 0.2}]
    assert decode(steps, lm=model("the cat")).text == "the $45.20"


@pytest.mark.parametrize("lm", [None, model("cat dog")])
@pytest.mark.parametrize(
    ("allows", "text"),
    [
        ((), "cat dog"),
        (("punctuation",), "cat, dog ."),
        (("numbers",), "cat dog 45.20"),
        (("punctuation", "numbers"), "cat, dog 45.20"),
    ],
)
def test_a_vocabulary_lets_pass_what_it_allows(lm, allows, text):
    steps = [{x: 0.99, "": 0.01} for x in "cat, dog 45.20"]
    options = {"vocabulary": ["cat", "dog"], "vocabulary_allows": allows}
    found = decode(steps, lm=lm, word_bonus=0, lm_weight=0.1, **options)
    assert found.text == text
    assert ctc.Decoder(MARKED, **options).options["vocabulary_allows"] == allows


def test_an_unknown_allowance_is_named():
    with pytest.raises(ValueError, match=r"vocabulary_allows.*'digits'"):
        ctc.Decoder(MARKED, vocabulary=["a"], vocabulary_allows=["digits"])


@pytest.mark.parametrize("text", ["Dear Sir", "dear SIR"])
def test_a_vocabulary_takes_the_usual_cases(text):
    assert decode(text, CASED, vocabulary=["dear", "sir"]).text == text


@pytest.mark.parametrize("others", [[], ["AB12"], ["the"]])
def test_a_word_in_capitals_comes_out_in_capitals(others):
    steps = [{x.lower(): 0.6, x: 0.4} for x in "OOD"]
    assert decode(steps, CASED, vocabulary=["OOD", *others]).text == "OOD"


@pytest.mark.parametrize("lm", [None, model("a dear sir", "Dear Sir")])
@pytest.mark.parametrize("others", [[], ["<unk>", "TO(1)", "I'M", *["AB"] * 50]])
@pytest.mark.filterwarnings("ignore:the labels cannot spell")
@pytest.mark.parametrize("text", ["dear sir", "Dear SIR"])
def test_a_list_of_ordinary_words_in_capitals_admits_the_usual_cases(text, others, lm):
    words = ["A", "TO", "SIR", "DEAR", "YOURS", "FAITHFULLY", *others]
    assert decode(text, CASED, vocabulary=words, lm=lm).text == text


@pytest.mark.parametrize(
    "others",
    [
        ["F", "GE", "MSFT", "GOOGL"],
        ["F", "GE", "MSFT", "GOOGL", "BRK.B", "BAC.PR.K"],
        ["A" * length + "1" for length in range(9)],
        # Plates, of which a few spell words.
        [*(f"AB{i}" for i in range(20)), "X", "GO", "FAST", "RACER", "SPEEDY"],
        ["A", "TO", "DEAR", "YOURS", "FAITHFULLY", "the"],
    ],
)
@pytest.mark.filterwarnings("ignore:the labels cannot spell")
def test_codes_and_mixed_lists_keep_their_capitals(others):
    steps = [{x.lower(): 0.6, x: 0.4} for x in "OOD"]
    assert decode(steps, CASED, vocabulary=["OOD", *others]).text == "OOD"


@pytest.mark.parametrize("lm", [None, model("say yes"), model("say yes", "Yes Paris")])
@pytest.mark.parametrize(
    ("words", "said", "text"),
    [
        (["YES", "NO", "STOP"], "yes Stop NO", "YES STOP NO"),
        (["Paris", "in"], "In paris IN PARIS", "In Paris IN PARIS"),
        (["iPhone", "AB12"], "iphone Iphone ab12", "iPhone iPhone AB12"),
        (["Bill", "bill", "US", "Us"], "bill Bill Us us", "bill Bill Us US"),
        (["AbC", "aBC"], "aBC AbC abc", "aBC AbC AbC"),
        (["CAFÉ", "WI-FI", "fi"], "cafe wi fi fi", "CAFE WI FI fi"),
    ],
)
def test_a_word_is_heard_in_any_usual_case_and_gets_its_capitals(words, said, text, lm):
    decoder = pickle.loads(pickle.dumps(ctc.Decoder(CASED, vocabulary=words, lm=lm)))
    emissions = speak(said, CASED)
    best = decoder.decode(emissions)
    assert best.text == text
    plain = ctc.Decoder(CASED).decode(emissions)
    assert [x[1:3] for x in best.words] == [x[1:3] for x in plain.words]
    assert best.confidence > 0.99
    assert decoder.lattice(emissions).nbest(1)[0].text == text
    stream = decoder.stream()
    for frame in emissions:
        assert text.startswith(stream.feed(frame[None]).stable)
    assert stream.finish() == best


@pytest.mark.parametrize(
    ("labels", "words", "said", "text"),
    [
        (["", "▁y", "es", "▁No", "▁Y", "ES"], ["YES"], ["▁y", "es"], "YES"),
        (["", *"abAB12"], ["AB1", "B2"], "ab1b2", "AB1B2"),
        ([*CASED, "-"], ["e-mail", "MAIL"], "e-mail mail", "e-mail MAIL"),
        ([*CASED, ","], ["YES", "NO"], "yes, no", "YES, NO"),
        ([*CASED, *"ıİ"], ["ILIK"], "ılık Ilık", "ILIK ILIK"),
        ([*CASED, *"ıİ"], ["iyi", "Ali"], "İyi İYİ ALİ", "İyi İYİ ALİ"),
        (["", *" даДА"], ["ДА"], "да Да", "ДА ДА"),
    ],
)
def test_so_it_is_in_pieces_and_beside_marks(labels, words, said, text):
    options = {"vocabulary": words, "vocabulary_allows": ["punctuation"]}
    assert decode(said, labels, **options).text == text


def test_a_hotwords_written_form_comes_before_a_vocabularys():
    hotwords = [ctc.Hotword("Yes")]
    best = decode("yes no", CASED, vocabulary=["YES", "NO"], hotwords=hotwords)
    assert best.text == "Yes NO"


def test_cases_of_one_word_are_one_text_of_an_nbest_list():
    steps = [{"n": 0.5, "N": 0.4, "g": 0.1}, {"o": 0.6, "O": 0.4}]
    decoder = ctc.Decoder(CASED, vocabulary=["NO", "GO"])
    assert [x.text for x in decoder.decode_nbest(speak(steps, CASED), 2)] == [
        "NO",
        "GO",
    ]


@pytest.mark.parametrize("lm", [None, model("the wifi is on", "the cat")])
@pytest.mark.parametrize(
    ("labels", "said", "text"),
    [
        (LETTERS, "the wi fi", "the wi fi"),
        (LETTERS, "wifi  the", "wifi the"),
        (LETTERS, "wi  fi the u s", "wi fi the u s"),
        (LETTERS, "mr cat", "mr cat"),
        (
            ["", "▁wi", "▁fi", "fi", "▁the", *"mrcatus"],
            ["▁wi", "▁fi", "▁the"],
            "wi fi the",
        ),
        (["", "▁wi", "▁fi", "fi", "▁the", *"mrcatus"], ["▁wi", "fi"], "wifi"),
    ],
)
def test_a_vocabulary_is_spelled_as_hotwords_are(labels, said, text, lm):
    words = ["wi-fi", "the", "U.S.", "Mr.", "cat"]
    assert decode(said, labels, vocabulary=words, lm=lm).text == text


@pytest.mark.parametrize("said", ["wi", "fi wi", "the fi", "wi the"])
def test_a_part_of_a_vocabularys_word_is_no_word(said):
    text = decode(said, LETTERS, vocabulary=["wi-fi", "the"]).text
    assert re.fullmatch("((the|wi ?fi)( |$))*", text)


def test_a_vocabulary_says_which_words_it_cannot_spell():
    with pytest.warns(UserWarning, match='2 of the vocabulary.s 3 words, such as "r2"'):
        ctc.Decoder(LETTERS, vocabulary=["cat", "r2", "C++"])


@pytest.mark.parametrize(
    "steps",
    [
        [*"the U.", {"S": 0.99, "$": 0.01}, *".A. is"],
        [*"the docs.", SLIM_SPACE, *"python.", SLIM_SPACE, *"org"],
        [*"b.", {"i": 0.99, "": 0.01}, *".d."],
        [*"b.", {"": 0.7, " ": 0.3}, *"i.", {"": 0.7, " ": 0.3}, *"d."],
    ],
)
@pytest.mark.parametrize("initials", ["", "u. s. a. b. i. d."])
def test_a_dotted_word_stays_as_it_was_read(steps, initials):
    read = "".join(x if isinstance(x, str) else max(x, key=x.get) for x in steps)
    lm = model("the cat is here", "a python is in the docs", initials)
    assert decode(steps, PRINTED, lm=lm).text == read


@pytest.mark.parametrize("word", ["Paris", "AB12", "iPhone"])
def test_a_vocabulary_still_mends_the_case_of_names_and_codes(word):
    steps = [{x.swapcase(): 0.6, x: 0.4} for x in word[0]] + list(word[1:])
    assert decode(steps, CASED, vocabulary=[word, "the"]).text == word


@pytest.mark.parametrize("others", [[], ["Paris"]])
@pytest.mark.parametrize("text", ["MP2", "Jean-Paul"])
def test_small_letters_in_a_vocabulary_admit_capitals(others, text):
    vocabulary = [text.lower(), *others]
    assert decode(text, [*CASED, "-"], vocabulary=vocabulary).text == text


@pytest.mark.parametrize("space", ["\n", "\u3000"])
def test_any_white_space_ends_a_word(space):
    text = f"the{space}cat"
    assert decode(text, [*LETTERS, space], vocabulary=["the", "cat"]).text == text


@pytest.mark.parametrize("options", [{}, {"label_selection_size": 1}])
def test_labels_are_selected_among_those_that_a_vocabulary_allows(options):
    steps = ["c", {"o": 1, "a": 0.0005}, "t"]
    assert decode(steps, vocabulary=["cat", "on"], **options).text == "cat"


def test_a_vocabulary_needs_no_separator():
    steps = ["1", {"2": 0.6, "1": 0.4}, *"/10"]
    labels = ["", *"/0123456789"]
    assert decode(steps, labels, vocabulary=["10/10", "11/10"]).text == "11/10"


def test_a_model_needs_no_separator():
    lm = model("cat dog", "dog")
    best = decode([*C_OR_A_T, *"dog"], ["", *"acdgot"], lm=lm)
    assert best.text == "catdog"
    assert best.lm_score == pytest.approx(lm.score("cat dog"), 1e-5)


@pytest.mark.parametrize("more", [[], [" "], ["|"], ["▁the", "the"]])
def test_words_are_found_in_a_script_without_spaces(more):
    lm = model("我们 喜欢 北京")
    best = decode([*BEIJING, "。"], [*CHINESE, *more], lm=lm)
    assert [word.text for word in best.words] == list("我们喜欢北京。")
    assert best.text == "我们喜欢北京。"
    assert best.lm_score == pytest.approx(lm.score("我们 喜欢 北京"), 1e-5)
    vocabulary = ["我们", "喜欢", "北京"]
    assert decode(BEIJING, [*CHINESE, *more], vocabulary=vocabulary).text[4:] == "北京"


def test_words_are_found_inside_pieces_and_beside_latin_ones():
    lm = model("我 用 python 写 卡拉ok")
    steps = ["▁我用", "py", "thon", "写卡", "拉", "ok"]
    best = decode(steps, ["", *steps], lm=lm)
    assert best.text == "我用python写卡拉ok"
    assert best.lm_score == pytest.approx(lm.score("我 用 python 写 卡拉ok"), 1e-5)


@pytest.mark.parametrize(
    ("text", "words"),
    [("北京我", "a 北京 我"), ("ฉันรักแมว", "a ฉัน รัก แมว"), ("…”", "a")],
)
def test_words_and_marks_are_found_in_byte_pieces(text, words):
    steps = ["▁a", *(f"<0x{byte:02X}>" for byte in text.encode())]
    labels, lm = ["", *sorted(set(steps))], model(words)
    assert decode(steps, labels, lm=lm).lm_score == pytest.approx(lm.score(words), 1e-5)
    allowed = {"vocabulary": words.split(), "vocabulary_allows": ["punctuation"]}
    assert decode(steps, labels, **allowed).text == f"a{text}"


def test_a_vocabulary_in_byte_pieces_admits_capitals_and_no_stray_bytes():
    steps = ["▁", "<0xC3>", "<0x89>", *"ta", "▁", {"<0x89>": 0.9, "": 0.1}]
    labels = ["", "▁A", "▁", "a", "t", "<0xC3>", "<0x89>", "<0xA9>"]
    options = {"vocabulary": ["éta"], "vocabulary_allows": ["punctuation"]}
    assert decode(steps, labels, **options).text == "Éta"


def test_words_are_found_deep_inside_a_long_piece():
    words, piece = ["ありがとう", "ござい", "ます"], "ありがとうございます"
    assert decode([piece], ["", piece, "▁a"], vocabulary=words).text == piece


def test_a_word_passes_over_the_break_before_each_unspaced_character():
    labels, lm = [*CHINESE, "##x"], model("我们 喜欢 北京")
    best = decode(BEIJING, labels, lm=lm)
    assert best.text == "我 们 喜 欢 北 京"
    assert best.lm_score == pytest.approx(lm.score("我们 喜欢 北京"), 1e-5)


@pytest.mark.parametrize("separator", [[], ["|"]])
def test_a_joiner_tells_texts_apart(separator):
    labels = ["", "a", "b", "ab", *separator]
    emissions = oracle.random_emissions(np.random.default_rng(0), 4, len(labels))
    spell = oracle.speller(["", "a ", "b ", "ab ", ""])
    decoder = ctc.Decoder(labels, joiner=" ", **NO_PRUNING)
    found = [(h.text, h.score) for h in decoder.decode_nbest(emissions, 1000)]
    expected = oracle.text_scores(emissions, 0, spell)
    assert dict(found) == pytest.approx(expected, abs=1e-4)
    assert len(found) == len(expected)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("space", [[], [" "]])
def test_a_text_without_spaces_scores_as_its_best_split(seed, space):
    labels, words = ["", "北", "京", *space], ["北", "北京", "京北", "京京北"]
    lm = model("北 北京", "京北 北", "京京北 北京 北")
    emissions = oracle.random_emissions(np.random.default_rng(seed), 6, len(labels))
    acoustic = oracle.text_scores(emissions, 0, oracle.speller(labels))
    expected = {}
    for count in range(7):
        for split in itertools.product(words, repeat=count):
            if (text := "".join(split)) in acoustic:
                score = acoustic[text] + 0.45 * lm.score(split) + 2 * len(text)
                expected[text] = max(score, expected.get(text, -np.inf))
    decoder = ctc.Decoder(labels, lm=lm, vocabulary=words, word_bonus=2)

    found = decoder.with_options(**NO_PRUNING).decode_nbest(emissions, 100_000)

    unspaced = {h.text: h.score for h in found if " " not in h.text}
    assert unspaced == pytest.approx(expected, abs=1e-4)
    assert len({h.text for h in found}) == len(found)
    assert decoder.decode(emissions).text == found[0].text
    assert decoder.decode_nbest(emissions, 3)[0].text == found[0].text


def test_the_default_bonus_follows_what_an_unspaced_character_costs():
    characters = [chr(0x4E00 + i) for i in range(1000)]
    lm = ctc.LanguageModel.build([characters], 1)
    decoder = ctc.Decoder(["", *characters], lm=lm)
    assert decoder.options["word_bonus"] == pytest.approx(0.6 * np.log(1000), abs=0.1)
    copy = pickle.loads(pickle.dumps(decoder))
    assert copy.with_options(lm=None).options["word_bonus"] == 0


@pytest.mark.parametrize(("given", "bonus"), [(0.0, 0), (None, 0.3)])
def test_a_pickle_remembers_whether_the_bonus_was_given(given, bonus):
    copy = pickle.loads(pickle.dumps(ctc.Decoder(LETTERS, word_bonus=given)))
    assert copy.with_options(lm=model("a")).options["word_bonus"] == bonus


@pytest.mark.parametrize(
    ("word", "written", "rival"),
    [
        ("café", unicodedata.normalize("NFD", "café"), "x"),
        (unicodedata.normalize("NFD", "café"), "café", "x"),
        ("한국", unicodedata.normalize("NFD", "한국"), "ᄂ"),
        ("Isparta", "ısparta", "x"),
        ("Straße", "STRASSE", "X"),
        ("o’clock", "o'clock", "x"),
    ],
)
def test_case_and_unicode_forms_are_folded_as_the_labels_need(word, written, rival):
    labels = ["", " ", rival, *sorted(set(written))]
    steps = [{rival: 0.55, written[0]: 0.45}, *written[1:]]
    assert decode(steps, labels, lm=model(word)).text == written
    assert decode(steps, labels, vocabulary=[word]).text == written


def test_they_are_folded_no_further():
    labels = ["", " ", *"cafeé"]
    steps = [*"caf", {"e": 0.6, "é": 0.4}]
    assert decode(steps, labels, vocabulary=["café"]).text == "café"


def test_a_model_that_cannot_apply_gets_one_warning():
    decoder = ctc.Decoder([*LETTERS, *"да нет"], lm=oracle.word_model())
    foreign, known = (speak(x * 4, decoder.labels) for x in ("да нет ", "the cat "))
    with pytest.warns(UserWarning, match="lacks most of what is decoded"):
        decoder.decode_batch([foreign])
    with warnings.catch_warnings(action="error"):
        decoder.decode(foreign)
        decoder.with_options().decode_batch([known, speak("да", decoder.labels)] * 3)


def test_a_word_model_that_is_taken_for_a_label_model_gets_a_warning():
    with pytest.warns(UserWarning, match='lm_unit should probably be "word"'):
        ctc.Decoder(LETTERS, lm=oracle.word_model(), lm_unit="label")
