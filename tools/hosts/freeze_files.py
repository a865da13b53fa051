"""Writes the core's own files, which tests/decoder keeps for later releases to open.

Run it into a new folder when a release adds to what a file can hold.
"""

import argparse
import gzip
import os
import pickle
from pathlib import Path

from tensorflow_addons_like import ctc
from tests.support import toy
from tools.hosts.decoders import of_every_kind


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


if __name__ == "__main__":
    main()
