"""Exports in a C++ program that links the ops in, as TensorFlow Serving does."""

import pathlib
import subprocess

import keras
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tests.support import toy

FROZEN = "tests/hosts/frozen/tensorflow_v{}/saved_model"
LOGITS = toy.speak("the ?oat")


def serve(request, *folders, logits=LOGITS):
    # Sessions and TensorFlow's own kernels, which Serving builds from source.
    runtime = pathlib.Path(tf.__file__).with_name("libtensorflow_cc.so.2")
    return subprocess.run(
        ["tests/hosts/serve", str(logits.shape[1]), request, *folders],
        input=logits.tobytes(),
        capture_output=True,
        env={"LD_PRELOAD": runtime},
    )


def outputs(request, *folders):
    result = serve(request, *folders)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode().splitlines()


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    path = tmp_path_factory.mktemp("export")
    tf.saved_model.save(tfal_tf.CTCDecoder(toy.decoder(hotwords=["coat"])), path)
    return path.rename(path.with_name("moved"))


def test_every_output_of_the_padded_signature(export):
    lines = outputs("padded", export)
    assert [line.split()[:2] for line in lines] == [
        ["label_count", "[3]"],
        ["labels", "[3,8]"],
        ["score", "[3]"],
        ["text", "[3]"],
        ["word_confidence", "[3,2]"],
        ["word_count", "[3]"],
        ["word_end", "[3,2]"],
        ["word_start", "[3,2]"],
        ["words", "[3,2]"],
    ]
    assert "word_count [3] 2 1 0" in lines
    assert "word_start [3,2] [0 8][0 -1][-1 -1]" in lines
    assert "words [3,2] [the coat][the ][ ]" in lines


def test_a_padded_layer_with_nbest_and_top_k(tmp_path):
    emissions = keras.Input((None, len(toy.LABELS)), name="emissions")
    lengths = keras.Input((), dtype="int32", name="lengths")
    layer = tfal_tf.CTCDecoderLayer(toy.decoder(), 2, padded=True, top_k=True)
    model = keras.Model([emissions, lengths], layer(emissions, lengths)._asdict())
    model.export(tmp_path, verbose=False)
    lines = outputs("serving_default", tmp_path)
    assert len(lines) == len(tfal_tf.CTCPaddedOutput._fields)
    assert lines[3].startswith("text [3,2] [the boat the coat][the ")


def test_ragged_outputs_need_a_filter(export):
    assert b"has no name to fetch" in serve("serving_default", export).stderr


def test_one_version_after_another(export, tmp_path):
    loaded = tf.saved_model.load(export)
    tf.saved_model.save(loaded, tmp_path, signatures=loaded.signatures)
    coat, boat = (f"text [3] the {word} the " for word in ("coat", "boat"))
    folders = [export, export, FROZEN.format(1), tmp_path]
    assert outputs("serving_default:text", *folders) == [coat, coat, boat, coat]
    last = ["silent_frames [] 1", "stable [] the coat", "text [] the coat"]
    assert outputs("feed", export, export, FROZEN.format(2), tmp_path) == 4 * last


@pytest.mark.parametrize("signature", ["padded", "feed"])
def test_a_bad_request_is_a_status(export, signature):
    result = serve(signature, export, logits=LOGITS[:, 1:])
    assert result.returncode == 1
    assert b"28 classes, but there are 29 labels" in result.stderr
