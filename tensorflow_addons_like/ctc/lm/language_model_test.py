"""Scoring and building. building_test.py covers a build's memory and threads."""

import collections
import copy
import functools
import math
import pickle
import random
import sys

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


def kneser_ney(corpus, order, prune, max_words):
    """Chen and Goodman's formulas and lmplz's pruning: each n-gram's probability."""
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
        counts[ngram[:-1]][ngram] = count
        tallies[len(ngram)][count] += 1
    commonest = collections.Counter(word for words in corpus for word in words)
    known = {"<s>", "</s>", *dict(commonest.most_common(max_words))}
    kept = {("<unk>",), ("</s>",)} | {
        ngram
        for ngram in seen.keys() - {("<s>",)}
        if known.issuperset(ngram) and seen[ngram] > prune[: len(ngram)][-1]
    }

    @functools.cache
    def probability(ngram):
        if not ngram:
            return 1 / sum(len(x) == 1 for x in kept)
        n = tallies[len(ngram)]
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        siblings = counts[ngram[:-1]]
        own = {x: y - discounts[min(y, 3)] for x, y in siblings.items() if x in kept}
        total = sum(siblings.values())
        freed = total - sum(own.values())
        return (own.get(ngram, 0) + freed * probability(ngram[1:])) / total

    return {ngram: probability(ngram) for ngram in kept}


@pytest.mark.parametrize(
    ("order", "prune", "max_words"),
    [
        (1, [0], None),
        (2, [0], None),
        (3, [0], None),
        (3, [0, 0, 1], None),
        (3, [0, 1], None),
        (3, [1, 2, 3], None),
        (1, [2], None),
        (3, [0], 100),
        (3, [1, 1, 2], 50),
        (2, [10**30], None),
    ],
)
def test_build_is_interpolated_modified_kneser_ney(order, prune, max_words, tmp_path):
    corpus = random_corpus(0, sentences=500, words=400)
    expected = kneser_ney(corpus, order, prune, max_words)
    model = build(corpus, order, prune=prune, max_words=max_words)
    table = table_of(model, tmp_path)
    for words in corpus[:50]:
        assert model.score(words) == pytest.approx(backoff_score(table, words), 1e-5)
    assert table.pop(("<s>",))[0] == -99
    assert {x: 10 ** y[0] for x, y in table.items()} == pytest.approx(expected, 1e-5)


def test_discounts_are_estimated_though_no_count_is_four(tmp_path):
    corpus = [list("abcddeefff")]
    table = table_of(build(corpus, 1), tmp_path)
    del table["<s>",]
    expected = kneser_ney(corpus, 1, [0], None)
    assert {x: 10 ** y[0] for x, y in table.items()} == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("options", [{}, {"prune": [1]}, {"max_words": 1}])
@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize(
    "corpus",
    [["a"], ["a a a a"], ["a b"] * 50, ["a <unk> b", "b"], random_corpus(1, 60, 12)],
)
def test_each_context_sums_to_one(corpus, order, options, tmp_path):
    table = table_of(build(corpus, order, **options), tmp_path)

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


def test_a_string_is_split_as_python_splits_it():
    text = [f"{chr(x)}a{chr(x)}{chr(x)}b" for x in range(0x3100)]
    assert not any(chr(x).isspace() for x in range(0x3100, sys.maxunicode + 1))
    expected = build([line.split() for line in text], 1)
    assert pickle.dumps(build(text, 1)) == pickle.dumps(expected)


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
        (lambda: build(["a"], prune=[1, 0]), ValueError, "must not fall"),
        (lambda: build(["a"], prune=[-1]), ValueError, "at least 0"),
        (lambda: build(["a"], prune=[0] * 4), ValueError, "order is only 3"),
        (lambda: build(["a"], prune="0 1"), TypeError, "list of counts"),
        (lambda: build(["a"], prune=[0.5]), TypeError, "prune must be an integer"),
        (lambda: build(["a"], max_words=0), ValueError, "at least 1"),
        (lambda: build(["a"], memory=4), ValueError, "give it a unit"),
        (lambda: build(["a"], memory="lots"), ValueError, "such as 500M"),
        (lambda: build(["a"], memory=[]), TypeError, "memory must be"),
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
