"""Under a constraint, no result scores less than the best allowed path."""

import itertools
import math
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.allowed_paths import AllowedPaths, Expression, Words

pytestmark = pytest.mark.filterwarnings("ignore:no label has")

ALPHABETS = {
    "letters": ["", *" abcdefgh", "<s>"],
    "pieces": ["", *"abcdefgh▁", "▁a", "▁b", "▁ab", "▁cd", "ab", "ba", "cde", "gh"],
}
CLASSES = ["abcdefgh", "abcdefgh ", "abcdef", "gh", "a", " "]
SIGNS = ["", *" 0123456789abcdefghijklmnopqrstuvwxyz"]


def spellings_of(labels):
    return [label.replace("▁", " ").replace("<s>", "") for label in labels]


def random_words(rng, count, longest=6):
    words = set()
    while len(words) < count:
        words.add("".join(rng.choice(list("abcdefgh"), rng.integers(1, longest + 1))))
    return sorted(words)


def random_expression(rng):
    parts = []
    for _ in range(rng.integers(1, 5)):
        texts = list(rng.choice(CLASSES))
        if rng.random() < 0.3:
            texts = [x + rng.choice(["", " "]) for x in random_words(rng, 4, 3)]
        least = int(rng.integers(4))
        parts.append((texts, least, None if rng.random() < 0.5 else least + 1))
    return Expression(*parts)


def random_input(rng, classes, frames):
    """Noise, spikes that last, or spikes among pauses, with some classes masked."""
    logits = rng.normal(0, rng.choice([0.5, 2, 6]), (frames, classes))
    if rng.random() < 0.7:
        path = rng.integers(classes, size=frames)
        path[rng.random(frames) < rng.choice([0.3, 0.9])] = 0
        path = np.repeat(path, rng.integers(1, 4, frames))[:frames]
        logits[np.arange(frames), path] += rng.choice([5, 15, 40])
    if rng.random() < 0.2:
        masked = rng.random(logits.shape) < 0.1
        masked[np.arange(frames), logits.argmax(1)] = False
        logits[masked] = -np.inf
    return logits.astype(np.float32)


def check(decoder, paths, logits, rng):
    """Returns the text, or None if no path is allowed."""
    best, result = paths.best_score(logits), decoder.decode(logits)
    assert result.score >= best - 1e-5 * len(logits) + 1e-6 * best
    stream = decoder.stream()
    cuts = np.sort(rng.integers(len(logits), size=6))
    partials = [stream.feed(chunk) for chunk in np.split(logits, cuts)]
    assert stream.finish() == result
    if result.score == -math.inf:
        return None
    assert all(result.text.startswith(partial.stable) for partial in partials)
    return result.text


def test_the_oracle_agrees_with_enumeration():
    rng = np.random.default_rng(0)
    spellings = ["", " ", "a", " ab", "g"]
    for _ in range(40):
        language = random_expression(rng)
        logits = oracle.random_emissions(rng, 5, len(spellings))
        scores = [
            max(paths)[0]
            for text, paths in oracle.alignments(
                logits, 0, oracle.speller(spellings)
            ).items()
            if re.fullmatch(language.pattern, text)
        ]
        found = AllowedPaths(language, spellings).best_score(logits)
        assert found == pytest.approx(max(scores, default=-math.inf))


@pytest.mark.parametrize("options", [{}, {"beam_width": 1, "beam_margin": 0}])
@pytest.mark.parametrize("alphabet", ALPHABETS)
class TestThePromise:
    def test_under_a_pattern(self, alphabet, options):
        labels, rng = ALPHABETS[alphabet], np.random.default_rng(len(options))
        for frames in [3, 10, 40, 150, 300] * 8 + [2000] * 3:
            language = random_expression(rng)
            paths = AllowedPaths(language, spellings_of(labels))
            try:
                decoder = ctc.Decoder(labels, pattern=language.pattern, **options)
            except ValueError:
                assert not paths.ends.any()
                continue
            text = check(decoder, paths, random_input(rng, len(labels), frames), rng)
            assert text is None or re.fullmatch(language.pattern, text)

    @pytest.mark.parametrize(
        ("size", "lengths"),
        [(2, [5, 300, 2000] * 4), (30, [5, 300, 2000] * 2), (1000, [30, 1300])],
    )
    def test_under_a_vocabulary(self, alphabet, options, size, lengths):
        labels, rng = ALPHABETS[alphabet], np.random.default_rng(size + len(options))
        words = random_words(rng, size)
        paths = AllowedPaths(Words(words), spellings_of(labels))
        decoder = ctc.Decoder(labels, vocabulary=words, **options)
        for frames in lengths:
            text = check(decoder, paths, random_input(rng, len(labels), frames), rng)
            assert set(text.split()) <= set(words)


def test_a_label_that_is_never_near_the_best_may_be_so_over_its_frames():
    labels = ["", *map(chr, range(0x4E00, 0x4E00 + 200))]
    logits = np.full((4, len(labels)), -60, np.float32)
    for frame in range(4):
        logits[frame, 1 + 40 * frame : 41 + 40 * frame] = 0
    logits[:, -1] = -10
    assert ctc.Decoder(labels, pattern=".").decode(logits).text == labels[-1]


@pytest.mark.parametrize("thanks", [1, 30, 300])
def test_a_pattern_mends_the_real_number_however_much_follows(thanks):
    steps = [*"order 48", {"z": 0.9, "2": 0.1}, "9", *" thanks" * thanks]
    result = ctc.Decoder(SIGNS, pattern=r".*\d{4}.*").decode(oracle.speak(steps, SIGNS))
    assert result.text == "order 4829" + " thanks" * thanks
    assert result.score == pytest.approx(math.log(0.1), abs=0.05)


@pytest.mark.parametrize("others", [0, 5000])
@pytest.mark.parametrize("pause", [0, 100])
def test_a_words_end_can_call_for_an_unlikely_letter(others, pause):
    more = map("".join, itertools.islice(itertools.product("vxyz", repeat=7), others))
    decoder = ctc.Decoder(SIGNS, vocabulary=["cat", "cow", *more])
    steps = ["c", {"o": 1, "a": 0.0005}, *[""] * pause, "t"]
    result = decoder.decode(oracle.speak(steps, SIGNS))
    assert (result.text, result.score) == ("cat", pytest.approx(-7.6, abs=0.05))


def test_a_short_word_does_not_win_by_leaving_the_rest_unread():
    decoder = ctc.Decoder(SIGNS, vocabulary=["jjau6448885", "jah"])
    steps = ["j", {"": 1, "j": 5e-5}, "a", {"u": 0.9, "h": 0.1}, *"6448885"]
    assert decoder.decode(oracle.speak(steps, SIGNS)).text == "jjau6448885"


def test_unclear_speech_finds_its_sentence_in_a_list():
    rng = np.random.default_rng(0)
    texts = [" ".join(x) for x in itertools.permutations(oracle.SENTENCES, 3)]
    decoder = ctc.Decoder(oracle.LETTERS, pattern="|".join(texts))
    language = Expression((texts, 1, 1))
    paths = AllowedPaths(language, oracle.LETTERS)
    for _ in range(5):
        assert check(decoder, paths, oracle.mumble(rng, 3, noise=5), rng) in texts


@pytest.mark.parametrize(
    "options",
    [
        {"pattern": ".*"},
        {"pattern": r"\w+( \w+)*"},
        {"pattern": r".*\d{4}.*"},
        {"vocabulary": ["order", "4829", "thanks"]},
        {"lexicon": {x: [list(x)] for x in ["order", "4829", "thanks"]}},
    ],
    ids=str,
)
def test_a_stream_shows_all_it_heard_and_makes_it_final_once_paths_agree(options):
    text = "order 4829" + " thanks" * 40
    emissions = oracle.speak(text, SIGNS)
    stream = ctc.Decoder(SIGNS, **options).stream()
    for end in range(10, len(text) + 1, 7):
        partial = stream.feed(emissions[2 * end - 14 if end > 10 else 0 : 2 * end])
        assert partial.text == text[:end]
    assert len(partial.stable) > 0.7 * len(text)
    for end in range(10, 150, 7):
        stream = ctc.Decoder(SIGNS, **options).stream()
        assert stream.feed(emissions[: 2 * end]).text == text[:end]


def test_a_stream_holds_its_text_while_the_pattern_is_still_owed_something():
    steps = [*"order 48", {"z": 0.9, "2": 0.1}, "9", *" thanks" * 60]
    stream = ctc.Decoder(SIGNS, pattern=r".*\d{4}.*").stream()
    assert "4829" not in stream.feed(oracle.speak(steps, SIGNS)).stable
    stream.feed(oracle.speak(" 1234", SIGNS))
    assert stream.finish().text == "order 48z9" + " thanks" * 60 + " 1234"


@pytest.mark.parametrize("others", [0, 5000])
def test_a_vocabulary_goes_on_after_any_pause_or_impossible_word(others):
    more = map("".join, itertools.islice(itertools.product("vxyz", repeat=7), others))
    decoder = ctc.Decoder(SIGNS, vocabulary=["cat", "cow", *more])
    paused = oracle.speak([*"cat ", *[""] * 5000, *"cow"], SIGNS)
    assert decoder.decode(paused).text == "cat cow"
    certain = np.eye(len(SIGNS))[[SIGNS.index(x) for x in "cat 7 cow"]]
    assert decoder.decode(certain).text == "cat cow"


@pytest.mark.parametrize("options", [{"pattern": r"\d"}, {"vocabulary": ["1", "2"]}])
def test_whole_numbers_put_paths_on_the_very_edge_of_a_margin(options):
    decoder = ctc.Decoder(["", "a", "1", "2"], **options)
    assert decoder.decode(np.float32([[9, -30, 5, 7]])).score > -2.2
    rng = np.random.default_rng(0)
    language = Expression((["1", "2"], 1, 1)) if "pattern" in options else Words("12")
    paths = AllowedPaths(language, ["", "a", "1", "2"])
    for _ in range(300):
        check(decoder, paths, rng.integers(13, size=(2, 4)).astype(np.float32), rng)


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize(
    "options",
    [
        {"pattern": "abcd|wxyz"},
        {"vocabulary": ["abcd", "wxyz"]},
        {"lexicon": {x: [list(x)] for x in ["abcd", "wxyz"]}},
    ],
    ids=lambda options: "".join(options),
)
def test_a_model_or_a_hotword_may_make_up_for_several_labels(options):
    def spoken(gap):
        pairs = zip("abcd", "wxyz", strict=True)
        return oracle.speak([{a: 1, b: math.exp(-gap)} for a, b in pairs], SIGNS)

    model = ctc.LanguageModel.build(["wxyz"] * 2000 + ["q r s"])
    decoder = ctc.Decoder(SIGNS, **options)
    assert decoder.decode(spoken(5), hotwords={"wxyz": 25}).text == "wxyz"
    if "lexicon" not in options:
        fused = decoder.with_options(lm=model, lm_weight=1)
        assert fused.decode(spoken(3)).text == "wxyz"


@pytest.mark.parametrize("pause", [300, 3000])
def test_a_pruned_search_waits_out_a_pause_within_a_word(pause):
    words = ["abcd", "ab", "e"]
    emissions = oracle.speak([*"ab", *[""] * (pause // 2), *"cd e"], SIGNS)
    for decoder in (
        ctc.Decoder(SIGNS, lexicon={x: [list(x)] for x in words}),
        ctc.Decoder(SIGNS, vocabulary=words, lm=ctc.LanguageModel.build(words)),
    ):
        assert decoder.decode(emissions).text == "abcd e"


def test_a_trellis_too_large_to_hold_is_searched_in_segments():
    rng = np.random.default_rng(0)
    texts = ["".join(x) for x in rng.choice(list("abcdefgh"), (20, 200))]
    labels = ["", *"abcdefgh"]
    decoder = ctc.Decoder(labels, pattern="|".join(texts))
    logits = rng.normal(0, 6, (1100, len(labels))).astype(np.float32)
    paths = AllowedPaths(Expression((texts, 1, 1)), labels)
    assert check(decoder, paths, logits, rng) in texts
