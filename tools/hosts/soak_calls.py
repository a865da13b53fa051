"""The calls of a soak. Each source yields a few for every turn, without end."""

import functools
import itertools
import pickle
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tests.support import c_library, hosts, toy
from tools.hosts.decoders import of_every_kind

# At most, in a host that keeps something of each failure.
BAD_SHARE = 2 / 11
# A decoder remembers so many lists of hotwords. Filling that up is no leak.
_CACHED_LISTS = 512

_Call = Callable[[], object]
_Turns = Iterator[list[_Call]]


def _refuse(error: type[Exception], call: hosts.Module, *inputs: object) -> None:
    try:
        call(*inputs)
    except error:
        return
    raise AssertionError("a bad input was accepted")


def _expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise AssertionError(f"decoded {got!r}, not {wanted!r}")


def _new_word(turn: int) -> str:
    """Never the same twice, so that a cache without bounds would show."""
    return "z" + "".join("abcdefghij"[int(digit)] for digit in str(turn))


def _batches(host: hosts.Host, with_bad: bool) -> _Turns:
    decoder = toy.decoder()
    best, nbest = host.module(decoder), host.module(decoder, 3)
    logits, frames = toy.batch(["the ?oat sails", "a café", ""])
    emissions, lengths = host.tensor(logits), host.tensor(frames)
    damaged = logits.copy()
    damaged[1, 5, 2] = np.nan
    bad_inputs = [
        (host.tensor(damaged), lengths),
        (host.tensor(logits[:, :, 1:]), lengths),
        (host.tensor(logits[0]), lengths),
        (emissions, host.tensor(frames + 1)),
        (emissions, host.tensor(frames[1:])),
    ]
    if isinstance(host, hosts.C):  # The others are about batches.
        del bad_inputs[2:]
    kinds = []
    for other, said in of_every_kind().values():
        # One item, or each decoder would add a thread's search at no fixed time.
        batch, counts = toy.batch([said])
        inputs = host.tensor(batch), host.tensor(counts)
        kinds.append((host.module(other), other.decode(batch[0]).text, *inputs))

    # A prime, so that every call has its turn.
    is_checked = itertools.cycle([True] + [False] * 16)

    def expect(module: hosts.Module, text: str, *inputs: object, **named: Any) -> None:
        output = module(*inputs, **named)
        # Reading TensorFlow's ragged fields takes far longer than the call.
        if next(is_checked):
            _expect(host.plain(output)["text"][0], text)

    refuse = functools.partial(_refuse, host.bad_value)
    coat = functools.partial(expect, best, "the coat sails", emissions, None)
    for turn in range(_CACHED_LISTS):
        coat(["coat", _new_word(turn)])
    for turn in itertools.count(_CACHED_LISTS):
        hotwords = ["coat", _new_word(turn)]
        bad = (best, nbest)[turn % 2], *bad_inputs[turn % len(bad_inputs)]
        yield [
            functools.partial(expect, best, "the boat sails", emissions, lengths),
            functools.partial(coat, hotwords),
            functools.partial(coat, item_hotwords=[hotwords, None, hotwords[1:]]),
            functools.partial(nbest, emissions, lengths),
            functools.partial(expect, *kinds[turn % len(kinds)]),
            *([functools.partial(refuse, *bad)] if with_bad else []),
        ]


def _streams_and_top_k(host: hosts.Host, with_bad: bool) -> _Turns:
    """For NumPy and PyTorch, whose streams are objects."""
    decoder, logits = toy.decoder(), toy.speak("the ?oat")
    module: Any = host.module(decoder)
    source = decoder if isinstance(host, hosts.NumPy) else module
    first, second, damaged = map(host.tensor, (logits[:8], logits[8:], logits * np.nan))
    top_k = decoder.top_k(host.tensor(logits[None]))

    def listen(turn: int) -> None:
        stream = source.stream(hotwords=[_new_word(turn)], flush_after=2)
        stream.feed(first)
        _expect(stream.flush().stable, "the")
        if with_bad:
            _refuse(host.bad_value, stream.feed, damaged)
        stream.feed(second)
        if turn % 2:  # The others are abandoned.
            _expect(stream.finish().text, "the boat")

    for turn in range(_CACHED_LISTS):
        listen(turn)
    for turn in itertools.count(_CACHED_LISTS):
        yield [
            functools.partial(listen, turn),
            lambda: _expect(host.plain(module(top_k))["text"], ["the boat"]),
        ]


def _numpy_only(with_bad: bool) -> _Turns:
    """Lattices, finding, aligning, and making decoders."""
    kinds = [(x, toy.speak(said)) for x, said in of_every_kind().values()]
    plain, logits = toy.decoder(), toy.speak("the ?oat")
    english = toy.decoder(language="en")

    def read_lattice(decoder: ctc.Decoder, emissions: Any) -> None:
        lattice = decoder.lattice(emissions)
        lattice.alternatives()
        lattice.rescore(lambda _, texts: [0] * len(texts), progress=False)
        _expect(lattice.nbest(2)[0].text, lattice.best.text)

    def find(word: str) -> None:
        _expect([hit.text for hit in plain.find(logits, ["the", word])], ["the"])

    def read_aloud(turn: int) -> None:
        text = f"the boat [{_new_word(turn)}]"
        _expect(len(english.align(logits, text).times(50)), 3)
        english.find(logits, [f"X{turn}", re.compile(f"{_new_word(turn)}|.oat")])

    def constrain(word: str) -> None:
        plain.with_options(pattern=f"the (boat|{word})")
        plain.with_options(lexicon={"the": [list("the")], word: [list(word)]})

    def copy(decoder: ctc.Decoder, emissions: Any) -> None:
        pickle.loads(pickle.dumps(decoder)).decode(emissions)

    bad_calls = (
        lambda: plain.lattice(logits * np.nan),
        lambda: plain.find(logits, ["the"], threshold=2),
        lambda: plain.with_options(pattern="THE"),
    )
    for turn in itertools.count():
        kind, bad = kinds[turn % len(kinds)], bad_calls[turn % len(bad_calls)]
        yield [
            functools.partial(read_lattice, *kind),
            functools.partial(copy, *kind),
            functools.partial(find, _new_word(turn)),
            functools.partial(constrain, _new_word(turn)),
            functools.partial(read_aloud, turn),
            functools.partial(plain.align, logits, "the coat"),
            *([functools.partial(_refuse, ValueError, bad)] if with_bad else []),
        ]


def _c_only(host: hosts.Host, with_bad: bool) -> _Turns:
    """Decoders that are opened for one stream, and dropped before it."""
    contents, logits = _hosts.file_contents(toy.decoder()), toy.speak("the ?oat")

    def listen(turn: int) -> None:
        stream = c_library.Decoder(contents).stream([_new_word(turn)], flush_after=2)
        stream.feed(logits[:8])
        _expect(stream.flush().stable, "the")
        if with_bad:
            _refuse(host.bad_value, stream.feed, logits * np.nan)
            _refuse(ctc.FormatError, c_library.Decoder, contents[:-1])
        stream.feed(logits[8:])
        if turn % 2:  # The others are abandoned.
            _expect(stream.finish().text, "the boat")

    for turn in itertools.count():
        yield [functools.partial(listen, turn)]


def _torch_only(host: hosts.PyTorch) -> _Turns:
    """Decoders that are made and dropped, and never the same twice."""
    plain, emissions = toy.decoder(), host.tensor(toy.speak("the ?oat")[None])

    def use(word: str) -> None:
        module = host.module(plain.with_options(hotwords=["coat", word]))
        _expect(host.plain(module(emissions))["text"], ["the coat"])

    for turn in itertools.count():
        yield [functools.partial(use, _new_word(turn))]


def _tensorflow_only(host: hosts.TensorFlow, with_bad: bool) -> _Turns:
    import tensorflow as tf

    import tensorflow_addons_like.tensorflow as tfal_tf

    def compiled(function: Callable[..., Any]) -> Any:
        is_graph = isinstance(host, hosts.TfFunction)
        return tf.function(function, autograph=False) if is_graph else function

    decoder, logits = toy.decoder(), toy.speak("the ?oat")
    decode = compiled(tfal_tf.CTCDecoder(decoder, 2, padded=True, top_k=True))
    feed = compiled(tfal_tf.CTCDecoder(decoder, flush_after=2).feed)
    abandon = compiled(tfal_tf.CTCDecoder(decoder, stream_timeout=1e-9).feed)
    paused = np.concatenate([logits[:8], logits[7:8]])
    batch, first, second, damaged = map(
        host.tensor, (logits[None], paused, logits[8:], logits[8:] * np.nan)
    )
    batches, seconds = ((x, decoder.top_k(x)) for x in (batch, second))

    def begin(stream_id: Any) -> None:
        _expect(feed(stream_id, first).stable.numpy(), b"the")

    def end(stream_id: Any, chunk: Any) -> None:
        _expect(feed(stream_id, chunk, True).text.numpy(), b"the boat")

    # No module that lives has this decoder, so each one is loaded and freed.
    other = toy.decoder(beam_width=3)

    def make_and_drop() -> None:
        _expect(tfal_tf.CTCDecoder(other).feed(0, first).text.numpy(), b"the")

    for turn in itertools.count():
        # Never the same id twice, so that a record without bounds would show.
        name = tf.constant(f"caller {turn}")
        bad = (
            (tf.errors.FailedPreconditionError, abandon, name, second),
            (host.bad_value, feed, name, damaged),
        )[turn % 2]
        yield [
            functools.partial(decode, batches[turn % 2]),
            functools.partial(abandon, name, first),
            functools.partial(begin, name),
            *([functools.partial(_refuse, *bad)] if with_bad else []),
            functools.partial(end, name, seconds[turn % 2]),
            make_and_drop,
        ]


def endless(host: hosts.Host, with_bad: bool) -> Iterator[_Call]:
    """Yields all the calls that the host has, in turn."""
    sources = [_batches(host, with_bad)]
    if (
        isinstance(host, hosts.NumPy | hosts.PyTorch)
        and type(host) is not hosts.TorchOp
    ):
        sources.append(_streams_and_top_k(host, with_bad))
    if isinstance(host, hosts.NumPy):
        sources.append(_numpy_only(with_bad))
    if isinstance(host, hosts.C):
        sources.append(_c_only(host, with_bad))
    # TorchScript keeps the code of each module.
    if isinstance(host, hosts.PyTorch) and type(host) is not hosts.TorchScript:
        sources.append(_torch_only(host))
    if isinstance(host, hosts.TensorFlow):
        sources.append(_tensorflow_only(host, with_bad))
    for turn in zip(*sources, strict=True):
        yield from itertools.chain(*turn)
