"""Patterns, against `re.fullmatch` over every text."""

import itertools
import math
import pickle
import re
import warnings

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

SIGNS = ["", *" 0123456789/.ABCOabco"]
# The labels, what each spells, and whether spaces part words.
ALPHABETS = {
    "letters": (["", "a", "b", " "], ["", "a", "b", " "], True),
    "pieces": (["", "▁a", "b", "▁ab", "a"], ["", " a", "b", " ab", "a"], True),
    "no space": (["", "a", "b", "ab"], ["", "a", "b", "ab"], False),
    "marks": (["", "a", "b", "|", "<s>"], ["", "a", "b", " ", ""], True),
}


def random_pattern(rng, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "a", "b", "[ab]", ".", "[^a]", r"\w", " ?"])
    first, second = random_pattern(rng, depth - 1), random_pattern(rng, depth - 1)
    repeat = rng.choice(["?", "*", "+", "{2}", "{1,2}", "+?"])
    return rng.choice(
        [first + second, first + second, f"({first}|{second})", f"(?:{first}){repeat}"]
    )


def matching_scores(emissions, spellings, pattern):
    scores = oracle.text_scores(emissions, 0, oracle.speller(spellings))
    return {text: x for text, x in scores.items() if re.fullmatch(pattern, text)}


def cases(alphabet, count, spread):
    labels, spellings, _ = ALPHABETS[alphabet]
    rng = np.random.default_rng(len(alphabet) + spread)
    for _ in range(count):
        pattern = str(random_pattern(rng))
        emissions = oracle.random_emissions(rng, rng.integers(6), len(labels), spread)
        scores = matching_scores(emissions, spellings, pattern)
        try:
            yield ctc.Decoder(labels, pattern=pattern), emissions, scores
        except ValueError as error:
            assert "spell no text" in str(error) and not any(scores)


@pytest.mark.filterwarnings("ignore:no label has")
@pytest.mark.parametrize("alphabet", ALPHABETS)
class TestAgainstEnumeration:
    def test_every_match_has_its_score(self, alphabet):
        for decoder, emissions, scores in cases(alphabet, 50, spread=2):
            exact = decoder.with_options(**oracle.NO_PRUNING)
            found = {x.text: x.score for x in exact.decode_nbest(emissions, 10_000)}
            assert found == pytest.approx(scores or {"": -math.inf}, abs=1e-3)

    @pytest.mark.parametrize("spread", [2, 8, 40])
    def test_the_defaults_find_the_likeliest(self, alphabet, spread):
        for decoder, emissions, scores in cases(alphabet, 60, spread):
            for best in decoder.decode(emissions), *decoder.decode_nbest(emissions, 1):
                if scores:
                    assert scores[best.text] > max(scores.values()) - 0.05
                    assert best.score == pytest.approx(scores[best.text], abs=0.1)
                else:
                    assert (best.text, best.score) == ("", -math.inf)


SYNTAX = [
    r"\d{2}",
    r"(?a)\d\w",
    r"\w\W?",
    r"[^\W\d]+",
    r"(?i)k[é]",
    r"(?i:É)é",
    r"(?i)[^k](?-i:k)",
    r"[\u4e00-\u9fff]{1,2}|\N{KELVIN SIGN}",
    r"^k$|\Aé\Z",
    r"(^k|é)+($|7)",
    r"(?x) k \  k  # A comment.",
    r"(?P<first>k|)(?#another)7{,2}",
    r"(k*)*é",
    r"k{0}.",
    r"\S\s\S",
    re.compile("ké", re.IGNORECASE),
]


@pytest.mark.parametrize("pattern", SYNTAX)
def test_the_syntax_is_pythons(pattern):
    characters = "kK\N{KELVIN SIGN}éÉ7٣茶- "
    texts = {
        " ".join("".join(letters).split())
        for size in range(4)
        for letters in itertools.product(characters, repeat=size)
    }
    decoder = ctc.Decoder(["", *characters], pattern=pattern, **oracle.NO_PRUNING)
    # Each second frame is a certain blank.
    emissions = np.zeros((5, 1 + len(characters)))
    emissions[1::2, 1:] = -np.inf
    found = {x.text for x in decoder.decode_nbest(emissions, 10_000)}
    assert found == {text for text in texts if re.fullmatch(pattern, text)}


@pytest.mark.parametrize(
    "pattern", [".", r"\w", "[^é]", "[一-茶]|é", r"\W{1,2}", "a.?"]
)
def test_byte_pieces_match_by_whole_characters(pattern):
    pieces = [0xC3, 0xA9, 0x97, 0xE8, 0x8C, 0xB6, 0xE0, 0xED, 0xF0, 0x9F]
    labels = ["", "▁a", *(f"<0x{byte:02X}>" for byte in pieces)]
    spellings = [b" a", *(bytes([byte]) for byte in pieces)]
    texts = set()
    for size in range(5):
        for parts in itertools.product(spellings, repeat=size):
            text = b"".join(parts).decode(errors="replace").strip(" ")
            if "\ufffd" not in text and re.fullmatch(pattern, text):
                texts.add(text)
    emissions = np.zeros((7, len(labels)))
    emissions[1::2, 1:] = -np.inf
    decoder = ctc.Decoder(labels, pattern=pattern, **oracle.NO_PRUNING)
    assert {x.text for x in decoder.decode_nbest(emissions, 10_000)} == texts


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("depth", [9, 20, 60, 1e6])
def test_a_needed_label_may_lie_far_under_the_blank(place, depth):
    emissions = np.full((8, len(SIGNS)), -2 * depth, np.float32)
    emissions[1::2, 0] = 0
    emissions[range(0, 8, 2), [SIGNS.index(x) for x in "AB12"]] = 0
    emissions[2 * place, [0, SIGNS.index("AB12"[place])]] = 0, -depth
    best = ctc.Decoder(SIGNS, pattern=r"[A-C]{2}\d\d", beam_width=1).decode(emissions)
    assert best.text == "AB12"
    assert best.score == pytest.approx(-depth, rel=1e-3, abs=0.05)


def test_a_needed_label_may_lie_under_any_number_of_others():
    labels = ["", *map(chr, range(0x4E00, 0x4E00 + 3000)), "7"]
    emissions = np.zeros((1, len(labels)), np.float32)
    emissions[0, [0, -1]] = -1
    assert ctc.Decoder(labels, pattern=r"\d?").decode_nbest(emissions, 9)[1].text == "7"
    assert ctc.Decoder(labels, pattern=r"\d").decode(emissions).text == "7"


@pytest.mark.parametrize(("boundary", "joiner"), [("|", "-"), ("|", " "), (None, ", ")])
def test_the_pattern_sees_the_joiner(boundary, joiner):
    pattern = r"a[- ]b|(b, )+a|b a"
    options = {"word_boundary": boundary, "joiner": joiner, **oracle.NO_PRUNING}
    free = ctc.Decoder(["", "a", "b", "|"], **options)
    texts = {x.text for x in free.decode_nbest(np.zeros((4, 4)), 10_000)}
    with warnings.catch_warnings(action="ignore"):
        decoder = free.with_options(pattern=pattern)
    found = {x.text for x in decoder.decode_nbest(np.zeros((4, 4)), 10_000)}
    assert found == {text for text in texts if re.fullmatch(pattern, text)}


def test_dead_ends_take_no_room():
    # No label has the z that the likelier beginnings would need.
    emissions = oracle.speak([{"a": 0.6, "b": 0.399, "c": 0.001}] * 6, SIGNS)
    with pytest.warns(UserWarning, match="no label has the pattern's 'z'"):
        decoder = ctc.Decoder(SIGNS, pattern="[ab]+z|c{6}", beam_width=1)
    assert decoder.decode(emissions).text == "cccccc"


def test_one_of_ten_thousand_codes_is_found_by_its_later_characters():
    rng = np.random.default_rng(0)
    codes = ["".join(x) for x in rng.choice(list("0123456789ABC"), (10_000, 9))]
    decoder = ctc.Decoder(SIGNS, pattern="|".join(codes))
    for code in codes[:20]:
        assert decoder.decode(oracle.speak(["", *code[1:]], SIGNS)).text == code


@pytest.mark.parametrize("frames", [0, 2, 4])
def test_too_few_frames_give_an_empty_result(frames):
    decoder = ctc.Decoder(SIGNS, pattern="111")
    emissions = np.zeros((frames, len(SIGNS)), np.float32)
    stream = decoder.stream()
    stream.feed(emissions)
    for result in decoder.decode(emissions), stream.finish():
        assert (result.text, result.score, result.labels) == ("", -math.inf, [])
        assert result.words == []
    assert decoder.decode(np.zeros((5, len(SIGNS)))).text == "111"


def test_impossible_labels_give_an_empty_result():
    emissions = np.full((3, len(SIGNS)), -np.inf, np.float32)
    emissions[range(3), [SIGNS.index(x) for x in "1a2"]] = 0
    (result,) = ctc.Decoder(SIGNS, pattern=r"\d*").decode_nbest(emissions, 3)
    assert (result.text, result.score) == ("", -math.inf)


def test_it_combines_with_a_model_and_hotwords():
    rng = np.random.default_rng(1)
    labels = ALPHABETS["letters"][0]
    model = ctc.LanguageModel.build(["a b", "ab a", "b b", "ba ab", "a a b"], order=2)
    free = ctc.Decoder(labels, lm=model, hotwords={"ab": 2}, **oracle.NO_PRUNING)
    pattern = r"[ab]{1,2} [ab]+"
    usual = ctc.Decoder(labels, lm=model, hotwords={"ab": 2}, pattern=pattern)
    for _ in range(20):
        emissions = oracle.random_emissions(rng, 6, len(labels), 4)
        every = free.decode_nbest(emissions, 10_000)
        expected = next(x for x in every if re.fullmatch(pattern, x.text))
        best = usual.decode(emissions)
        assert best.text == expected.text
        assert best.score == pytest.approx(expected.score, abs=0.1)


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize("sentences", [1, 12])
@pytest.mark.parametrize("pattern", [r"[a-z]+( [a-z]+)*", r"([a-m]{1,3} )+\w+", "the"])
def test_streams_and_saved_decoders_agree(pattern, sentences):
    rng = np.random.default_rng(sentences)
    for model in None, oracle.word_model():
        decoder = ctc.Decoder(oracle.LETTERS, pattern=pattern, lm=model)
        emissions = oracle.mumble(rng, sentences, noise=1.5)
        whole = decoder.decode(emissions)
        assert re.fullmatch(pattern, whole.text)
        copy = pickle.loads(pickle.dumps(decoder))
        assert copy.options["pattern"] == pattern
        stream = copy.stream()
        for chunk in np.array_split(emissions, 9):
            assert whole.text.startswith(stream.feed(chunk).stable)
        result = stream.finish()
        assert (result.tokens, result.score) == (whole.tokens, whole.score)


def test_the_pattern_follows_other_options():
    decoder = ctc.Decoder(SIGNS, pattern=r"\d+")
    emissions = oracle.speak([{"O": 0.9, "0": 0.1}], SIGNS)
    assert decoder.with_options(beam_width=3).decode(emissions).text == "0"
    assert decoder.with_options(pattern=None).decode(emissions).text == "O"
    other = decoder.with_options(labels=["", "x", "٣"])
    assert other.decode(np.log([[0.1, 0.8, 0.1]])).text == "٣"


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"(a)\1", "a back-reference"),
        (r"(a)?(?(1)b|c)", "a condition"),
        (r"a(?=b)b", "look-around"),
        (r"(?<!b)a", "look-around"),
        (r"\ba", r"\b"),
        (r"a++", "a possessive repeat"),
        (r"(?m)^a", "under (?m)"),
        (r"[a-", "no regular expression: unterminated character set at position 0"),
        (r"a{99999999999}", "no regular expression"),
        (r"[x-z]\d", "no label has the pattern's '[x-z]'"),
        (r"é*", "no label has the pattern's 'é'"),
        (r"a  b", "never two in a row"),
        (r"(a|b)*a(a|b){30}", "past the size limit"),
        (r"(){4000000000}", "past the size limit"),
        ("(" * 5000 + ")" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_cause(pattern, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        ctc.Decoder(SIGNS, pattern=pattern)


def test_written_forms_never_break_the_match():
    decoder = ctc.Decoder(oracle.LETTERS, pattern="[a-z]+")
    best = decoder.decode(oracle.speak("york"), hotwords=[ctc.Hotword("York", 2)])
    assert (best.text, best.hotword_score) == ("york", 2)
    with pytest.raises(ValueError, match="never rewritten"):
        decoder.with_options(hotwords=[ctc.Hotword("NY", sounds_like=["york"])])


def test_other_mistakes():
    with pytest.raises(ValueError, match=re.escape("begin with (?i)")):
        ctc.Decoder(oracle.LETTERS, pattern="[A-Z]+")
    with pytest.raises(ValueError, match="pattern and vocabulary"):
        ctc.Decoder(SIGNS, pattern="a", vocabulary=["a"])
    with pytest.raises(TypeError, match="pattern must be a string"):
        ctc.Decoder(SIGNS, pattern=b"a")


def test_a_match_is_found_among_labels_masked_with_the_lowest_float():
    logits = np.full((4, 4), np.finfo(np.float32).min)
    logits[:, 0] = 0
    assert ctc.Decoder(["", *"abc"], pattern="abc").decode(logits).text == "abc"
