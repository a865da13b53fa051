"""Every later release must open frozen/tensorflow_v1. Never write it again."""

import keras
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow  # noqa: F401 (registers the ops and the layer)
from tests.support import toy

FOLDER = "tests/hosts/frozen/tensorflow_v1"
LOGITS, LENGTHS = toy.batch(["the ?oat", "a café"])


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
