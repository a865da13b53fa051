"""Lines of English text, and poor scans of them."""

import re
import string
import textwrap
from collections.abc import Sequence
from pydoc_data.topics import topics

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

LABELS = ["", " ", *string.ascii_lowercase]
HEIGHT, WIDTH = 16, 192
MAX_CHARACTERS = 24


def corpus() -> tuple[list[str], list[str]]:
    """Returns lines to train on and to test on, from the manual that Python ships.

    The two share no sentence.
    """
    sentences = {
        " ".join(re.findall("[a-z]+", sentence))
        for sentence in re.split(r"\.\s|\n\n", "\n\n".join(topics.values()).lower())
    }
    train: list[str] = []
    test: list[str] = []
    for index, sentence in enumerate(sorted(sentences)):
        (train if index % 10 else test).extend(textwrap.wrap(sentence, MAX_CHARACTERS))
    return train, test


def scan(lines: Sequence[str], random: np.random.Generator) -> NDArray[np.float32]:
    """Returns blurred and noisy images `[lines, HEIGHT, WIDTH]`, light on dark."""
    fonts = [ImageFont.load_default(size) for size in (11, 12, 13)]
    images = np.empty((len(lines), HEIGHT, WIDTH), np.float32)
    for pixels, line in zip(images, lines, strict=True):
        image = Image.new("L", (WIDTH, HEIGHT))
        corner = random.uniform(0, 4), random.uniform(-1, 1)
        font = fonts[random.integers(len(fonts))]
        ImageDraw.Draw(image).text(corner, line, fill=255, font=font)
        pixels[:] = np.asarray(image.filter(ImageFilter.GaussianBlur(0.7))) / 255
    return images + 0.15 * random.standard_normal(images.shape, np.float32)


def encode(lines: Sequence[str]) -> NDArray[np.int32]:
    """Returns class indices `[lines, MAX_CHARACTERS]`, padded with 0."""
    classes = np.zeros((len(lines), MAX_CHARACTERS), np.int32)
    for row, line in zip(classes, lines, strict=True):
        row[: len(line)] = [LABELS.index(character) for character in line]
    return classes
