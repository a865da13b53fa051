"""Exports in a C++ program that links the ops in, as TensorFlow Serving does."""

import pathlib
import subprocess

import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tests.support import toy

FROZEN = "tests/hosts/frozen/tensorflow_v1/saved_model"
LOGITS = toy.speak("the ?oat")


def serve(logits, *folders):
    # Sessions and TensorFlow's own kernels, which Serving builds from source.
    runtime = pathlib.Path(tf.__file__).with_name("libtensorflow_cc.so.2")
    return subprocess.run(
        ["tests/hosts/serve", str(logits.shape[1]), *folders],
        input=logits.tobytes(),
        capture_output=True,
        env={"LD_PRELOAD": runtime},
    )


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    path = tmp_path_factory.mktemp("export")
    tf.saved_model.save(tfal_tf.CTCDecoder(toy.decoder(hotwords=["coat"])), path)
    return path.rename(path.with_name("moved"))


def test_one_version_after_another(export, tmp_path):
    loaded = tf.saved_model.load(export)
    tf.saved_model.save(loaded, tmp_path, signatures=loaded.signatures)
    result = serve(LOGITS, export, export, FROZEN, tmp_path)
    texts = ["the coat", "the coat", "the boat", "the coat"]
    assert result.stdout.decode().splitlines() == texts, result.stderr.decode()


def test_a_bad_request_is_a_status(export):
    result = serve(LOGITS[:, 1:], export)
    assert result.returncode == 1
    assert b"28 classes, but there are 29 labels" in result.stderr
