"""Trains a small text-line recogniser, and exports it with its decoder inside."""

import argparse
import os
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from examples.text_lines import lines
from tensorflow_addons_like import ctc

_BATCH = 16


def make_network() -> Any:
    """From an image to logits, with a frame for every two columns."""
    image = keras.Input((lines.HEIGHT, None), name="image")
    features = keras.layers.Permute((2, 1))(image)
    for filters, stride in [(48, 1), (64, 2), (64, 1)]:
        features = keras.layers.Conv1D(filters, 5, stride, "same")(features)
        features = keras.layers.BatchNormalization(momentum=0.9)(features)
        features = keras.layers.ReLU()(features)
    return keras.Model(image, keras.layers.Dense(len(lines.LABELS))(features))


def ctc_loss(classes: Any, logits: Any) -> Any:
    # On a CPU, sparse labels take a much faster kernel than keras.losses.CTC does.
    labels = tf.sparse.from_dense(tf.cast(classes, tf.int32))
    frames = tf.fill(tf.shape(logits)[:1], tf.shape(logits)[1])
    return tf.nn.ctc_loss(
        labels, logits, None, frames, logits_time_major=False, blank_index=0
    )


def with_decoders(network: Any, text: Sequence[str]) -> Any:
    """From an image to its text, with a model of the characters and without."""
    plain = ctc.Decoder(lines.LABELS)
    informed = plain.with_options(
        lm=ctc.LanguageModel.build(text, order=6, unit="label"), lm_unit="label"
    )
    texts = {
        name: tfal_tf.CTCDecoderLayer(decoder)(network.output).text
        for name, decoder in [("without_lm", plain), ("with_lm", informed)]
    }
    return keras.Model(network.input, texts)


def character_error_rate(texts: Any, truths: Sequence[str]) -> float:
    read = [text.decode() for text in texts.numpy()]
    return ctc.error_rates(truths, read).characters.rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where to export the SavedModel")
    parser.add_argument("--lines", type=int, default=8000, help="how many to train on")
    parser.add_argument("--epochs", type=int, default=3)
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    arguments = parser.parse_args()
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)

    train, test = lines.corpus()
    shown = random.choice(train, arguments.lines).tolist()
    steps = arguments.epochs * len(shown) // _BATCH
    network = make_network()
    rate = keras.optimizers.schedules.CosineDecay(0.01, steps)
    network.compile(keras.optimizers.Adam(rate), ctc_loss, jit_compile=False)
    images, classes = lines.scan(shown, random), lines.encode(shown)
    network.fit(images, classes, _BATCH, arguments.epochs, verbose=2)
    with_decoders(network, train).export(arguments.folder, verbose=False)

    test = random.choice(test, 500, replace=False).tolist()
    exported = tf.saved_model.load(arguments.folder)
    texts = exported.serve(lines.scan(test, random))
    for name in ("without_lm", "with_lm"):
        rate = character_error_rate(texts[name], test)
        print(f"{name}: {rate:.2%} of characters wrong in {len(test)} unseen lines")


if __name__ == "__main__":
    main()
