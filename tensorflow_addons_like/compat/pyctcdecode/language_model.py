"""A model with its weights, and the folder in which pyctcdecode stores the two."""

import abc
import itertools
import json
import math
import os
import shutil
import statistics
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat.pyctcdecode import _kenlm, constants

_KENLM_MAGIC = b"mmap lm "
_BINARY_SUFFIXES = (".bin", ".binary")


def load_unigram_set_from_arpa(arpa_path: str | os.PathLike[str]) -> set[str]:
    """The words of an uncompressed ARPA file."""
    with open(arpa_path, encoding="utf-8-sig") as file:
        lines = map(str.strip, file)
        if "\\1-grams:" not in lines:
            raise ValueError(f"{arpa_path} has no \\1-grams: section")
        section = itertools.takewhile(lambda line: not line.startswith("\\"), lines)
        return {line.replace("\t", " ").split(" ")[1] for line in section if line}


class AbstractLanguageModel(abc.ABC):
    """The search calls no Python, so it takes only the two subclasses here."""

    @property
    @abc.abstractmethod
    def order(self) -> int: ...

    @abc.abstractmethod
    def reset_params(self, **params: Any) -> None: ...

    @abc.abstractmethod
    def decoder_options(self) -> dict[str, Any]:
        """The options of `ctc.Decoder` that this model stands for."""

    def save_to_dir(self, filepath: str | os.PathLike[str]) -> None:
        raise NotImplementedError("pyctcdecode's folder holds only one model")

    def score(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            "KenLM's states are not offered. Score a whole sentence with "
            "tensorflow_addons_like.ctc.LanguageModel.load(path).score(text)"
        )

    get_start_state = score_partial_token = score


class LanguageModel(AbstractLanguageModel):
    """An n-gram model and its weights, which may be changed at any time.

    Args:
        kenlm_model: A `kenlm.Model`, whose file is read, or a `ctc.LanguageModel`.
        unigrams: Kept for `save_to_dir`. The search uses all the model's words.
    """

    JSON_ATTRS = ("alpha", "beta", "unk_score_offset", "score_boundary")
    _ATTRS_SERIALIZED_FILENAME = "attrs.json"
    _UNIGRAMS_SERIALIZED_FILENAME = "unigrams.txt"

    def __init__(
        self,
        kenlm_model: Any,
        unigrams: Collection[str] | None = None,
        alpha: float = constants.DEFAULT_ALPHA,
        beta: float = constants.DEFAULT_BETA,
        unk_score_offset: float = constants.DEFAULT_UNK_LOGP_OFFSET,
        score_boundary: bool = constants.DEFAULT_SCORE_LM_BOUNDARY,
    ) -> None:
        self._path: Path | None = None
        if isinstance(kenlm_model, ctc.LanguageModel):
            self._model = kenlm_model
        elif hasattr(kenlm_model, "path"):
            if not isinstance(kenlm_model, _kenlm.Model):
                kenlm_model = _kenlm.Model(kenlm_model.path, words=unigrams)
            self._model = kenlm_model.model
            self._path = Path(os.fsdecode(kenlm_model.path))
        else:
            raise TypeError(
                "kenlm_model must be a kenlm.Model or a ctc.LanguageModel, "
                f"not {type(kenlm_model).__name__}"
            )
        self._unigrams = set(unigrams or ())
        words = self._model.counts[0] - 3  # <s>, </s> and <unk>.
        if 0 < len(self._unigrams) < 0.9 * words:
            warnings.warn(
                f"unigrams has {len(self._unigrams):,} words, but all the model's "
                f"{words:,} are used. To allow only some, use ctc.Decoder(vocabulary=)",
                stacklevel=2,
            )
        self.alpha = alpha
        self.beta = beta
        self.unk_score_offset = unk_score_offset
        self.score_boundary = score_boundary

    @property
    def order(self) -> int:
        return self._model.order

    @property
    def serializable_attrs(self) -> dict[str, Any]:
        """What attrs.json holds."""
        *weights, boundary = self.JSON_ATTRS
        numbers = {name: float(getattr(self, name)) for name in weights}
        return numbers | {boundary: bool(self.score_boundary)}

    def reset_params(self, **params: Any) -> None:
        """Sets those of `JSON_ATTRS` that are given and not None."""
        if unknown := params.keys() - set(self.JSON_ATTRS):
            raise TypeError(f"a language model has no parameter {min(unknown)!r}")
        given = {name: value for name, value in params.items() if value is not None}
        for name, value in given.items():
            is_flag = name == "score_boundary"
            if isinstance(value, str) or isinstance(value, bool) != is_flag:
                kind = "True or False" if is_flag else "a number"
                raise ValueError(f"{name} must be {kind}, not {value!r}")
        vars(self).update(given)

    def decoder_options(self) -> dict[str, Any]:
        if not self.score_boundary:
            warnings.warn(
                "lm_score_boundary=False is ignored: <s> and </s> are always scored",
                stacklevel=2,
            )
        # An unknown word pays for its spelling here, which does the default's work.
        harsher = constants.DEFAULT_UNK_LOGP_OFFSET - self.unk_score_offset
        if harsher < 0:
            warnings.warn(
                f"unk_score_offset={self.unk_score_offset} acts as -10: an unknown "
                "word always pays for its spelling",
                stacklevel=2,
            )
        return {
            "lm": self._model,
            "lm_weight": self.alpha,
            "word_bonus": self.beta,
            "unknown_penalty": max(harsher, 0) * math.log(10),
        }

    def _save_model(self, folder: Path) -> set[str]:
        """Writes a file that KenLM reads, and returns its words if it is text."""
        path = self._path or Path("model")
        if self._path and path.is_file():
            with open(path, "rb") as file:
                if file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC:
                    suffix = "" if path.suffix in _BINARY_SUFFIXES else ".bin"
                    shutil.copyfile(path, folder / (path.name + suffix))
                    return set()
        arpa = (
            folder / f"{path.name.partition('.arpa')[0].lstrip('._') or 'model'}.arpa"
        )
        self._model.save_arpa(arpa)
        return load_unigram_set_from_arpa(arpa)

    def save_to_dir(
        self, filepath: str | os.PathLike[str], unigram_encoding: str | None = None
    ) -> None:
        """Writes the model, its weights and its words into an existing folder."""
        folder = Path(filepath)
        own_words = self._save_model(folder)
        (folder / self._UNIGRAMS_SERIALIZED_FILENAME).write_text(
            "".join(f"{word}\n" for word in sorted(self._unigrams or own_words)),
            unigram_encoding or "utf-8",
        )
        attrs = json.dumps(self.serializable_attrs)
        (folder / self._ATTRS_SERIALIZED_FILENAME).write_text(attrs)

    @classmethod
    def parse_directory_contents(
        cls, filepath: str | os.PathLike[str]
    ) -> dict[str, str]:
        """The paths of the folder's "json_attrs", "unigrams" and "kenlm" files."""
        names = {x for x in os.listdir(filepath) if not x.startswith((".", "__"))}
        found = {
            "json_attrs": cls._ATTRS_SERIALIZED_FILENAME,
            "unigrams": cls._UNIGRAMS_SERIALIZED_FILENAME,
        }
        if missing := set(found.values()) - names:
            raise ValueError(f"{filepath} has no {min(missing)}")
        models = sorted(x for x in names if x.endswith(_BINARY_SUFFIXES))
        models = models or sorted(x for x in names if ".arpa" in x)
        if len(models) != 1:
            raise ValueError(
                f"{filepath} must have one .arpa or .bin file, "
                f"but has {' and '.join(models) or 'none'}"
            )
        found["kenlm"] = models[0]
        return {key: os.path.join(filepath, name) for key, name in found.items()}

    @classmethod
    def load_from_dir(
        cls, filepath: str | os.PathLike[str], unigram_encoding: str | None = None
    ) -> Self:
        paths = cls.parse_directory_contents(filepath)
        try:
            attrs = json.loads(ctc.io.read_text(paths["json_attrs"]))
            if not isinstance(attrs, dict) or attrs.keys() != set(cls.JSON_ATTRS):
                raise ValueError(f"it must hold just {', '.join(cls.JSON_ATTRS)}")
            if unset := [name for name, value in attrs.items() if value is None]:
                raise ValueError(f"{unset[0]} is null")
        except ValueError as error:
            raise ValueError(f"{paths['json_attrs']}: {error}") from None
        if unigram_encoding is None:
            unigrams = "\n".join(ctc.io.read_sentences(paths["unigrams"]))
        else:
            unigrams = Path(paths["unigrams"]).read_text(unigram_encoding)
        words = unigrams.split()
        self = cls(_kenlm.Model(paths["kenlm"], words=words or None), words)
        self.reset_params(**attrs)
        return self


class MultiLanguageModel(AbstractLanguageModel):
    """An equal mixture of models, under the means of their weights."""

    def __init__(self, language_models: list[LanguageModel]) -> None:
        if len(language_models) < 2:
            raise ValueError("a MultiLanguageModel needs at least 2 models")
        self._parts = list(language_models)
        self._model = ctc.LanguageModel.mix([x._model for x in self._parts])

    @property
    def order(self) -> int:
        return max(part.order for part in self._parts)

    def reset_params(self, **params: Any) -> None:
        for part in self._parts:
            part.reset_params(**params)

    def decoder_options(self) -> dict[str, Any]:
        each = [part.decoder_options() for part in self._parts]
        means = {
            name: statistics.fmean(options[name] for options in each)
            for name in each[0].keys() - {"lm"}
        }
        return means | {"lm": self._model}
