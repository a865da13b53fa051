"""The edit distance of each pair of rows, as a TensorFlow op."""

from pathlib import Path

import tensorflow as tf
from levenshtein import _loader

_ops = _loader.load_op_library(str(Path(__file__).with_name("_levenshtein.so")))
tf.no_gradient("Custom>Levenshtein")

levenshtein = _ops.custom_levenshtein
