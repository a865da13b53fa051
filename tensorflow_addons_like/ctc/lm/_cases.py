"""Puts a model into the letter case of another, so that their words add up."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from tensorflow_addons_like.ctc import _native
from tensorflow_addons_like.ctc.lm import _model_files

Recase = Callable[[str], str]


def _turkish_lower(word: str) -> str:
    return word.replace("I", "ı").replace("İ", "i").lower()


def _turkish_upper(word: str) -> str:
    return word.replace("i", "İ").upper()


def _cased_words(model: _native.Model) -> list[str]:
    words = _model_files.sample_words(model)
    return [x for x in words if x[0] != "<" and x.lower() != x.upper()]


def _has_both_cases(words: list[str]) -> bool:
    """A model in one case may have a few strays."""
    return 20 * sum(x not in (x.lower(), x.upper()) for x in words) > len(words)


def needed(model: _native.Model, other: _native.Model) -> Recase | None:
    """What would make `model` share far more words with `other`, if anything does."""
    cased = _cased_words(model)
    # Names such as "Bill" keep their capitals, though `other` knows only "bill".
    if _has_both_cases(cased) and _has_both_cases(_cased_words(other)):
        return None

    def shared(recase: Recase) -> int:
        return sum(other.knows(recase(word)) for word in cased)

    best = max((str.lower, str.upper, _turkish_lower, _turkish_upper), key=shared)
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
