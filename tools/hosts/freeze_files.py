"""Writes the core's own files, which tests/decoder keeps for later releases to open.

Run it into a new folder when a release adds to what a file can hold.
"""

import argparse
import contextlib
import gzip
import os
import pickle
import tempfile
from pathlib import Path
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat import pyctcdecode
from tests.support import toy
from tools.hosts.decoders import of_every_kind


def other_objects() -> dict[str, object]:
    """What the public functions return, besides decoders, results and lattices."""
    decoder, emissions = toy.decoder(lm_weight=0.0), toy.speak("the ?oat")
    # What is read remembers its file's name, which should have no folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table, archive = Path("table.tsv"), Path("top.npz")
        table.write_text("a\tthe boat\n")
        with ctc.io.write_emissions(archive) as add:
            add("a", decoder.top_k(emissions))
        cues = Path("cues.srt")
        times = "00:00:01,000 --> 00:00:02,000"
        cues.write_text(f"1\n{times}\n<i>The</i>\n\n2\n{times}\nboat!\n")
        read: dict[str, Any] = {
            "script": ctc.io.read_script(cues),
            "items": list(ctc.io.read_emissions(archive)),
            "references": ctc.io.read_references(table),
            "item_hotwords": ctc.io.read_item_hotwords(table),
            "patterns": ctc.io.read_patterns(table),
        }
    return read | {
        "tuning": ctc.tune(decoder, [emissions] * 8, ["the boat"] * 8),
        "error_rates": ctc.error_rates("the boat", "the coat"),
        "hotword": ctc.Hotword("Café™", 2.0, ["kafe"]),
        "hits": decoder.find(emissions, ["the"]),
        "alignment": decoder.align(emissions, "The boat!"),
        "cues": decoder.align(emissions, read["script"]),
        "groups": toy.decoder(pattern=r"the (?P<thing>\w+)").decode(emissions),
        "error": ctc.FormatError("damaged"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it must not exist")
    decoders = of_every_kind()
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True)

    stored: dict[str, object] = {}
    for name, (decoder, said) in decoders.items():
        decoder.save(folder / f"{name}.ctc")
        stored[name] = decoder, decoder.decode(toy.speak(said))
    (folder / "decoders.pickle.gz").write_bytes(
        gzip.compress(pickle.dumps(stored), mtime=0)
    )
    decoders["mixture"][0].options["lm"].save(folder / "mixture.lm")

    decoder, emissions = toy.decoder(lm=None), toy.speak("the ?oat")
    top = decoder.top_k(emissions)
    (folder / "lattice.pickle").write_bytes(pickle.dumps(decoder.lattice(emissions)))
    with ctc.io.write_emissions(folder / "top_k.npz") as add:
        add("boat", top)
    for name in ("call.npz", "call.npy"):
        with ctc.io.write_emissions(folder / name) as add:
            voices = [toy.speak("the"), toy.speak("red")]
            add("call", voices, frame_rate=12.5, channels=[0, 2])
    (folder / "others.pickle").write_bytes(pickle.dumps(other_objects()))

    with tempfile.NamedTemporaryFile(suffix=".arpa") as arpa:
        toy.model().save_arpa(arpa.name)
        labels = ["", *toy.LABELS[1:]]
        theirs = pyctcdecode.build_ctcdecoder(labels, arpa.name, alpha=0.7)
    (folder / "pyctcdecode.pickle").write_bytes(pickle.dumps(theirs))


if __name__ == "__main__":
    main()
