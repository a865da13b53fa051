"""Scoring and building. language_model_files_test.py covers files."""

import collections
import copy
import math
import pickle
import random
import signal

import pytest

from tensorflow_addons_like import ctc

build = ctc.LanguageModel.build


def backoff_score(table, words):
    """The definition, on a table of n-gram to (log probability, back-off)."""

    def log10(ngram):
        if ngram in table:
            return table[ngram][0]
        return table.get(ngram[:-1], (0, 0))[1] + log10(ngram[1:])

    known = ("<s>", *(w if (w,) in table else "<unk>" for w in words), "</s>")
    return sum(log10(known[: i + 1]) for i in range(1, len(known))) * math.log(10)


def table_of(model, folder):
    model.save_arpa(folder / "table.arpa")
    text = (folder / "table.arpa").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    return {
        tuple(words.split(" ")): (float(log10), float(backoff[0]) if backoff else 0)
        for log10, words, *backoff in rows
    }


def random_corpus(seed, sentences, words):
    rng = random.Random(seed)
    vocabulary = [f"w{i}" for i in range(words)]
    weights = [1 / (i + 1) for i in range(words)]
    return [
        rng.choices(vocabulary, weights, k=rng.randint(1, 8)) for _ in range(sentences)
    ]


@pytest.mark.parametrize("order", [1, 2, 3, 5, 32])
def test_scores_follow_the_definition_on_pruned_unsorted_models(order, tmp_path):
    rng = random.Random(order)
    words = ["<unk>", "<s>", "</s>", "a", "港", "7", "-0.5", "\\end\\"]
    table = {}
    lines = []
    counts = ""
    for n in range(1, order + 1):
        chosen = [tuple(rng.choices(words, k=n)) for _ in range(30)]
        ngrams = dict.fromkeys(chosen if n > 1 else [(word,) for word in words])
        counts += f"ngram {n}={len(ngrams)}\n"
        lines.append(f"\\{n}-grams:")
        for ngram in ngrams:
            backoff = rng.choice([0, rng.uniform(-1, 0.5)]) if n < order else 0
            table[ngram] = (rng.uniform(-4, 0), backoff)
            lines.append(f"{table[ngram][0]}\t{' '.join(ngram)}\t{backoff or ''}")
    path = tmp_path / "model"
    path.write_text("\n".join(["\\data\\", counts, *lines, "\\end\\"]), "utf-8")

    model = ctc.LanguageModel.load(path)

    assert model.order == order
    assert sum(model.counts) == len(table)
    for ngram in table:
        sentence = [*ngram, *rng.choices([*words, "new"], k=2)]
        expected = backoff_score(table, sentence)
        assert model.score(sentence) == pytest.approx(expected, rel=1e-5, abs=1e-5)


def kneser_ney(corpus, order):
    """Chen and Goodman's formulas, as a function of an n-gram."""
    seen = collections.Counter(
        padded[i : i + n]
        for padded in (("<s>", *words, "</s>") for words in corpus)
        for n in range(1, order + 1)
        for i in range(len(padded) - n + 1)
    )
    continued = collections.Counter(ngram[1:] for ngram in seen)
    counts = collections.defaultdict(dict)
    tallies = collections.defaultdict(collections.Counter)
    for ngram in seen.keys() - {("<s>",)}:
        is_raw = len(ngram) == order or ngram[0] == "<s>"
        count = (seen if is_raw else continued)[ngram]
        counts[ngram[:-1]][ngram[-1]] = count
        tallies[len(ngram)][count] += 1

    def probability(ngram):
        if not ngram:
            return 1 / (len(counts[()]) + 1)
        n = tallies[len(ngram)]
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        siblings = counts[ngram[:-1]]
        freed = sum(discounts[min(count, 3)] for count in siblings.values())
        count = siblings.get(ngram[-1], 0)
        kept = count - discounts[min(count, 3)]
        return (kept + freed * probability(ngram[1:])) / sum(siblings.values())

    return probability


@pytest.mark.parametrize("order", [1, 2, 3])
def test_build_is_interpolated_modified_kneser_ney(order, tmp_path):
    corpus = random_corpus(0, sentences=500, words=400)
    expected = kneser_ney(corpus, order)
    table = table_of(build(corpus, order), tmp_path)
    assert table.pop(("<s>",))[0] == -99
    for ngram, (log10, _) in table.items():
        assert 10**log10 == pytest.approx(expected(ngram), rel=1e-5), ngram


@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize(
    "corpus",
    [["a"], ["a a a a"], ["a b"] * 50, ["a <unk> b", "b"], random_corpus(1, 60, 12)],
)
def test_each_context_sums_to_one(corpus, order, tmp_path):
    table = table_of(build(corpus, order), tmp_path)

    def probability(ngram):
        if ngram in table:
            return 10 ** table[ngram][0]
        return 10 ** table.get(ngram[:-1], (0, 0))[1] * probability(ngram[1:])

    words = [ngram for ngram in table if len(ngram) == 1]
    for context in [(), *table]:
        total = sum(probability(context + word) for word in words)
        assert total == pytest.approx(1, abs=1e-5), context


def test_ways_of_writing_a_corpus_give_one_model(tmp_path):
    expected = pickle.dumps(build([["a", "b"], ["b"]]))
    (tmp_path / "text").write_bytes("\ufeffa\u00a0b \r\n\r\n\tb".encode())
    with open(tmp_path / "text", encoding="utf-8") as lines:
        for corpus in [lines, ["<s> a b </s>", "", "b"], iter([("a", "b"), "b"])]:
            assert pickle.dumps(build(corpus)) == expected


def test_a_label_model_spells_a_space():
    model = build(["to  be\n", ["TH", " ", "e"]], unit="label")
    assert model.counts[0] == 3 + len(["t", "o", "<space>", "b", "e", "TH"])
    expected = model.score("t o <space> b e")
    assert model.score("to be", unit="label") == expected
    assert model.score(["t", "o", " ", "b", "e"]) == expected
    assert " " in model
    assert "to" not in model
    assert "<unk>" not in model


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: build([]), ValueError, "no words"),
        (lambda: build(["", " "]), ValueError, "no words"),
        (lambda: build(["a"], 0), ValueError, "order"),
        (lambda: build(["a"], 33), ValueError, "limit of 32"),
        (lambda: build(["a"], 10**30), ValueError, "limit of 32"),
        (lambda: build(["a"], 2.5), TypeError, "integer"),
        (lambda: build(["a"], unit="char"), ValueError, "unit"),
        (lambda: build("a b"), TypeError, "list of sentences"),
        (lambda: build([b"a b"]), TypeError, "not bytes"),
        (lambda: build([[1]]), TypeError, "not int"),
        (lambda: build(["a", ["b c"]]), ValueError, "sentence 2.*'b c' holds a space"),
        (lambda: build([["a", ""]]), ValueError, "is empty"),
        (lambda: build(["a </s> b"]), ValueError, "split the sentence"),
        (lambda: build(["a" * 2**20]), ValueError, "1 MiB"),
        (lambda: build(["\ud800"]), ValueError, "surrogate"),
        (lambda: build(["a"]).score(None), TypeError, "not NoneType"),
        (lambda: ctc.LanguageModel("file"), TypeError, "LanguageModel.load"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_copies_score_alike():
    model = build(["a b", "b c"])
    assert b"_language_model" not in pickle.dumps(model)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        clone = pickle.loads(pickle.dumps(model, protocol))
        assert clone.score("a b c") == model.score("a b c")
    assert copy.deepcopy(model) is model


def test_ctrl_c_stops_the_estimation_itself():
    words = [str(i) for i in range(1000)]
    builder = ctc._native.KneserNeyBuilder(32)
    builder.add(random.Random(0).choices(words, k=400_000))
    finished = []
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        with pytest.raises(KeyboardInterrupt):
            # No bytecode, and so no signal handler, runs between these calls.
            finished.extend(map(type(builder).build, [builder]))
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert not finished
