"""Reads images of one line each, with the file that export.py wrote."""

import argparse

import numpy as np
import onnxruntime
from PIL import Image

from tensorflow_addons_like import library_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="FILE.onnx")
    parser.add_argument("images", metavar="IMAGE", nargs="+")
    arguments = parser.parse_args()

    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(library_path("ctc_onnx"))
    session = onnxruntime.InferenceSession(arguments.model, options)
    for path in arguments.images:
        image = Image.open(path).convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
        pixels = np.asarray(on_white.convert("RGB"))
        text, score = session.run(["text", "score"], {"image": pixels})
        print(f"{path}\t{text[0]}\t{score[0]:.1f}")


if __name__ == "__main__":
    main()
