"""Every later release must open frozen/tensorflow_v*. Never write them again."""

import pickle

import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow  # noqa: F401 (registers the ops and the layer)
from tests.support import toy

FOLDER = "tests/hosts/frozen/tensorflow_v1"
LOGITS, LENGTHS = toy.batch(["the ?oat", "a café"])
# Each release built the language model with its own discounts.
LATER_SCORES = {
    "tests/hosts/frozen/tensorflow_v2": [15.545, 18.234],
    "tests/hosts/frozen/tensorflow_v3": [15.252, 17.850],
}


@pytest.fixture(params=LATER_SCORES)
def later(request):
    return request.param


def check(model):
    def run(*hotwords):
        phrases = tf.constant(hotwords, tf.string)
        return model([tf.constant(LOGITS), tf.constant(LENGTHS), phrases])

    output = run()
    assert output["text"].numpy().tolist() == [b"the boat", "a café".encode()]
    assert output["score"].numpy() == pytest.approx([-0.801, -1.766], abs=1e-3)
    assert output["labels"].to_list()[1] == [*map(toy.LABELS.index, "a|café")]
    assert output["word_start"].to_list() == [[0, 8], [0, 4]]
    assert output["word_end"].to_list() == [[5, 15], [1, 11]]
    assert output["nbest"].numpy()[0].tolist() == [b"the boat", b"the coat"]
    assert run("coat")["text"][0] == b"the coat"


def test_saved_model():
    loaded = tf.saved_model.load(f"{FOLDER}/saved_model")
    check(loaded.serve)


def test_keras_file():
    check(keras.saving.load_model(f"{FOLDER}/model.keras"))


def check_padded(output, folder):
    assert output["text"].numpy().tolist() == [b"the coat", "a Café".encode()]
    assert output["score"].numpy() == pytest.approx(LATER_SCORES[folder], abs=1e-3)
    assert output["labels"][1].numpy().tolist() == [
        *map(toy.LABELS.index, "a|café"),
        -1,
        -1,
    ]
    assert output["label_count"].numpy().tolist() == [8, 6]
    assert output["word_count"].numpy().tolist() == [2, 2]
    assert output["word_end"].numpy().tolist() == [[5, 15], [1, 11]]


def test_later_saved_model(later):
    loaded = tf.saved_model.load(f"{later}/saved_model")
    inputs = {"emissions": tf.constant(LOGITS), "lengths": tf.constant(LENGTHS)}
    check_padded(loaded.signatures["padded"](**inputs), later)
    ragged = loaded.signatures["serving_default"](**inputs)
    assert ragged["word_start"].to_list() == [[0, 8], [0, 4]]
    assert loaded(toy.decoder().top_k(LOGITS)).text[0] == b"the coat"

    assert loaded.feed("a", LOGITS[0, :6]).stable == b""
    flushed = loaded.feed("a", np.tile(LOGITS[0, 5], (3, 1)), offset=6)
    assert (flushed.stable, flushed.silent_frames) == (b"the", 4)
    loaded.feed("b", LOGITS[1])
    with pytest.raises(tf.errors.ResourceExhaustedError):
        loaded.feed("c", LOGITS[1])
    assert loaded.feed("a", LOGITS[0, 8:], True).text == b"the coat"


def test_later_keras_file(later):
    model = keras.saving.load_model(f"{later}/model.keras")
    output = model([tf.constant(LOGITS), tf.constant(LENGTHS)])
    check_padded(output, later)
    assert output["nbest"].numpy()[0].tolist() == [b"the boat", b"the coat"]


def test_keras_file_of_the_drop_in_search(later):
    model = keras.saving.load_model(f"{later}/ctc_decode.keras")
    paths, _ = model([tf.constant(LOGITS), tf.constant(LENGTHS)])
    texts = ["".join(toy.LABELS[i] for i in path if i >= 0) for path in paths[:, 0]]
    assert texts == ["the|coat", "the|boat"]


def test_pickled_module(later):
    with open(f"{later}/module.pickle", "rb") as file:
        module = pickle.load(file)
    check_padded(module(LOGITS, LENGTHS)._asdict(), later)
    module.feed("a", LOGITS[0, :6])
    assert module.feed("a", np.tile(LOGITS[0, 5], (3, 1))).stable == b"the"
