"""Small decoders that between them use every feature."""

import itertools
from pathlib import Path

from tensorflow_addons_like import ctc
from tests.support import toy

_KENLM = Path("tensorflow_addons_like/ctc/lm/testdata/kenlm")


def of_every_kind() -> dict[str, tuple[ctc.Decoder, str]]:
    """Their files have every section. Each comes with what is said to it."""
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
        "rtl": (toy.decoder(direction="rtl"), "the ?oat"),
        "spoken": (
            toy.decoder(
                language="en",
                frame_rate=12.5,
                hotwords=["X2"],
                vocabulary=["the", "x", "2"],
            ),
            "the x two",
        ),
        "defaults": (ctc.Decoder(toy.LABELS, lm=toy.model()), "the ?oat"),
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
