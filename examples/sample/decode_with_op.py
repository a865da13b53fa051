"""Decodes the sample with the TensorFlow op, and prints each id and its text."""

import json
from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf

if __name__ == "__main__":
    folder = Path(__file__).parent
    labels = json.loads((folder / "labels.json").read_text())
    emissions = np.load(folder / "emissions.npz")
    batch = tf.ragged.stack(list(emissions.values()))

    (best,), _ = tfal_tf.ctc_beam_search_decoder(
        tf.transpose(batch.to_tensor(), [1, 0, 2]),  # The op takes time first.
        tf.cast(batch.row_lengths(), tf.int32),
        blank_index=labels.index("<pad>"),
    )

    for name, path in zip(emissions, tf.RaggedTensor.from_sparse(best), strict=True):
        text = "".join(labels[index] for index in path.numpy())
        print(name, text.replace("|", " ").strip(), sep="\t")
