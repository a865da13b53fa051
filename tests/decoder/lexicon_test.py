"""Lexicons, against every sequence of words."""

import collections
import itertools
import math
import pickle

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

SMALL = {
    "one": {("A",): 1},
    "won": {("A",): 1, ("B", "A"): 1},
    "two": {("A", "B"): 1, ("B",): 1},
    "too": {("A", "B"): 1},
    "ana": {("A", "A"): 1, ("A", "B", "A"): 1},
}
WEIGHTED = SMALL | {
    "won": {("A",): 0.2, ("B", "A"): 1},
    "two": {("B",): 0.5, ("A", "B"): 0.1},
}
SMALL_TEXT = ["one two", "won too", "ana won two", "two two one", "too ana", "won"]

PHONES = ["", "|", "AH", "B", "D", "EH", "IY", "K", "R", "UH", "Z"]
WORDS = {
    "a": [["AH"]],
    "read": [["R", "IY", "D"], ["R", "EH", "D"]],
    "red": [["R", "EH", "D"]],
    "reed": [["R", "IY", "D"]],
    "ready": [["R", "EH", "D", "IY"]],
    "book": [["B", "UH", "K"]],
    "books": [["B", "UH", "K", "Z"]],
}
TEXT = ["a red book", "read a book", "a reed", "a ready red book", "read books"]


def say(phones, labels=PHONES):
    return oracle.speak(phones.split(), labels)


def reader(**options):
    model = ctc.LanguageModel.build(TEXT * 3, order=3)
    return ctc.Decoder(PHONES, **({"lexicon": WORDS, "lm": model} | options))


def readings(phones, lexicon):
    """Each sequence of words that sounds so, with its probability."""
    if not phones:
        yield (), 1.0
    for word, pronunciations in lexicon.items():
        for own, probability in pronunciations.items():
            if phones[: len(own)] == own:
                for rest, others in readings(phones[len(own) :], lexicon):
                    yield (word, *rest), probability * others


def acoustic_scores(emissions, labels, lexicon):
    found = collections.defaultdict(float)
    for sequence, score in oracle.text_scores(emissions, 0, lambda x: x).items():
        phones = tuple(labels[label] for label in sequence)
        if "|" in labels:
            runs = [tuple(run) for run in "".join(phones).split("|") if run]
            choices = [
                [(word, known[run]) for word, known in lexicon.items() if run in known]
                for run in runs
            ]
            ways = [
                ([word for word, _ in chosen], math.prod(p for _, p in chosen))
                for chosen in itertools.product(*choices)
            ]
        else:
            ways = readings(phones, lexicon)
        for words, probability in ways:
            found[" ".join(words)] += math.exp(score) * probability
    return {text: math.log(mass) for text, mass in found.items()}


@pytest.mark.parametrize("labels", [["", "A", "B"], ["", "A", "|", "B"]])
@pytest.mark.parametrize("lexicon", [SMALL, WEIGHTED])
@pytest.mark.parametrize("extras", ["", "model", "hotwords", "model hotwords"])
def test_against_enumeration(labels, lexicon, extras):
    model = ctc.LanguageModel.build(SMALL_TEXT, order=3) if "model" in extras else None
    hotwords = {"too": 1.5, "one two": 2} if "hotwords" in extras else {}
    usual = ctc.Decoder(
        labels, lexicon=lexicon, lm=model, word_bonus=0.3, hotwords=hotwords
    )
    exact = usual.with_options(**oracle.NO_PRUNING)
    rng = np.random.default_rng(len(extras))
    for _ in range(20):
        emissions = oracle.random_emissions(rng, rng.integers(7), len(labels), 3)
        acoustic = acoustic_scores(emissions, labels, lexicon)
        expected = {
            text: score
            + 0.3 * len(text.split())
            + (0.9 * model.score(text) if model else 0)
            + sum(x * oracle.occurrences(text, key) for key, x in hotwords.items())
            for text, score in acoustic.items()
        }
        results = exact.decode_nbest(emissions, 100_000)
        assert {x.text: x.score for x in results} == pytest.approx(expected, abs=1e-3)
        found = {x.text: x.acoustic_score for x in results}
        assert found == pytest.approx(acoustic, abs=1e-3)
        # A beam full of homophones may lose one of a word's two pronunciations.
        lowest = max(expected.values()) - math.log(2)
        assert expected[usual.decode(emissions).text] > lowest


def test_the_model_parts_homophones():
    decoder = reader()
    assert decoder.decode(say("AH | R EH D | B UH K")).text == "a red book"
    assert decoder.decode(say("R EH D | AH | B UH K |")).text == "read a book"
    texts = [x.text for x in decoder.decode_nbest(say("| AH | | R IY D"), 2)]
    assert texts == ["a reed", "a read"]


def test_without_a_model_the_first_listed_wins():
    assert reader(lm=None).decode(say("R EH D | R IY D | AH")).text == "read read a"


def test_words_have_times_and_tokens_are_phones():
    best = reader().decode(say("AH | R EH D | B UH K"))
    spans = [(x.text, x.start, x.end) for x in best.words]
    assert spans == [("a", 0, 1), ("red", 4, 9), ("book", 12, 17)]
    assert " ".join(x.text for x in best.tokens) == "AH | R EH D | B UH K"
    assert best.labels == [PHONES.index(x.text) for x in best.tokens]
    doubtful = reader().decode(oracle.speak(["R", {"EH": 0.7, "K": 0.3}, "D"], PHONES))
    assert doubtful.words[0].confidence == pytest.approx(0.7, abs=1e-3)


def test_any_number_of_words_may_sound_alike():
    lexicon = {f"w{i}": [["AH"]] for i in range(1500)}
    model = ctc.LanguageModel.build([*lexicon, *["w1499 w1400"] * 9], order=2)
    decoder = ctc.Decoder(PHONES, lexicon=lexicon, lm=model)
    assert decoder.decode(say("AH | AH")).text == "w1499 w1400"
    assert decoder.decode(say("AH"), hotwords={"w1300": 30}).text == "w1300"


def test_a_phone_may_lie_far_down_its_frame():
    emissions = oracle.speak(["B", {"D": 1, "UH": 1e-5}, "K", "Z"], PHONES)
    assert reader(label_selection_size=1).decode(emissions).text == "books"


def test_no_words_that_fit_give_an_empty_result():
    emissions = np.full((3, len(PHONES)), -np.inf, np.float32)
    emissions[range(3), [PHONES.index(x) for x in ("R", "EH", "K")]] = 0
    for frames in emissions, emissions[:2]:
        best = reader().decode(frames)
        assert (best.text, best.score, best.words) == ("", -math.inf, [])


def test_hotwords_are_words_of_the_lexicon():
    emissions = say("AH | R EH D | B UH K")
    best = reader().decode(emissions, hotwords={"Read book": 20})
    assert (best.text, best.hotword_score) == ("a read book", 20)
    written = ctc.Hotword("Redbook", sounds_like=["red book"])
    best = reader(hotwords=[written]).decode(emissions)
    assert [(x.text, x.start, x.end) for x in best.words[1:]] == [("Redbook", 4, 17)]
    with pytest.warns(UserWarning, match='1 of the 2 hotwords, such as "a bed"'):
        reader(hotwords=["a bed", "books"])


def test_a_rare_hotword_stays_in_a_narrow_beam_until_its_end():
    lexicon = WORDS | {"brazed": ["B R EH Z D"], "bread": ["B R EH D"]}
    emissions = oracle.speak(
        [{"B": 0.05, "": 0.95}, "R", "EH", {"Z": 0.1, "": 0.9}, "D"], PHONES
    )
    decoder = reader(lexicon=lexicon, beam_margin=3)
    assert decoder.decode(emissions).text != "brazed"
    assert decoder.decode(emissions, hotwords={"brazed": 20}).text == "brazed"


def test_auto_weights_follow_the_model():
    decoder = reader(lm_weight=0.3)
    common = decoder.decode(say("B UH K"), hotwords=["book"])
    rare = decoder.decode(say("R IY D"), hotwords=["reed"])
    assert rare.hotword_score - common.hotword_score == pytest.approx(
        0.3 * (common.lm_score - rare.lm_score), abs=1e-3
    )


def test_words_match_the_models_in_any_case():
    lexicon = {word.upper(): phones for word, phones in WORDS.items()}
    best = reader(lexicon=lexicon).decode(say("AH | R EH D | B UH K"))
    assert best.text == "A RED BOOK"


def test_words_match_the_models_with_either_apostrophe():
    lm = ctc.LanguageModel.build(["a book's red"])
    straight, curly = (
        reader(lexicon={word: ["B UH K Z"], "bud": ["B AH D"]}, lm=lm)
        for word in ("book's", "book’s")
    )
    emissions = say("B UH K Z")
    assert curly.decode(emissions).lm_score == straight.decode(emissions).lm_score


def test_words_that_the_model_lacks_can_come_out():
    decoder = reader(lexicon={"redd": [["R", "EH", "D"]], "bud": ["B AH D"]} | WORDS)
    assert decoder.decode(say("AH | R EH D | B AH D")).text == "a red bud"


def test_stress_silence_and_word_ends_need_no_labels():
    lexicon = {"!SIL": ["SIL"], "red": ["R EH1 D |"], "a": ["AH0 |", "AH1 |"]}
    labels = ["<blk>", "sil", "ah", "r", "eh", "d"]
    best = ctc.Decoder(labels, lexicon=lexicon).decode(say("sil ah sil r eh d", labels))
    assert best.text == "a red"
    assert best.score == pytest.approx(0, abs=1e-3)


def test_scripts_without_spaces_get_none():
    labels = ["", "bei", "jing", "ni", "hao"]
    lexicon = {"背景": ["bei jing"], "北京": ["bei jing"], "你好": ["ni hao"]}
    model = ctc.LanguageModel.build(["你好 北京", "背景"], order=2)
    decoder = ctc.Decoder(labels, lexicon=lexicon, lm=model)
    best = decoder.decode(say("ni hao bei jing", labels))
    assert best.text == "你好北京"
    assert [(x.text, x.start) for x in best.words] == [("你好", 0), ("北京", 4)]


@pytest.mark.parametrize("separator", ["|", ""])
def test_streams_and_saved_decoders_agree(separator):
    labels = [x for x in PHONES if x != "|" or separator]
    decoder = reader().with_options(labels=labels)
    rng = np.random.default_rng(0)
    words = " ".join(rng.choice(TEXT, 40)).split()
    emissions = say(f" {separator} ".join(" ".join(WORDS[x][0]) for x in words), labels)
    emissions += rng.normal(0, 3, emissions.shape)
    whole = decoder.decode(emissions)
    assert ctc.error_rates([" ".join(words)], [whole.text]).words.rate < 0.2
    copy = pickle.loads(pickle.dumps(decoder))
    assert copy.options["lexicon"] == WORDS
    stream, final = copy.stream(), []
    for chunk in np.array_split(emissions, 150):
        partial = stream.feed(chunk)
        final += partial.new_words
        assert partial.stable == " ".join(x.text for x in final)
        assert partial.text.startswith(partial.stable)
    assert len(final) > len(words) / 2 and final == whole.words[: len(final)]
    result = stream.finish()
    assert (result.words, result.score) == (whole.words, whole.score)


@pytest.mark.parametrize("separator", ["|", ""])
def test_align_takes_the_pronunciation_that_was_spoken(separator):
    labels = [x for x in PHONES if x != "|" or separator]
    decoder = ctc.Decoder(labels, lexicon=WORDS)
    spoken = f"R EH D {separator} AH {separator} R IY D {separator} R EH D".split()
    best = decoder.align(say(" ".join(spoken), labels), "Read a, read... READ!")
    assert [x.text for x in best.words] == ["Read", "a,", "read...", "READ!"]
    assert [x.text for x in best.tokens] == spoken
    assert (best.words[0].start, best.words[0].end) == (0, 5)
    assert best.score == pytest.approx(0, abs=1e-3)


def test_align_marks_words_that_the_lexicon_lacks():
    emissions = say("AH | B EH D | R EH D | B UH K")
    best = reader().align(emissions, "a bed red-book")
    assert [x.aligned for x in best.words] == [True, False, True]
    assert (best.words[2].start, best.words[2].end) == (12, 25)
    with pytest.raises(ValueError, match="the lexicon lacks 'bed'"):
        reader().align(emissions, "a bed red-book", strict=True)


def test_unknown_phones_are_counted():
    lexicon = WORDS | {"she": ["SH IY"], "the": ["DH AH", "DH IY"]}
    with pytest.warns(UserWarning, match='2 of the lexicon\'s 9 words.*"SH" in "she"'):
        reader(lexicon=lexicon)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lexicon": {}}, ValueError, "has no words"),
        ({"lexicon": {"a": []}}, ValueError, "has no pronunciation"),
        ({"lexicon": {"a": [[]]}}, ValueError, "an empty pronunciation"),
        ({"lexicon": {"a b": [["AH"]]}}, ValueError, "holds a space"),
        ({"lexicon": {"a": {"AH": 0}}}, ValueError, "above 0 and at most 1"),
        ({"lexicon": {"a": [["ə"]]}}, ValueError, 'such as "ə" in "a"'),
        ({"lexicon": {"red": ["R", "EH", "D"]}}, TypeError, "each a list of phones"),
        ({"lexicon": {"red": "R EH D"}}, TypeError, "a list of pronunciations"),
        ({"lexicon": {"a": [[2]]}}, TypeError, "must be a string"),
        ({"lexicon": ["a"]}, TypeError, "a mapping or a path"),
        ({"lexicon": "no/such/file"}, FileNotFoundError, "no/such/file"),
        ({"vocabulary": ["a"]}, ValueError, "lexicon and vocabulary"),
        ({"pattern": "R"}, ValueError, "pattern and lexicon"),
        ({"lm_unit": "label"}, ValueError, "lm_unit"),
    ],
)
def test_errors_name_the_cause(options, error, message):
    with pytest.raises(error, match=message):
        reader(**options)


@pytest.mark.parametrize("options", [{}, oracle.NO_PRUNING])
@pytest.mark.parametrize(
    ("labels", "spoken", "pronunciations"),
    [
        (["", "A", "B"], "A B A", ["A", "A B", "B A"]),
        (["", "A", "B", "|"], "A | B | A", ["A", "A | B", "B | A"]),
    ],
)
def test_a_path_counts_once_however_it_is_cut(labels, spoken, pronunciations, options):
    decoder = ctc.Decoder(labels, lexicon={"x": pronunciations}, **options)
    emissions = say(spoken, labels)
    for result in decoder.decode(emissions), decoder.decode_nbest(emissions, 5)[0]:
        assert result.text == "x x"
        assert result.acoustic_score == pytest.approx(0, abs=1e-3)


@pytest.mark.filterwarnings("ignore:the language model")
@pytest.mark.parametrize("options", [{"lexicon": {"x": ["B"]}}, {"lm_unit": "label"}])
def test_a_token_value_for_unk_counts_as_the_one_floor(options, tmp_path):
    path = tmp_path / "tokens.arpa"
    unigrams = "-99\t<unk>\n-99\t<s>\n0\t</s>\n-1\tAH\n"
    path.write_text(f"\\data\\\nngram 1=4\n\n\\1-grams:\n{unigrams}\n\\end\\\n")
    decoder = ctc.Decoder(PHONES, lm=ctc.LanguageModel.load(path), **options)
    assert decoder.decode(say("B")).lm_score == pytest.approx(-9.5, abs=1e-3)
    # The changelog's way to the old scores.
    older = decoder.with_options(unknown_penalty=5.5)
    assert older.decode(say("B")).lm_score == pytest.approx(-15, abs=1e-3)
