"""Wherever memory runs out, the call raises MemoryError and the process goes on."""

import pathlib
import pickle
import re
import resource

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.robustness.child import MIB, outcome

DIGITS = ["", " ", *"0123456789"]
NOISE = np.random.default_rng(0).normal(size=(12, len(DIGITS)))
# Too long to lie within a std::string, so that each takes a small block.
WORDS = [f"{i:020}" for i in range(20_000)]
NARROW = ctc.Decoder(DIGITS)
WIDE = ctc.Decoder(DIGITS, beam_width=10_000, beam_margin=-1)
STORED = pickle.dumps(ctc.Decoder(DIGITS, hotwords=WORDS))
MANY_ITEMS = [NOISE[:1]] * 20_000
CODES = [word[::-1] for word in WORDS[:2000]]
PATTERN = "|".join(code[:8] for code in CODES[:500])
LEXICON = {f"word-{code}": [list(code[:5])] for code in CODES}
FORMS = [ctc.Hotword(f"No. {code}", sounds_like=[code]) for code in CODES]
KENLM = pathlib.Path("tensorflow_addons_like/ctc/lm/testdata/kenlm")
MODEL = ctc.LanguageModel.build(WORDS)
MIXTURE = ctc.LanguageModel.mix([MODEL, ctc.LanguageModel.build(CODES)])
# Each digit is likely, and a second is possible.
DOUBTS = np.log(1e-6 + np.eye(len(DIGITS))[np.arange(1500) * 7 % 11 + 1])
DOUBTS[::3, 0] = -1
SAID = NARROW.decode(DOUBTS).text + " "
BOOK = list(map(str, np.random.default_rng(0).integers(10**6, size=3000)))
_PART_LABELS = [i for x in " ".join(BOOK[1000:1100]) for i in (DIGITS.index(x), 0)]
PART = np.log(1e-6 + np.eye(len(DIGITS))[_PART_LABELS])
LATTICE = pickle.dumps(NARROW.lattice(DOUBTS))


def decode_with(**options):
    return pickle.loads(pickle.dumps(ctc.Decoder(DIGITS, **options))).decode(NOISE).text


def load_kenlm():
    return ctc.LanguageModel.load(KENLM / "trie.bin").compile()


def flush_twice():
    stream = WIDE.stream(flush_after=1)
    return [(stream.feed(NOISE), stream.flush().text)[1] for _ in range(2)]


def decode_top_k():
    return WIDE.decode(WIDE.top_k(np.tile(NOISE, (2, 1)))).text


def stream_with(**options):
    stream = WIDE.with_options(**options).stream(flush_after=1)
    stream.feed(WIDE.top_k(NOISE))
    return stream.flush().text, stream.finish().text


def lattice_with(**options):
    return repr(NARROW.with_options(**options).lattice(DOUBTS))


def read_lattice():
    lattice = pickle.loads(LATTICE)
    rescored = lattice.rescore(lambda context, texts: [0] * len(texts))
    return len(lattice.alternatives()), lattice.nbest(3)[2].score, rescored.score


CALLS = {
    "labels": lambda: len(ctc.Decoder(WORDS, blank=0).labels),
    "vocabulary": lambda: ctc.Decoder(DIGITS, vocabulary=WORDS).decode(NOISE).text,
    "hotwords": lambda: len(ctc.Decoder(DIGITS, hotwords=WORDS).options["hotwords"]),
    "a call's hotwords": lambda: NARROW.decode(NOISE, hotwords=WORDS).text,
    "model": lambda: ctc.LanguageModel.build(WORDS).counts,
    "pickle": lambda: len(pickle.dumps(pickle.loads(STORED))),
    "n-best": lambda: len(WIDE.decode_nbest(NOISE, 10_000)),
    "stream": lambda: WIDE.stream().feed(NOISE).text,
    "flushes": flush_twice,
    "pattern": lambda: decode_with(pattern=PATTERN),
    "lexicon": lambda: decode_with(lexicon=LEXICON),
    "written forms": lambda: decode_with(hotwords=FORMS, hotword_weight="auto"),
    "mixture": lambda: decode_with(lm=ctc.LanguageModel.mix([MODEL, MODEL])),
    "top-k": decode_top_k,
    "a stream of top-k under a pattern": lambda: stream_with(pattern=r"\d+"),
    "making a lattice": lattice_with,
    "a lattice of written forms": lambda: lattice_with(hotwords=FORMS[:9], lm=MIXTURE),
    "aligning": lambda: len(NARROW.align(np.tile(DOUBTS, (9, 1)), SAID * 9).words),
    "reading a lattice": read_lattice,
    "find": lambda: len(NARROW.find(DOUBTS, ["7", *CODES], 0.1)),
    "finding a pattern": lambda: len(NARROW.find(DOUBTS, [re.compile(r"\d{3}.*")], 0)),
    "a pattern's look-ahead": lambda: (
        NARROW.with_options(pattern=r".*(?P<code>7.{8})").decode(DOUBTS).groups["code"]
    ),
    "a vocabulary's look-ahead": lambda: (
        NARROW.with_options(vocabulary=[x[:4] for x in CODES[:300]]).decode(DOUBTS).text
    ),
    "right to left": lambda: (
        ctc.Decoder([*DIGITS[:-3], *"אבג"], direction="rtl").decode(DOUBTS).text
    ),
    "aligning a part of a text": lambda: len(
        NARROW.align(PART, " ".join(BOOK)).times(50)
    ),
    "KenLM file": lambda: [load_kenlm() for _ in range(200)][-1].counts,
    "many items": lambda: len(
        NARROW.decode_batch(MANY_ITEMS, [1] * len(MANY_ITEMS), num_threads=1)
    ),
    "worker threads": lambda: WIDE.decode_batch([NOISE] * 4, num_threads=4)[3].text,
}


def outcomes_until_it_fits(call):
    """Tries `call` with ever more memory, each time in a new process."""
    spare = MIB // 4
    while (report := outcome(call, spare)) == "MemoryError":
        yield report
        spare += spare // 4
    yield report


@pytest.mark.parametrize("name", CALLS)
def test_running_out_of_memory_at_any_point(name):
    *failures, last = outcomes_until_it_fits(CALLS[name])
    assert last == outcome(CALLS[name])
    assert last.startswith("returned")
    assert failures


# Compiling needs 16 MiB for its table of values, whatever the model's size.
@pytest.mark.parametrize(
    ("save", "order", "spare"), [("save", 32, 24 * MIB), ("save_arpa", 16, 8 * MIB)]
)
def test_a_model_larger_than_memory_is_built_and_saved(save, order, spare, tmp_path):
    words = np.random.default_rng(0).integers(1000, size=(4000, order))
    text = words.astype(str).tolist()

    def build():
        getattr(ctc.LanguageModel.build(text, order), save)(tmp_path / "model")

    assert outcome(build, spare) == "returned None"
    assert (tmp_path / "model").stat().st_size > spare


def test_a_worker_thread_whose_stack_takes_the_last_memory():
    stack = max(resource.getrlimit(resource.RLIMIT_STACK)[0], 2 * MIB)
    call = CALLS["worker threads"]
    reports = {outcome(call, stack + more) for more in range(0, 300 << 10, 4 << 10)}
    assert reports <= {"MemoryError", outcome(call)}


def test_a_decoder_outlasts_a_failure_in_its_worker_threads():
    decoder = ctc.Decoder(DIGITS, beam_width=65_536)

    def fail_and_go_on():
        with pytest.raises(MemoryError):
            decoder.decode_batch_nbest([NOISE] * 4, 65_536, num_threads=4)
        return decoder.decode_batch([NOISE[:2]] * 4, num_threads=4)

    expected = [decoder.decode(NOISE[:2])] * 4
    assert outcome(fail_and_go_on, spare=50 * MIB) == f"returned {expected}"


def test_a_lattice_frees_what_it_drops_as_it_goes():
    # Each word has 64 spellings. To keep all that was tried takes twice the memory.
    word = np.full((30, len(DIGITS)), 1e-9)
    word[0, 1] = word[1::2, 0] = 1
    word[2:14:2, 2:4] = 0.6, 0.4
    word[range(14, 30, 2), range(4, 12)] = 1
    emissions = np.log(np.tile(word, (1000, 1)))
    assert outcome(lambda: bool(NARROW.lattice(emissions)), 64 * MIB) == "returned True"


LETTERS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]
PIECES = ["", *(a + b + c for a in ("▁", "") for b in LETTERS[2:] for c in "aeiou")]
SENTENCES = ctc.LanguageModel.build(["the cat sat on a mat", "a dog sat on the cat"])
# Labels, options, the logits' spread, and how far one label stands out in every frame.
NOISES = {
    "letters": (LETTERS, {}, 1, 0),
    "a wide spread": (LETTERS, {}, 3, 0),
    "no separator": (["", *LETTERS[2:]], {}, 3, 0),
    "pieces": (PIECES, {}, 3, 0),
    "a model": (LETTERS, {"lm": SENTENCES}, 3, 0),
    "a model without weight": (LETTERS, {"lm": SENTENCES, "lm_weight": 0}, 1, 0),
    "hotwords and near ties": (LETTERS, {"hotwords": ["a dog"]}, 0.1, 0),
    "a label that lasts": (PIECES, {}, 0.5, 5),
}


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize("name", NOISES)
def test_a_lattice_of_noise_takes_bounded_memory_a_frame(name):
    labels, options, spread, lead = NOISES[name]
    frames = 20_000 if name == "letters" else 5_000
    noise = spread * np.random.default_rng(0).normal(size=(frames, len(labels)))
    noise[:, 2] += lead
    decoder = ctc.Decoder(labels, **options)
    decoded = decoder.decode(noise)

    def keeps_the_best_and_a_rival():
        first, second = decoder.lattice(noise).nbest(2)
        return first.score >= decoded.score - 1e-3 and first.text != second.text

    spare = 32 * MIB + frames * (20 << 10)
    assert outcome(keeps_the_best_and_a_rival, spare) == "returned True"
    found = outcome(lambda: len(decoder.find(noise, ["cat"], 0.01)), spare)
    assert found.startswith("returned")
    patterns = [re.compile(x) for x in (".*", ".*qqq", r"\w+ \w+|.{40}")]
    found = outcome(lambda: len(decoder.find(noise, patterns, 0)), spare)
    assert found.startswith("returned")


def test_a_long_stream_frees_the_histories_of_a_mixture():
    rng = np.random.default_rng(0)
    model = ctc.LanguageModel.build(rng.choice(DIGITS[2:], (3000, 100)).tolist(), 7)
    mixture = ctc.LanguageModel.mix([model] * 4)
    decoder = ctc.Decoder(DIGITS, lm=mixture, lm_unit="label", lm_weight=0.1)
    chunks = 3 * rng.normal(size=(100, 150, len(DIGITS)))

    def listen():
        stream = decoder.stream()
        for chunk in chunks:
            stream.feed(chunk)
        return len(stream.finish().text) > 10_000

    assert outcome(listen, spare=4 * MIB) == "returned True"
