"""Writes the saved models that tests/hosts/frozen keeps for later releases to open.

Run it into a new folder when a release adds to what a saved model can hold.
"""

import argparse
import io
import os
import pickle
import zipfile
from pathlib import Path
from typing import Any

from tensorflow_addons_like import ctc
from tests.support import toy


def _freeze_tensorflow(folder: Path) -> None:
    import keras
    import tensorflow as tf

    import tensorflow_addons_like.tensorflow as tfal_tf

    # A pattern and a written form each need the second version of the format.
    hotwords = ["coat", ctc.Hotword("Café", sounds_like=["café"])]
    decoder = toy.decoder(hotwords=hotwords)
    patterned = toy.decoder(pattern=r"(the|a) \w+")
    module = tfal_tf.CTCDecoder(decoder, flush_after=4, max_streams=2)
    tf.saved_model.save(module, folder / "saved_model")

    emissions = keras.Input((None, len(toy.LABELS)), name="emissions")
    lengths = keras.Input((), dtype="int32", name="lengths")
    best = tfal_tf.CTCDecoderLayer(decoder, padded=True, top_k=True)(emissions, lengths)
    nbest = tfal_tf.CTCDecoderLayer(patterned, nbest=2, padded=True)(emissions)
    outputs = {**best._asdict(), "nbest": nbest.text}
    keras.Model([emissions, lengths], outputs).save(folder / "model.keras")

    paths = tfal_tf.ctc_decode(emissions, lengths, "beam_search", top_paths=2)
    keras.Model([emissions, lengths], paths).save(folder / "ctc_decode.keras")
    selecting = tfal_tf.CTCDecoder(decoder, padded=True, top_k=True, flush_after=4)
    (folder / "module.pickle").write_bytes(pickle.dumps(selecting))


def _save_without_sources(module: Any, path: Path) -> None:
    """Leaves out the debugging records, which hold the paths of the source files."""
    saved = io.BytesIO(module.save_to_buffer())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "x") as target:
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                target.writestr(entry.filename, source.read(entry))


def save_program(modules: dict[str, Any], path: Path) -> None:
    """Exports a call on each module, without the paths of the source files."""
    import torch

    class All(torch.nn.ModuleDict):
        def forward(self, emissions: Any, lengths: Any, hotwords: Any) -> list[Any]:
            return [module(emissions, lengths, hotwords) for module in self.values()]

    batch, time, text = torch.export.dims("batch", "time", "text")
    program = torch.export.export(
        All(modules),
        (*map(torch.from_numpy, toy.batch(["a", "is"])), torch.zeros(9).byte()),
        dynamic_shapes=({0: batch, 1: time}, {0: batch}, {0: text}),
        strict=True,
    )
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)
    torch.export.save(program, path)


def _freeze_torch(folder: Path) -> None:
    import torch

    import tensorflow_addons_like.torch as tfal_torch

    written = toy.decoder(hotwords=[ctc.Hotword("Café", 1.0)])
    patterned = toy.decoder(pattern=r"(the|a) [^b]\w+")

    class Decoders(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.best = tfal_torch.CTCDecoder(written)
            self.nbest = tfal_torch.CTCDecoder(patterned, nbest=2)
            self.labels = tfal_torch.CTCLabelDecoder(toy.decoder())

    _save_without_sources(torch.jit.script(Decoders()), folder / "module.pt")
    torch.save(dict(Decoders().named_children()), folder / "eager.pt")
    save_program(dict(Decoders().named_children()), folder / "program.pt2")


def _freeze_onnx(folder: Path) -> None:
    import onnx

    from tensorflow_addons_like.onnx import append_decoder
    from tests.support import onnx_models

    model = onnx_models.of_inputs(emissions=("float32", [None, None, len(toy.LABELS)]))
    model = append_decoder(
        model,
        toy.decoder(),
        emissions="emissions",
        lengths=True,
        hotwords=True,
        item_hotwords=True,
    )
    patterned = toy.decoder(pattern=r"(the|a) \w+")
    model = append_decoder(model, patterned, 2, emissions="emissions", prefix="nbest_")
    onnx.save(model, folder / "model.onnx")


def main() -> None:
    frameworks = {
        "onnx": _freeze_onnx,
        "tensorflow": _freeze_tensorflow,
        "torch": _freeze_torch,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=frameworks)
    parser.add_argument("folder", type=Path, help="it must not exist")
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True)
    frameworks[arguments.framework](arguments.folder)


if __name__ == "__main__":
    main()
