"""Opens a language model's file, of whichever kind its contents show."""

import codecs
import os
import re
import stat
import warnings
from collections.abc import Iterable

from tensorflow_addons_like.ctc import _files, _native

Words = _files.Path | Iterable[str]

# The frames between a warning here and the caller of `LanguageModel.load`.
_STACK_LEVEL = 4


def sample_words(model: _native.Model) -> list[str]:
    """About a thousand of the model's words, or all. Broken bytes are U+FFFD."""
    return model.words(1 + model.counts[0] // 1000)


def _read_any(name: str, mmap: bool, progress: bool) -> _native.Model:
    encoded = os.fsencode(name)
    with open(name, "rb") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            if file.peek().startswith(_native.MAGIC):
                return _native.Model.read(_native.Container.open(encoded, mmap))
            if file.peek().startswith(_native.KENLM_MAGIC):
                return _native.KenlmModel.open(encoded, mmap)
        with _files.open_text(file, name, progress=progress) as contents:
            if (start := contents.peek()).startswith(_native.MAGIC):
                size = _native.Container.size_bound(start)
                data = _files.join_until_past(contents, size)
                return _native.Model.read(_native.Container.from_bytes(data, encoded))
            if start.startswith(_native.KENLM_MAGIC):
                return _native.KenlmModel.from_bytes(contents.read(), encoded)
            parser = _native.ArpaParser(encoded)
            for chunk in _files.chunks(contents):
                parser.feed(chunk)
    return parser.finish()


def _distinct(words: Words) -> set[bytes]:
    if not isinstance(words, str | bytes | os.PathLike):
        return {str.encode(word) for word in words}
    with open(words, "rb") as file, _files.open_text(file, os.fsdecode(words)) as text:
        fields = {x for y in text for x in y.removeprefix(codecs.BOM_UTF8).split()}
    # Strays do no harm, so each field also counts as a row of CSV or JSON.
    return fields | {x for field in fields for x in re.split(b'[,;"]', field)}


def _with_words(
    model: _native.KenlmModel, name: str, words: Words | None
) -> _native.KenlmModel:
    total = model.unspelled_words
    if words is None:
        kind = "scorer" if model.weights else "KenLM file"
        raise _native.FormatError(
            f"{name}: this {kind} was built without its {total:,} words; "
            "pass a list of them as words=FILE"
        )
    model = model.with_words(b"".join(x + b"\0" for x in sorted(_distinct(words))))
    if (missing := model.unspelled_words) == total:
        raise ValueError(
            f"{name}: none of the given words is in the model; check their letter case"
        )
    if missing:
        warnings.warn(
            f"{name}: {missing:,} of the model's {total:,} words are not among those "
            "given, so they count as unknown",
            stacklevel=_STACK_LEVEL,
        )
    return model


def _check_encoding(model: _native.Model, name: str) -> None:
    """The rule by which an ARPA file is refused, which iconv can mend and this not."""
    past_ascii = [word for word in sample_words(model) if not word.isascii()]
    if 2 * sum("\ufffd" in word for word in past_ascii) > len(past_ascii):
        warnings.warn(
            f"{name}: most of the model's words outside ASCII are not UTF-8, so no "
            "text will match them; write it as ARPA, and convert that with iconv",
            stacklevel=_STACK_LEVEL,
        )


def read(
    path: _files.Path, words: Words | None, mmap: bool, progress: bool
) -> _native.Model:
    name = os.fsdecode(path)
    model = _read_any(name, mmap, progress)
    if isinstance(model, _native.KenlmModel):
        if model.needs_words:
            model = _with_words(model, name, words)
        _check_encoding(model, name)
    return model
