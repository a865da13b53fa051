"""Finds a decoder's options in a file of labels, a model's folder or the hub."""

import contextlib
import glob
import os
import re
import warnings
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from tensorflow_addons_like.ctc import _files, _native, _progress
from tensorflow_addons_like.ctc.io import (
    _configs,
    _frame_rates,
    _labels,
    _lines,
    _model_language,
    _toolkits,
)
from tensorflow_addons_like.ctc.io._labels import Reading as Reading
from tensorflow_addons_like.ctc.lm._language_model import LanguageModel
from tensorflow_addons_like.ctc.spoken import _languages

_Decoder = TypeVar("_Decoder")

# The first that a folder has counts. NeMo puts a hash before its files' names.
_LABEL_FILES = (
    "vocab.json",
    "tokenizer.json",
    "labels.json",
    "tokens.txt",
    "syms.txt",
    "*tokenizer.vocab",
    "*vocab.txt",
    "labels.txt",
    "alphabet.json",
    "units.txt",
    "dict.*.txt",
    "*dict.txt",
    "*.model",
)
# These say where the blank goes, too.
_CONFIG_FILES = ("inference.yml", "model_config.yaml")
_ARCHIVES = "*.nemo"  # They hold the network, so none is fetched from the hub.
_SETTINGS_FILES = (
    "config.json",
    "tokenizer_config.json",
    "added_tokens.json",
    "preprocessor_config.json",
    "processor_config.json",
)
_MODEL_FOLDER = "language_model"
_NOT_A_MODEL = re.compile(r"\..*|.*\.(json|txt|md)", re.I)
_ARPA_NAME = re.compile(r"\.arpa(\.(gz|bz2|xz|zst))?$", re.I)
# pyctcdecode's names for the weights.
_WEIGHTS = {"alpha": "lm_weight", "beta": "word_bonus"}
# Its other settings, with the defaults that the search here stands in for.
_UNUSED = {"unk_score_offset": -10, "score_boundary": True}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIX = re.compile(
    r"\.(json|txt|csv|tsv|vocab|model|onnx|ctc|gz|nemo|ya?ml)$", re.I
)
# For other tokenizers, do_lower_case is about the input alone.
_LOWERING_TOKENIZERS = (None, "Wav2Vec2CTCTokenizer", "Wav2Vec2Tokenizer")


def _fetch(source: str, with_model: bool) -> str:
    """Returns a path: `source` itself, or a folder with what the hub has under it."""
    is_hub_name = _HUB_NAME.fullmatch(source) and not _FILE_SUFFIX.search(source)
    if os.path.lexists(source) or not is_hub_name:
        return source
    failure = f"{source} is no file or folder here"
    hub = _toolkits.import_extra("huggingface_hub", f"{failure}, but may be on the hub")
    wanted = [*_LABEL_FILES, *_CONFIG_FILES, *_SETTINGS_FILES, _model_language.CARD]
    wanted += [f"{_MODEL_FOLDER}/*"] * with_model
    try:
        with _progress.hub_bars():
            return str(hub.snapshot_download(source, allow_patterns=wanted))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise OSError(f"{failure}, and the hub did not give it: {cause}") from error


def _read_settings(folder: str, name: str) -> dict[str, Any]:
    path = os.path.join(folder, name)
    value = _lines.read_json(path) if os.path.exists(path) else {}
    return value if isinstance(value, dict) else {}


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _find_file(folder: str, *patterns: str) -> str | None:
    for pattern in patterns:
        names = sorted(glob.glob(pattern, root_dir=folder))
        if len(names) > 1 and (plain := pattern.lstrip("*")) in names:
            names = [plain]
        if len(names) > 1:
            cause = f"{names[0]} or {names[1]} may hold the labels; name the file"
            raise ValueError(f"{folder}: {cause}")
        if names:
            return os.path.join(folder, names[0])
    return None


def _read_vocabulary(
    path: str, reading: Reading, target_language: Any
) -> tuple[list[str], int]:
    """Returns the labels of a vocab.json, and how many are sure to be classes."""
    whole = _lines.read_json(path)
    if reading.language is None and isinstance(target_language, str):
        has_it = isinstance(whole, dict) and isinstance(
            whole.get(target_language), dict
        )
        reading = reading._replace(language=target_language if has_it else None)
    name = _labels.pick_language(path, whole, reading.language)
    if not isinstance(whole, dict):
        return _labels.from_json(path, whole, reading), 0
    added = _read_settings(os.path.dirname(path), "added_tokens.json")
    if name is None:
        return _labels.from_json(path, added | whole, reading), 0
    # The other files are about whichever language was loaded when they were saved.
    own = whole[name]
    follows = len(own) in added.values() and own.keys().isdisjoint(added)
    part = {name: added | own if follows else own}
    return _labels.from_json(path, part, reading), len(own)


def _with_language(labels: list[str]) -> dict[str, Any]:
    """MMS has labels for a thousand languages whose numbers have no rules."""
    if not isinstance(labels, _labels.OfLanguage):
        return {"labels": labels}
    has_rules = _languages.rules_for(labels.language) is not None
    return {"labels": labels, "language": labels.language if has_rules else None}


def _read_with_settings(
    path: str, reading: Reading, blank: int | None
) -> dict[str, Any]:
    """Reads a folder's file of labels, and what the files beside it say of them."""
    folder = os.path.dirname(path)
    model = _read_settings(folder, "config.json")
    tokenizer = _read_settings(folder, "tokenizer_config.json")
    if os.path.basename(path) == "vocab.json":
        labels, sure = _read_vocabulary(path, reading, tokenizer.get("target_lang"))
    else:
        labels, sure = _labels.read_file(path, reading, blank), 0
    # A tokenizer may add tokens that the model has no classes for.
    if isinstance(size := model.get("vocab_size"), int):
        del labels[max(size - reading.added, sure) :]
    options = _with_language(labels)
    if isinstance(index := model.get("blank_token_id"), int):
        options["blank"] = index
    elif (pad := _content(tokenizer.get("pad_token"))) in labels:
        options["blank"] = labels.index(pad)
    elif isinstance(index := model.get("pad_token_id"), int):
        options["blank"] = index
    if (delimiter := _content(tokenizer.get("word_delimiter_token"))) in labels:
        options["word_boundary"] = delimiter
    if "Phoneme" in str(tokenizer.get("tokenizer_class")):
        joiner = _content(tokenizer.get("phone_delimiter_token", " "))
        options["joiner"] = joiner if isinstance(joiner, str) else ""
    if (
        tokenizer.get("do_lower_case")
        and tokenizer.get("tokenizer_class") in _LOWERING_TOKENIZERS
        and os.path.basename(path) == "vocab.json"
    ):
        kept = (_content(tokenizer.get("pad_token")), delimiter)
        options["labels"] = [x if x in kept else x.lower() for x in labels]
    return options


def _has_blank(options: dict[str, Any]) -> bool:
    labels = options["labels"]
    is_first = isinstance(labels, _labels.BlankFirst)
    return is_first or "blank" in options or _labels.names_a_blank(labels)


def _read_label_options(
    path: str, reading: Reading, blank: int | None
) -> dict[str, Any]:
    """Returns `labels`, and those other options that their files settle."""
    if reading.add_blank not in (None, "first", "last"):
        given = repr(reading.add_blank)
        raise ValueError(f'add_blank must be "first", "last" or None, not {given}')
    options: dict[str, Any] = {}
    model_name = ""
    if os.path.isdir(path):
        if file := _find_file(path, *_LABEL_FILES):
            options = _read_with_settings(file, reading, blank)
        is_told = reading.add_blank or blank is not None
        is_whole = options and (is_told or _has_blank(options))
        if not is_whole and (config := _find_file(path, *_CONFIG_FILES, _ARCHIVES)):
            return _read_label_options(config, reading, blank)
        if not file:
            names = ", ".join([*_LABEL_FILES, *_CONFIG_FILES, _ARCHIVES])
            raise ValueError(f"{path}: there is none of {names}")
        path = file
    elif path.lower().endswith(_configs.SUFFIXES):
        held = _configs.load(path)
        options["labels"], reading, model_name = _configs.labels_in(path, held, reading)
        options["frame_rate"] = _frame_rates.of_nemo(held)
        if not reading.language and (named := _model_language.in_settings(held)):
            options["language"] = named
    elif path.lower().endswith(".onnx"):
        options["labels"], reading = _labels.read_onnx(path, reading, blank)
    else:
        options = _with_language(_labels.read_file(path, reading, blank))
    if isinstance(options["labels"], _labels.BlankFirst):
        options.setdefault("blank", 0)
    if not any(options["labels"]):
        raise ValueError(f"{path}: there are no labels")
    labels = _toolkits.undo_icefall_bytes(options["labels"]) + [" "] * reading.add_space
    if reading.add_blank:
        options["blank"] = 0 if reading.add_blank == "first" else len(labels)
        labels.insert(options["blank"], "")
    # PaddleOCR's way. A model of speech may have "arabic" in its name too.
    is_paddles = reading.add_space or model_name or "dict" in os.path.basename(path)
    if (
        is_paddles
        and reading.add_blank == "first"
        and _toolkits.paddle_reverses(path, model_name, labels)
    ):
        options["direction"] = "rtl"
    return options | {"labels": labels}


def _read_frame_rate(folder: str) -> float | None:
    """A file that cannot be read does not tell, and the labels may not need it."""
    try:
        if not (model := _read_settings(folder, "config.json")):
            config = _find_file(folder, "model_config.yaml", _ARCHIVES)
            return _frame_rates.of_nemo(_configs.load(config)) if config else None
        processor = _read_settings(folder, "processor_config.json")
        extractor = (
            processor.get("feature_extractor")
            or processor.get("audio_processor")
            or _read_settings(folder, "preprocessor_config.json")
        )
    except (OSError, ValueError):
        return None
    return _frame_rates.of_transformers(model, extractor)


def _read_language(folder: str) -> str | None:
    """As with the rate, a file that cannot be read does not tell."""
    for name in ("tokenizer_config.json", "config.json"):
        with contextlib.suppress(OSError, ValueError):
            if named := _model_language.in_settings(_read_settings(folder, name)):
                return named
    return _model_language.in_card(folder)


def _read_model_options(folder: str, mmap: bool) -> dict[str, Any]:
    """Returns the model and the weights in a folder that pyctcdecode saved."""
    names = sorted(x for x in os.listdir(folder) if not _NOT_A_MODEL.fullmatch(x))
    if not names:
        raise ValueError(f"{folder}: there is no language model in it")
    # People keep an ARPA file beside its binary form, which opens sooner.
    names = [name for name in names if not _ARPA_NAME.search(name)] or names
    if len(names) > 1:
        cause = f"{names[0]} or {names[1]} may be the model; pass lm=MODEL"
        raise ValueError(f"{folder}: {cause}")
    settings = _read_settings(folder, "attrs.json")
    options = {ours: settings[x] for x, ours in _WEIGHTS.items() if x in settings}
    if not all(type(weight) in (int, float) for weight in options.values()):
        raise ValueError(f"{folder}: alpha and beta in attrs.json must be numbers")
    for name, default in _UNUSED.items():
        if settings.get(name, default) != default:
            message = (
                f"{folder}: {name} in attrs.json has no counterpart, and is unused"
            )
            warnings.warn(message, stacklevel=4)
    unigrams = os.path.join(folder, "unigrams.txt")
    words = unigrams if os.path.isfile(unigrams) else None
    model = LanguageModel.load(os.path.join(folder, names[0]), words=words, mmap=mmap)
    return options | {"lm": model}


def is_saved_decoder(path: str, reading: Reading) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        is_saved = file.peek().startswith(_native.MAGIC)
    if is_saved and reading.added:
        raise ValueError(f"{path} is a saved decoder, whose labels are complete")
    return is_saved


def build(
    make: Callable[..., _Decoder],
    source: str,
    reading: Reading,
    given: dict[str, Any],
    mmap: bool,
) -> _Decoder:
    """Calls `make` with the files' options, and over them those `given`."""
    path = _fetch(source, with_model="lm" not in given)
    options = _read_label_options(path, reading, given.get("blank"))
    if given.get("blank") is not None:
        options["blank"] = given["blank"]
    if not _has_blank(options):
        raise ValueError(
            f"{source}: no label is named as the blank. Pass blank=INDEX or, if the "
            'file leaves the blank out, add_blank="first" or add_blank="last"'
        )
    if os.path.isdir(path) and "frame_rate" not in options:
        options["frame_rate"] = _read_frame_rate(path)
    if "language" not in options:
        is_named = reading.language is None and os.path.isdir(path)
        options["language"] = _read_language(path) if is_named else reading.language
    if "lm" not in given and os.path.isdir(inner := os.path.join(path, _MODEL_FOLDER)):
        options |= _read_model_options(inner, mmap)
    try:
        return make(**(options | given | {"blank": options.get("blank")}))
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_labels(
    source: _files.Path,
    *,
    add_blank: Literal["first", "last"] | None = None,
    add_space: bool = False,
    language: str | None = None,
) -> list[str]:
    """Returns one string for each class. The arguments are `from_pretrained`'s."""
    path = _fetch(os.fsdecode(source), with_model=False)
    reading = Reading(add_blank, add_space, language)
    return list(_read_label_options(path, reading, None)["labels"])
