"""Made this folder's files, with KenLM 0.3.0's `build_binary` and Python module.

Usage: python make.py BUILD_BINARY
"""

import pathlib
import random
import subprocess
import sys
import tempfile

import kenlm

from tensorflow_addons_like import ctc

HERE = pathlib.Path(__file__).parent
WORDS = [
    "one",
    "two",
    "three",
    "four",
    "thé",
    "茶",
    "seventeenth",
    "a_word_past_16_bytes",
]
FILES = {
    "probing": "-p 1.7 probing",
    "probing-rest": "probing",
    "probing-no-words": "-v -p 1.7 probing",
    "trie": "trie",
    "trie-no-words": "-v trie",
    "trie-compressed": "-a 255 trie",
    "quantised": "-q 5 -b 3 trie",
    "quantised-compressed": "-q 4 -b 6 -a 1 trie",
    "bare-probing": "-s probing",
    "bare-trie": "-s trie",
}


def sections(sentences: list[list[str]], order: int, scratch: str) -> list[list[str]]:
    path = pathlib.Path(scratch, f"{order}.arpa")
    ctc.LanguageModel.build(sentences, order).save_arpa(path)
    return [part.splitlines()[1:] for part in path.read_text().split("\n\n")[1:-1]]


def write_arpa(path: pathlib.Path, ngrams: list[list[str]]) -> None:
    lines = ["\\data\\", *(f"ngram {n}={len(x)}" for n, x in enumerate(ngrams, 1))]
    for n, section in enumerate(ngrams, 1):
        lines += ["", f"\\{n}-grams:", *section]
    path.write_text("\n".join([*lines, "", "\\end\\", ""]))


def main(scratch: str) -> None:
    rng = random.Random(1)
    text = [rng.choices([*WORDS, "<unk>"], k=rng.randint(2, 6)) for _ in range(25)]
    lower = [f"{scratch}/{order}.arpa" for order in (1, 2, 3)]
    for order in (1, 2, 3):
        sections(text, order, scratch)
    ngrams = sections(text, 4, scratch)
    write_arpa(pathlib.Path(scratch, "whole.arpa"), ngrams)
    # No special word but <unk>, which then stands in for the others.
    bare = [[line for line in x if "s>" not in line] for x in ngrams[:2]]
    bare[1] = ["\t".join(line.split("\t")[:2]) for line in bare[1]]
    write_arpa(pathlib.Path(scratch, "bare.arpa"), bare)
    # Some suffixes are pruned, and </s> comes twice.
    contexts = {line.split("\t")[1].rsplit(" ", 1)[0] for line in ngrams[3]}
    ngrams[2] = [
        line
        for line in ngrams[2]
        if line.split("\t")[1] in contexts or rng.random() < 0.7
    ]
    ngrams[0].insert(2, "0\t</s>\t0")
    write_arpa(HERE / "model.arpa", ngrams)

    sentences = text[:4] + [rng.choices([*WORDS, "x"], k=n) for n in (0, 2, 5, 9)]
    rows = []
    for name, flags in FILES.items():
        source, options = str(HERE / "model.arpa"), flags.split()
        if name == "probing-rest":
            source, options = f"{scratch}/whole.arpa", ["-r", " ".join(lower), flags]
        elif name.startswith("bare"):
            source = f"{scratch}/bare.arpa"
        target = str(HERE / f"{name}.bin")
        subprocess.run([sys.argv[1], "-S", "10M", *options, source, target], check=True)
        model = kenlm.Model(target)
        rows += [
            f"{name}\t{s}\t{model.score(s):.5f}\n" for s in map(" ".join, sentences)
        ]
    latin = pathlib.Path(scratch, "bare.arpa")
    latin.write_bytes(latin.read_text().encode("latin-1", "replace"))
    subprocess.run([sys.argv[1], "-s", latin, HERE / "latin-1.bin"], check=True)
    (HERE / "scores.tsv").write_text("".join(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
