"""Puts a model into the letter case of another, so that their words add up."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from tensorflow_addons_like.ctc import _native
from tensorflow_addons_like.ctc.lm import _model_files

Recase = Callable[[str], str]


def needed(model: _native.Model, other: _native.Model) -> Recase | None:
    """What would make `model` share far more words with `other`, if anything does."""
    words = [word for word in _model_files.sample_words(model) if word[0] != "<"]
    cased = [word for word in words if word.lower() != word.upper()]

    def shared(recase: Recase) -> int:
        return sum(other.knows(recase(word)) for word in cased)

    best = max((str.lower, str.upper), key=shared)
    return best if 4 * shared(str) < shared(best) else None


def recased(save_arpa: Callable[[Path], None], recase: Recase) -> _native.Model:
    """Raises FormatError if two of the model's words become one."""
    with tempfile.TemporaryDirectory(prefix="tfal-") as folder:
        old, new = Path(folder, "old.arpa"), Path(folder, "new.arpa")
        save_arpa(old)
        with old.open("rb") as lines, new.open("wb") as out:
            for line in lines:
                fields = line.decode(errors="surrogateescape").split("\t")
                if len(fields) > 1:  # An n-gram, between its scores.
                    words = fields[1].split(" ")
                    fields[1] = " ".join(x if x[0] == "<" else recase(x) for x in words)
                out.write("\t".join(fields).encode(errors="surrogateescape"))
        return _model_files.read(new, None, False, False)
