import functools
import math
import pickle
import random
import string

import numpy as np
import pytest

from tensorflow_addons_like import ctc


def distance(a, b):
    @functools.cache
    def of(i, j):
        if not i or not j:
            return i + j
        changed = of(i - 1, j - 1) + (a[i - 1] != b[j - 1])
        return min(changed, of(i - 1, j) + 1, of(i, j - 1) + 1)

    return of(len(a), len(b))


def test_against_the_definition():
    rng = random.Random(0)
    texts = ["".join(rng.choices("aA. 港", k=rng.randrange(90))) for _ in range(60)]
    pairs = list(zip(texts[:30], texts[30:], strict=True))
    rates = ctc.error_rates(texts[:30], texts[30:])
    for errors, split in ((rates.words, str.split), (rates.characters, list)):
        edits = sum(distance(split(a), split(b)) for a, b in pairs)
        length = sum(len(split(a)) for a, _ in pairs)
        assert (errors.edits, errors.rate) == (edits, edits / length)
        gained = sum(len(split(b)) for _, b in pairs) - length
        assert errors.insertions - errors.deletions == gained
    assert sum((ctc.error_rates(*pair) for pair in pairs), ctc.ErrorRates()) == rates
    assert pickle.loads(pickle.dumps(rates)) == rates


def test_kinds_of_edits_and_forms_of_input():
    words = ctc.error_rates("so we Sat down", "we sat down at once").words
    assert words == ctc.Errors(substitutions=1, deletions=1, insertions=2, length=4)
    result = ctc.Decoder(["", "a"]).decode(np.eye(2))
    assert ctc.error_rates({"x": "b", "y": "ab"}, {"y": result}).characters.rate == 0.5
    assert ctc.error_rates([], []).words.rate == 0
    assert ctc.error_rates([""], ["a"]).words.rate == math.inf


@pytest.mark.parametrize(
    ("labels", "reference", "text"),
    [
        (["|", *string.ascii_uppercase], "Straße, Café!", "STRASSE CAFE"),
        ([" ", *"aıiprst"], "Isparta", "ısparta"),
        (["Ġca", "f", "Ã©"], "Café", "café"),
        (["我", "好"], "我 好。", "我好"),
    ],
)
def test_folding_forgives_only_what_the_labels_cannot_write(labels, reference, text):
    decoder = ctc.Decoder(["", *labels])
    assert ctc.error_rates(reference, text).characters.edits > 0
    assert ctc.error_rates(reference, text, fold_to=decoder).words.rate == 0
    assert ctc.error_rates(reference, text[:-1], fold_to=decoder).characters.edits == 1


def test_a_segmented_references_spaces_are_no_characters():
    decoder = ctc.Decoder(["", " ", *"我们喜欢ab"])

    def errors(reference, text):
        return ctc.error_rates(reference, text, fold_to=decoder).characters

    for text in "我们喜欢a b", "我 们 喜欢 a b":
        assert errors("我们 喜欢 a b", text) == ctc.Errors(length=7)
    assert errors("我们 喜欢 a b", "我们喜欢ab").edits == 1
    assert errors("我们 喜欢", "").edits == 4
    assert errors("我们喜欢", "我们 喜欢").edits == 1
    assert ctc.error_rates("我们 喜欢", "我们喜欢").characters.edits == 1


@pytest.mark.parametrize(
    ("references", "texts", "kind", "message"),
    [
        (["a", "b"], ["a"], ValueError, "2 references for 1 texts"),
        ({"x": "a"}, {"y": "a"}, ValueError, "texts has the id 'y'"),
        ({"x": "a"}, ["a"], TypeError, "both be lists"),
        (["a"], [b"a"], TypeError, "each of texts must be a string, not bytes"),
    ],
)
def test_mistakes(references, texts, kind, message):
    with pytest.raises(kind, match=message):
        ctc.error_rates(references, texts)
