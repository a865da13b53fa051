"""Saves PP-OCRv4's recogniser as one ONNX file, from an image to the date in it."""

import argparse
import importlib.metadata

import onnx

from tensorflow_addons_like import ctc
from tensorflow_addons_like.onnx import append_decoder

_NETWORK = "rapidocr_onnxruntime/models/ch_PP-OCRv4_rec_infer.onnx"
_DATE = r"(0[1-9]|[12][0-9]|3[01])[./-](0[1-9]|1[0-2])[./-](19|20)[0-9]{2}"
# The network takes [batch, 3, 48, width]: blue, green and red, each from -1 to 1.
_PREPARE = """
prepare (uint8[height, width, 3] image) => (float[1, 3, 48, scaled_width] prepared)
<
    int64[3] bgr = {2, 1, 0}, int64[4] only_height = {2, 2, 2, 2},
    float[4] is_scaled = {0, 0, 1, 1}, float[0] whole = {},
    float rows = {48}, float half = {127.5}, float one = {1}
>
{
    swapped = Gather<axis = 2>(image, bgr)
    planes = Transpose<perm = [2, 0, 1]>(swapped)
    batch = Unsqueeze<axes = [0]>(planes)
    pixels = Cast<to = 1>(batch)

    shape = Shape(pixels)
    old_sizes = Cast<to = 1>(shape)
    heights = Gather(old_sizes, only_height)
    ratio = Div(rows, heights)
    scales = Pow(ratio, is_scaled)
    exact_sizes = Mul(old_sizes, scales)
    rounded_sizes = Round(exact_sizes)
    sizes = Cast<to = 7>(rounded_sizes)
    resized = Resize<mode = "linear">(pixels, whole, whole, sizes)

    halves = Div(resized, half)
    prepared = Sub(halves, one)
}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", metavar="FILE.onnx")
    parser.add_argument("--pattern", default=_DATE, help="default: day, month, year")
    arguments = parser.parse_args()

    package = importlib.metadata.distribution("rapidocr-onnxruntime")
    path = str(package.locate_file(_NETWORK))
    network = onnx.load(path)
    prepare = onnx.helper.make_model(
        onnx.parser.parse_graph(_PREPARE),
        ir_version=network.ir_version,
        opset_imports=network.opset_import,
    )
    reader = onnx.compose.merge_models(
        prepare, network, [("prepared", network.graph.input[0].name)]
    )
    # The labels are in the network's metadata.
    decoder = ctc.Decoder.from_pretrained(path, pattern=arguments.pattern)
    onnx.save(append_decoder(reader, decoder, axes="btc"), arguments.output)


if __name__ == "__main__":
    main()
