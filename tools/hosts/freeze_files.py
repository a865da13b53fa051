"""Writes the core's own files, which tests/decoder keeps for later releases to open.

Run it into a new folder when a release adds to what a file can hold.
"""

import argparse
import gzip
import itertools
import os
import pickle
from pathlib import Path

from tensorflow_addons_like import ctc
from tests.support import toy

_KENLM = Path("tensorflow_addons_like/ctc/testdata/kenlm")


def _decoders() -> dict[str, tuple[ctc.Decoder, str]]:
    """Between them they have every section. Each comes with what is said to it."""
    trie = ctc.LanguageModel.load(_KENLM / "trie.bin")
    words = ["one", "two", "three", "four", "thé", "茶", "seventeenth"]
    words += ["a_word_past_16_bytes"]
    bare = ctc.LanguageModel.load(_KENLM / "trie-no-words.bin", words=words)
    many = [[*map("".join, itertools.product("abot", repeat=5)), "boat", "o'a", ","]]
    lexicon = {"boat": {("b", "o", "t"): 0.75, ("b", "a", "t"): 0.25}, "the": [("d",)]}
    return {
        "pattern": (toy.decoder(pattern=r"(the|a) [^b]\w+"), "the ?oat"),
        "lexicon": (toy.decoder(lexicon=lexicon, joiner="-"), "d bat"),
        "forms": (
            toy.decoder(
                hotwords=["red", ctc.Hotword("Café™", 2.0, sounds_like=["kafe"])],
                hotword_weight="auto",
                vocabulary=["the", "kafe", "red"],
                vocabulary_allows=["numbers"],
            ),
            "the kafe",
        ),
        "kenlm": (toy.decoder(lm=bare, word_bonus=0.6), "one two"),
        "mixture": (
            toy.decoder(lm=ctc.LanguageModel.mix([toy.model(), trie], [3, 1])),
            "one ?oat",
        ),
        "tables": (
            toy.decoder(lm=ctc.LanguageModel.build(many, order=1)),
            "?oat taboo",
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it must not exist")
    decoders = _decoders()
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
