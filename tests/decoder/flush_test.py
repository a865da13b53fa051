"""Flushing a stream."""

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, speak

PIECES = ["", "▁", *(f"▁{c}" if c in "tcm" else c for c in LETTERS[2:])]
WORDS = ["the", "cat", "on", "a", "is"]
DECODERS = {
    "plain": lambda: ctc.Decoder(LETTERS),
    "model": lambda: ctc.Decoder(LETTERS, lm=oracle.word_model(), hotwords=["a dog"]),
    "forms": lambda: ctc.Decoder(
        LETTERS, hotwords=[ctc.Hotword("Tom", sounds_like=["the cat"])]
    ),
    "label model": lambda: ctc.Decoder(
        LETTERS, lm=ctc.LanguageModel.build(WORDS, unit="label"), lm_unit="label"
    ),
    "closed": lambda: ctc.Decoder(LETTERS, vocabulary=WORDS),
    "lexicon": lambda: ctc.Decoder(LETTERS, lexicon={w: [list(w)] for w in WORDS}),
    "pattern": lambda: ctc.Decoder(LETTERS, pattern="[a-z ]*"),
    "pieces": lambda: ctc.Decoder(PIECES, lm=oracle.word_model()),
    "no boundary": lambda: ctc.Decoder(LETTERS, word_boundary=None),
}


def pause(frames, labels=LETTERS):
    return np.tile(speak([""], labels)[:1], (frames, 1))


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize("flush_after", [1, 8])
def test_any_chunking_gives_one_result_and_a_pause_makes_it_final(kind, flush_after):
    rng = np.random.default_rng(flush_after)
    decoder = DECODERS[kind]()
    phrases = [
        np.concatenate([oracle.mumble(rng, sentences=2, noise=2), pause(16)])
        for _ in range(5)
    ]
    emissions = np.concatenate(phrases)
    stream = decoder.stream(flush_after=flush_after)
    partials = [stream.feed(phrase) for phrase in phrases]
    result = stream.finish()

    assert [partial.stable for partial in partials] == [p.text for p in partials]
    assert result.text == partials[-1].text != ""
    assert [word for partial in partials for word in partial.new_words] == result.words
    for chunks in (1, 40, 1000):
        stream = decoder.stream(flush_after=flush_after)
        cuts = np.sort(rng.integers(0, len(emissions), chunks - 1))
        for chunk in np.split(emissions, cuts):
            partial = stream.feed(chunk)
            assert partial.text.startswith(partial.stable)
            assert result.text.startswith(partial.stable)
        assert stream.finish() == result


@pytest.mark.parametrize("unit", ["word", "label"])
@pytest.mark.parametrize("space", ["", " "])
def test_a_flush_ends_the_word_and_keeps_the_context(unit, space):
    model = ctc.LanguageModel.build(["a x", "b y", "x", "y"] * 3, 3, unit=unit)
    decoder = ctc.Decoder(LETTERS, lm=model, lm_unit=unit, hotwords=["b y"])
    doubt = {"x": 0.55, "y": 0.45}
    stream = decoder.stream()
    stream.feed(speak("b"))
    flushed = stream.flush()
    stream.feed(speak([space, doubt]))
    result, spaced = stream.finish(), decoder.decode(speak(["b", " ", doubt]))

    assert (flushed.text, flushed.stable) == ("b", "b")
    assert [word.text for word in flushed.new_words] == ["b"]
    assert result.text == spaced.text == "b y"
    assert result.lm_score == pytest.approx(spaced.lm_score)
    assert result.hotword_score == spaced.hotword_score > 0
    assert result.score == pytest.approx(spaced.score, abs=1e-3)


def test_a_flush_sums_the_spellings_of_a_text():
    stream = ctc.Decoder(["", "a", "a", "b", " "]).stream()
    stream.feed(np.array([[0, 0.3, 0.3, 0.4, 0]]))
    assert stream.flush().text == "a"
    assert stream.finish().score == pytest.approx(np.log(0.6))


@pytest.mark.parametrize(
    "labels, options, text",
    [
        (["", "▁walk", "ing"], {}, "walk ing"),
        (["", "北", "京", "|"], {}, "北京"),
        (["", "1", "2", " "], {"pattern": r"\d+"}, "12"),
    ],
)
def test_a_flush_writes_a_space_where_the_text_has_them(labels, options, text):
    stream = ctc.Decoder(labels, **options).stream()
    frames = np.eye(len(labels))
    stream.feed(frames[[1, 0]])
    first = stream.flush().stable
    assert stream.feed(frames[[2, 0]]).text == text
    result = stream.finish()
    assert first == labels[1].strip("▁")
    assert result.text == text
    assert [(word.start, word.end) for word in result.words] == [(0, 1), (2, 3)]


def test_a_label_that_sounds_through_a_flush_is_written_once():
    stream = ctc.Decoder(["", "a", " "]).stream()
    stream.feed(np.eye(3)[[1]])
    flushed = stream.flush()
    assert flushed.stable == stream.flush().stable == "a"
    assert stream.feed(np.array([[0.4, 0.6, 0]])).text == "a"
    assert stream.finish().words == flushed.new_words


def test_a_flush_leaves_half_a_pattern_open():
    stream = ctc.Decoder(LETTERS, pattern="cat|cow").stream(flush_after=2)
    stream.feed(speak(["c", {"a": 0.6, "o": 0.4}, "", ""]))
    assert stream.flush().stable == ""
    assert stream.feed(speak(["w", ""])).stable == "cow"


def test_silence_is_counted_across_chunks():
    stream = ctc.Decoder(["", "a", "|"]).stream(flush_after=4)
    partials = [stream.feed(np.eye(3)[x]) for x in ([0, 0], [1], [0, 2], [0], [0], [1])]
    assert [partial.silent_frames for partial in partials] == [2, 0, 2, 3, 4, 0]
    assert partials[4].stable == "a"


def test_bad_calls():
    decoder = ctc.Decoder(LETTERS)
    with pytest.raises(ValueError, match="flush_after is 0"):
        decoder.stream(flush_after=0)
    with pytest.raises(TypeError, match="flush_after"):
        decoder.stream(flush_after=0.5)
    stream = decoder.stream()
    assert stream.flush().text == stream.finish().text == ""
    with pytest.raises(ValueError, match="finished"):
        stream.flush()
