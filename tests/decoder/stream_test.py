"""Streams."""

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, speak

PIECES = ["", "▁", *(f"▁{c}" if c in "tcm" else c for c in LETTERS[2:])]
DECODERS = {
    "plain": lambda: ctc.Decoder(LETTERS),
    "model": lambda: ctc.Decoder(LETTERS, lm=oracle.word_model(), hotwords=["a dog"]),
    "closed": lambda: ctc.Decoder(LETTERS, vocabulary=["the", "cat", "on", "a", "is"]),
    "no margin": lambda: ctc.Decoder(LETTERS, beam_margin=-1, beam_width=8),
    "pieces": lambda: ctc.Decoder(PIECES),
    "no boundary": lambda: ctc.Decoder(LETTERS, word_boundary=None),
}


@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize("chunks", [1, 7, 150, 2000])
def test_any_chunking_gives_the_whole_result_and_stable_is_final(kind, chunks):
    rng = np.random.default_rng(chunks)
    decoder = DECODERS[kind]()
    emissions = oracle.mumble(rng, sentences=20, noise=3)
    whole = decoder.decode(emissions, hotwords=["cat"])
    cuts = np.sort(rng.integers(0, len(emissions), chunks - 1))

    stream = decoder.stream(hotwords=["cat"])
    partials = [stream.feed(chunk) for chunk in np.split(emissions, cuts)]

    assert stream.finish() == whole
    final_words = []
    glue = "" if kind == "no boundary" else " "
    for partial in partials:  # Read late, as their strings are built on demand.
        final_words += partial.new_words
        assert partial.stable == glue.join(word.text for word in final_words)
        assert partial.text.startswith(partial.stable)
    assert final_words == whole.words[: len(final_words)]
    assert len(final_words) > len(whole.words) / 2


def test_text_follows_the_input():
    stream = ctc.Decoder(LETTERS).stream()
    partials = [stream.feed(speak(part)) for part in ("he", "llo w", "orld")]
    assert [(p.text, p.stable) for p in partials] == [
        ("he", ""),
        ("hello w", "hello"),
        ("hello world", "hello"),
    ]


@pytest.mark.parametrize("beam_margin", [10, -1])
def test_an_old_tie_does_not_stall_stable(beam_margin):
    # The model keeps the two apart, however long the silence lasts.
    model = ctc.LanguageModel.build(["a x", "b y"])
    stream = ctc.Decoder(LETTERS, lm=model, beam_margin=beam_margin).stream()
    assert stream.feed(speak([{"a": 0.51, "b": 0.49}, " "])).stable == ""
    assert stream.feed(speak([""] * 200)).stable == "a"


def test_a_refused_chunk_leaves_the_stream_as_it_was():
    decoder = ctc.Decoder(LETTERS)
    emissions = oracle.mumble(np.random.default_rng(0), sentences=6)
    spoiled = emissions[50:].copy()
    spoiled[100] = np.nan
    stream = decoder.stream()
    with pytest.raises(ValueError, match="frame 100"):
        stream.feed(np.exp(spoiled))  # Must not fix the input type either.
    stream.feed(emissions[:50])
    with pytest.raises(ValueError, match="frame 150: class 0 is NaN"):
        stream.feed(spoiled)
    with pytest.raises(ValueError, match="27 classes"):
        stream.feed(emissions[50:, 1:])
    stream.feed(emissions[50:])
    assert stream.finish() == decoder.decode(emissions)


def test_a_finished_stream_is_closed():
    stream = ctc.Decoder(LETTERS).stream()
    assert stream.finish().text == ""
    with pytest.raises(ValueError, match="finished"):
        stream.feed(speak("a"))


def test_a_stream_leaves_nothing_in_the_memory_that_the_next_call_reuses():
    used, fresh = ctc.Decoder(LETTERS), ctc.Decoder(LETTERS)
    emissions = speak(["a", "", "", "", "b", ""])
    used.lattice(emissions)
    assert used.stream(flush_after=2).feed(emissions).text == "a b"
    assert used.decode(emissions) == fresh.decode(emissions)
    stream = used.stream()
    assert stream.feed(emissions[1:3]).silent_frames == 2
    stream.feed(emissions)
    assert stream.finish().text == "ab"


@pytest.mark.parametrize("margin", [7, -1])
def test_a_chunk_may_be_longer_than_what_is_kept_of_its_check(margin):
    # The vocabulary forbids most frames' best labels, so they are selected again.
    decoder = ctc.Decoder(
        LETTERS, vocabulary=["zoo", "tax"], label_selection_margin=margin
    )
    emissions = np.random.default_rng(0).normal(0, 6, (1500, len(LETTERS)))
    stream = decoder.stream()
    stream.feed(emissions[:1300])
    stream.feed(emissions[1300:])
    assert stream.finish() == decoder.decode(emissions)
