"""Mixtures, against the definition of linear interpolation."""

import gc
import itertools
import math
import pathlib
import pickle
import random
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc

mix = ctc.LanguageModel.mix

TESTDATA = pathlib.Path(__file__).parent / "testdata"
TRIE = ctc.LanguageModel.load(TESTDATA / "kenlm/quantised.bin")
PROBING = ctc.LanguageModel.load(TESTDATA / "kenlm/probing.bin")
WORDS = ["one", "two", "three", "thé", "a", "b", "ab", "ba", "ten"]
LABELS = ["", " ", *sorted(set("".join(WORDS)))]


def random_model(rng, order=None):
    words = [*rng.sample(WORDS, rng.randint(1, 7)), "<unk>"]
    text = [rng.choices(words, k=rng.randint(1, 6)) for _ in range(30)]
    return ctc.LanguageModel.build([words, *text], order or rng.randint(1, 6))


class Definition:
    """Interpolates the models' ARPA files, word by word."""

    def __init__(self, models, shares, folder):
        self.parts = []
        for model, share in zip(models, shares, strict=True):
            model.save_arpa(folder / "arpa")
            rows = re.findall(
                r"^(\S+)\t([^\t\n]+)\t?(.*)", (folder / "arpa").read_text("utf-8"), re.M
            )
            table = {tuple(x.split()): (float(p), float(b or 0)) for p, x, b in rows}
            self.parts.append((share / sum(shares), table))
        self.words = {x[0] for _, table in self.parts for x in table if len(x) == 1}

    @classmethod
    def back_off(cls, table, ngram):
        if ngram in table:
            return 10 ** table[ngram][0]
        return 10 ** table.get(ngram[:-1], (0, 0))[1] * cls.back_off(table, ngram[1:])

    def probability(self, history, word):
        word = word if word in self.words else "<unk>"
        total = 0
        for share, table in self.parts:
            if (word,) in table:
                seen = [x if (x,) in table else "<unk>" for x in history]
                total += share * self.back_off(table, (*seen, word))
        return total

    def score(self, words):
        text = ["<s>", *words, "</s>"]
        places = range(1, len(text))
        return sum(math.log(self.probability(text[:i], text[i])) for i in places)


@pytest.mark.parametrize("seed", range(30))
def test_scores_follow_the_definition(seed, tmp_path):
    rng = random.Random(seed)
    models = [random_model(rng) for _ in range(3)] + [TRIE, PROBING]
    models = rng.sample(models, rng.randint(2, 5))
    shares = [rng.choice([1e-9, 0.3, 1, 7]) for _ in models]
    mixture, definition = mix(models, shares), Definition(models, shares, tmp_path)
    for _ in range(30):
        words = rng.choices([*WORDS, "x"], k=rng.randrange(9))
        assert mixture.score(words) == pytest.approx(definition.score(words), rel=1e-5)
    assert [word in mixture for word in WORDS] == [x in definition.words for x in WORDS]
    assert mixture.counts[0] == len(definition.words)
    assert mixture.order == max(model.order for model in models)
    assert mixture.counts[-1] > 0


def test_the_definition_gives_probabilities_that_sum_to_one(tmp_path):
    rng = random.Random(0)
    definition = Definition([random_model(rng) for _ in "abc"], [1, 2, 3], tmp_path)
    for history in itertools.product(WORDS, repeat=2):
        total = sum(definition.probability(history, x) for x in definition.words)
        assert total == pytest.approx(1, abs=1e-5)


def noise(frames, seed=0):
    return 3 * np.random.default_rng(seed).normal(size=(frames, len(LABELS)))


def test_a_long_search_keeps_its_histories_right():
    # So many histories that their numbers are reused many times.
    rng = random.Random(1)
    text = ["".join(rng.choices(LABELS[1:], k=30)) for _ in range(2000)]
    mixture = mix(
        ctc.LanguageModel.build(x, order, unit="label")
        for x, order in [(text[:1000], 5), (text[1000:], 4)]
    )
    decoder = ctc.Decoder(LABELS, lm=mixture, lm_unit="label")
    result = decoder.decode(noise(3000))
    assert len(result.text) > 1000
    assert result.lm_score == pytest.approx(mixture.score(result.text, unit="label"))
    stream = decoder.stream()
    for chunk in np.split(noise(3000), 300):
        stream.feed(chunk)
    assert stream.finish() == result
    assert decoder.decode_batch([noise(3000)] * 4, num_threads=4) == [result] * 4


@pytest.mark.parametrize("seed", range(5))
def test_a_model_mixed_with_itself_decodes_as_it_does_alone(seed):
    model = random_model(random.Random(seed))
    alone, mixed = (
        ctc.Decoder(LABELS, lm=x).decode_nbest(noise(60, seed), 3)
        for x in (model, mix([model, model], [0.2, 0.8]))
    )
    assert [x.text for x in mixed] == [x.text for x in alone]
    assert [x.score for x in mixed] == pytest.approx([x.score for x in alone])


def test_the_shares_decide_between_the_models_words():
    models = [ctc.LanguageModel.build([word] * 9) for word in ("ab", "ba")]
    frames = np.full((2, len(LABELS)), -20.0)
    frames[:, [LABELS.index("a"), LABELS.index("b")]] = 0
    for shares, text in ([9, 1], "ab"), ([1, 9], "ba"):
        assert ctc.Decoder(LABELS, lm=mix(models, shares)).decode(frames).text == text


def test_models_and_shares():
    a, b, c = (random_model(random.Random(seed)) for seed in range(3))
    assert (a.models, a.shares) == ((a,), (1,))
    assert mix([a]) is a and mix([b, a], [0, 5]) is a
    assert mix([a, b]).shares == (0.5, 0.5)
    nested = mix([mix([a, b], np.array([3, 1])), c, TRIE], [0.8, 0.2, 0])
    assert nested.models == (a, b, c)
    assert nested.shares == pytest.approx([0.6, 0.2, 0.2])
    assert "茶" not in nested
    assert repr(nested) == f"<LanguageModel of 0.6 * {a} + 0.2 * {b} + 0.2 * {c}>"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ([[]], ValueError, "no models"),
        ([[TRIE] * 65], ValueError, "limit of 64"),
        ([[TRIE, PROBING], [1]], ValueError, "2 models, but 1 share"),
        ([[TRIE, PROBING], [2, -1]], ValueError, "at least 0"),
        ([[TRIE, PROBING], [0, 0]], ValueError, "not all 0"),
        ([[TRIE, PROBING], [1, math.nan]], ValueError, "finite"),
        ([[TRIE, PROBING], [1, math.inf]], ValueError, "finite"),
        ([[TRIE, PROBING], "12"], TypeError, "list of numbers"),
        ([[TRIE, "a.arpa"]], TypeError, "not a str"),
        ([TRIE, PROBING], TypeError, "must be a list"),
    ],
)
def test_mistakes(arguments, error, message):
    with pytest.raises(error, match=message):
        mix(*arguments)


@pytest.mark.parametrize("cases", [(str.lower, str.upper), (str.upper, str.lower)])
@pytest.mark.parametrize("order", [1, 3])
def test_a_model_is_put_into_the_case_of_the_largest(cases, order):
    def model(recase, *sentences):
        return ctc.LanguageModel.build(map(recase, sentences), order=order)

    own, other = cases
    general = model(own, "the ship sails to the café", "a train leaves", "one two")
    domain = ["the ketch sails", "the café"]
    with pytest.warns(UserWarning, match="different letter cases.*converted"):
        mixture = mix([model(other, *domain), general], [1, 3])
    expected = mix([model(own, *domain), general], [1, 3])
    assert mixture.counts == expected.counts
    for text in map(own, ["the ketch sails to the café", "a yawl leaves"]):
        assert mixture.score(text) == expected.score(text)


@pytest.mark.parametrize("step", [1, -1])
def test_turkish_has_its_own_pairs_of_letters(step):
    general = ["bir iyi ışık var ve bu yeni", "BİR İYİ IŞIK VAR VE BU YENİ"][::step]
    domain = ["bir ışık izmir ırmak", "BİR IŞIK İZMİR IRMAK"][::step]
    with pytest.warns(UserWarning, match="converted"):
        mixture = mix([ctc.LanguageModel.build([x]) for x in (general[0], domain[1])])
    assert all(word in mixture for word in domain[0].split())


def test_names_keep_their_capitals_beside_a_model_of_both_cases():
    general = ctc.LanguageModel.build(["the bill is in the mail to Anna in Paris"])
    assert "Kowalski" in mix([general, ctc.LanguageModel.build(["Bill Kowalski"])])


def test_the_model_with_fewer_ngrams_is_converted_though_it_has_more_words():
    general = ctc.LanguageModel.build(["A B C A C B B A A"])
    with pytest.warns(UserWarning, match="converted"):
        mixture = mix([general, ctc.LanguageModel.build(["a b c d e"], order=1)])
    assert mixture.models[0] is general and "E" in mixture


def test_a_model_whose_words_would_merge_gets_a_warning():
    with pytest.warns(UserWarning, match="different letter cases.*do not add up"):
        mix([TRIE, ctc.LanguageModel.build(["ONE TWO Two"])])


def test_it_is_saved_and_pickled_with_its_models(tmp_path):
    mixture = mix([random_model(random.Random(0)), TRIE, PROBING], [3, 2, 1])
    decoder = ctc.Decoder(LABELS, lm=mixture)
    mixture.save(tmp_path / "lm")
    decoder.save(tmp_path / "ctc")
    for copy in (
        ctc.LanguageModel.load(tmp_path / "lm"),
        ctc.LanguageModel.load(tmp_path / "ctc"),
        pickle.loads(pickle.dumps(mixture)),
        pickle.loads(pickle.dumps(decoder)).options["lm"],
    ):
        gc.collect()
        assert (copy.shares, repr(copy)) == (mixture.shares, repr(mixture))
        assert decoder.with_options(lm=copy).decode(noise(50)) == decoder.decode(
            noise(50)
        )
    compiled = mixture.compile()
    assert compiled.score(WORDS) == pytest.approx(mixture.score(WORDS))
    assert b"mmap lm" not in pickle.dumps(compiled)
    with pytest.raises(ValueError, match="no ARPA file gives a mixture's scores"):
        mixture.save_arpa(tmp_path / "arpa")
    assert not (tmp_path / "arpa").exists()


def test_mixtures_in_one_pickle_still_share_a_model():
    rng = random.Random(0)
    data = pickle.dumps([mix([PROBING, random_model(rng)]) for _ in range(3)])
    assert data.count(b"mmap lm") == 1
    assert len({mixture.models[0] for mixture in pickle.loads(data)}) == 1


@pytest.mark.parametrize("name", ["mixture_v2.lm", "mixture_v2.pickle"])
def test_files_of_format_version_2_still_open(name):
    path = TESTDATA / name
    is_pickle = path.suffix == ".pickle"
    saved = (
        pickle.loads(path.read_bytes()) if is_pickle else ctc.LanguageModel.load(path)
    )
    made = mix([ctc.LanguageModel.load(TESTDATA / "tea.arpa"), PROBING], [1, 3])
    for sentence in ["we drink thé", "one 茶 two x", ""]:
        assert saved.score(sentence) == pytest.approx(made.score(sentence))
