"""Checks the types of a decoder's options, and passes them to the core and back.

Their values are checked in the core.
"""

import os
import re
from collections.abc import Mapping
from typing import Any

from tensorflow_addons_like.ctc import _checks, _hotword, _lexicon, _native
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc.lm._language_model import LanguageModel
from tensorflow_addons_like.ctc.spoken import _for_labels, _languages

# Left as None, they follow the labels, the model and the lexicon.
_WEIGHTS = ("lm_weight", "word_bonus")
_REALS = (
    *_WEIGHTS,
    "unknown_penalty",
    "beam_margin",
    "label_selection_margin",
)
_INTEGERS = ("beam_width", "label_selection_size")
_CHOICES = {
    "lm_unit": _native.LmUnit,
    "input_type": _native.InputType,
    "direction": _native.Direction,
}
_LABEL_OPTIONS = frozenset(("labels", "blank", "word_boundary", "joiner"))
NAMES = _LABEL_OPTIONS.union(
    _REALS,
    _INTEGERS,
    _CHOICES,
    (
        "lm",
        "pattern",
        "lexicon",
        "vocabulary",
        "vocabulary_allows",
        "hotwords",
        "hotword_weight",
        "frame_rate",
        "language",
    ),
)

# These decide which readings of numbers go into the hotwords and the vocabulary.
_FOR_READINGS = (
    "labels",
    "language",
    "lexicon",
    "pattern",
    "hotwords",
    "vocabulary",
    "vocabulary_allows",
)
_ALLOWANCES = ("punctuation", "numbers")


def _hotword_weight(value: Any) -> float | None:
    if not isinstance(value, str):
        return _checks.real("hotword_weight", value)
    if value != "auto":
        raise TypeError(f'hotword_weight must be a number or "auto", not {value!r}')
    return None


def _read_hotwords(rows: list[Any]) -> dict[str | Hotword, float | None]:
    return {
        phrase if alikes is None else Hotword(phrase, weight, alikes): weight
        for phrase, weight, alikes in rows
    }


def _label_names(labels: Any) -> list[str]:
    if isinstance(labels, Mapping):
        if set(labels.values()) != set(range(len(labels))):
            raise ValueError(
                "labels is a mapping, so it must give each label its index, from 0 on"
            )
        labels = sorted(labels, key=labels.__getitem__)
    elif isinstance(labels, set | frozenset):
        raise _checks.wrong_type("labels", "in the order of the classes", labels)
    elif isinstance(labels, str) and os.path.exists(labels):
        raise ValueError(
            f"labels is {labels!r}, which names a file or folder; read it with "
            "ctc.io.read_labels, or use Decoder.from_pretrained"
        )
    names = list(labels) if isinstance(labels, str) else labels
    return _checks.strings("labels", names, _native.MAX_CLASSES)


def _choice(name: str, value: Any) -> Any:
    members = _CHOICES[name].__members__
    if _checks.string(name, value) not in members:
        raise ValueError(
            f"{name} must be one of {', '.join(map(repr, members))}, not {value!r}"
        )
    return members[value]


def _make_labels(options: Mapping[str, Any]) -> _native.Labels:
    blank, boundary = options["blank"], options["word_boundary"]
    return _native.Labels(
        _label_names(options["labels"]),
        None if blank is None else _checks.integer("blank", blank),
        None if boundary is None else _checks.string("word_boundary", boundary),
        _checks.string("joiner", options["joiner"]),
    )


def _set_allowances(value: Any, spec: _native.DecoderSpec) -> None:
    name = "vocabulary_allows"
    given = [value] if isinstance(value, str) else _checks.strings(name, value or ())
    if unknown := set(given).difference(_ALLOWANCES):
        raise ValueError(
            f'{name} may hold "punctuation" and "numbers", not {min(unknown)!r}'
        )
    for kind in _ALLOWANCES:
        setattr(spec, f"allows_{kind}", kind in given)


def _compile_pattern(value: Any, labels: _native.Labels) -> _native.Regex | None:
    if value is None:
        return None
    # It uses private parts of `re`, which a later Python may move.
    from tensorflow_addons_like.ctc import _pattern

    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        value = _pattern.source_of(value)
    return _pattern.compile_for(labels, _checks.string("pattern", value))


def _make_lexicon(value: Any, labels: _native.Labels) -> _native.Lexicon | None:
    if isinstance(value, str | os.PathLike):
        from tensorflow_addons_like.ctc import io  # Slow to import, and seldom needed.

        value = io.read_lexicon(value, labels=labels.names)
    if value is not None and not isinstance(value, Mapping):
        raise _checks.wrong_type("lexicon", "a mapping or a path", value)
    return None if value is None else _lexicon.to_core(value)


def _set_default_weights(options: Mapping[str, Any], spec: _native.DecoderSpec) -> None:
    stated = {} if spec.lm is None else spec.lm.weights  # Only a scorer has any.
    for index, name in enumerate(_WEIGHTS):
        if name in options:
            setattr(spec, f"{name}_is_default", options[name] is None)
        # Otherwise a loaded decoder keeps the weights that it was saved with.
        is_affected = not options.keys().isdisjoint((name, "labels", "lm", "lexicon"))
        if is_affected and getattr(spec, f"{name}_is_default"):
            setattr(spec, name, stated.get(name, spec.default_weights()[index]))


def _remove_readings(spec: _native.DecoderSpec) -> None:
    if (rows := spec.given_hotwords) is not None:
        spec.hotwords, spec.given_hotwords = rows, None
    if (words := spec.given_vocabulary) is not None:
        spec.vocabulary, spec.given_vocabulary = words, None


def _add_readings(spec: _native.DecoderSpec) -> None:
    """Puts them into the core's own lists, so that hosts need no Python for them."""
    if spec.language is None:
        return
    rows, words = spec.hotwords, spec.vocabulary
    spoken = _for_labels.of_spec(spec) if rows or words is not None else None
    if spoken and (heard := spoken.hotwords(rows)) != rows:
        spec.hotwords, spec.given_hotwords = heard, rows
    if spoken and words is not None:
        admitted = spoken.vocabulary(words, allows_numbers=spec.allows_numbers)
        if admitted != words:
            spec.vocabulary, spec.given_vocabulary = admitted, words


def apply(options: Mapping[str, Any], spec: _native.DecoderSpec) -> None:
    """Sets the options that are given. Those about labels come together."""
    changes_readings = not options.keys().isdisjoint(_FOR_READINGS)
    if changes_readings:
        _remove_readings(spec)
    if "labels" in options:
        spec.labels = _make_labels(options)
        if spec.pattern is not None:
            options = {"pattern": spec.pattern.source, **options}
    for name, value in options.items():
        if name in _INTEGERS:
            setattr(spec, name, _checks.integer(name, value))
        elif name in _CHOICES:
            setattr(spec, name, _choice(name, value))
        elif name in _REALS and (value is not None or name not in _WEIGHTS):
            setattr(spec, name, _checks.real(name, value))
        elif name == "frame_rate":
            spec.frame_rate = None if value is None else _checks.real(name, value)
        elif name == "language":
            if value is not None:
                _languages.checked(value)
            spec.language = value
        elif name == "vocabulary":
            spec.vocabulary = None if value is None else _checks.strings(name, value)
        elif name == "vocabulary_allows":
            _set_allowances(value, spec)
        elif name == "pattern":
            spec.pattern = _compile_pattern(value, spec.labels)
        elif name == "lexicon":
            spec.lexicon = _make_lexicon(value, spec.labels)
        elif name == "hotwords":
            spec.hotwords = _hotword.hotword_rows(value)
        elif name == "hotword_weight":
            spec.hotword_weight = _hotword_weight(value)
            spec.use_current_auto_rule()
        elif name == "lm":
            if value is not None and not isinstance(value, LanguageModel):
                raise _checks.wrong_type(
                    name, "a LanguageModel, as from LanguageModel.load", value
                )
            spec.lm = None if value is None else value._model
    _set_default_weights(options, spec)
    if changes_readings:
        _add_readings(spec)


def complete_label_options(changes: dict[str, Any], labels: _native.Labels) -> None:
    """Fills in the options about labels, if any of them changes."""
    if "labels" in changes:
        changes.setdefault("blank", None)
        changes.setdefault("word_boundary", "auto")
    elif not _LABEL_OPTIONS.isdisjoint(changes):
        changes["labels"] = labels.names
        changes.setdefault("blank", labels.blank)
        changes.setdefault("word_boundary", labels.boundary)
    if "labels" in changes:
        changes.setdefault("joiner", labels.joiner)


def read(spec: _native.DecoderSpec) -> dict[str, Any]:
    """Returns the keyword options that make this decoder."""
    return {
        "blank": spec.labels.blank,
        "word_boundary": spec.labels.boundary,
        "joiner": spec.labels.joiner,
        "frame_rate": spec.frame_rate,
        "language": spec.language,
        "lm": None if spec.lm is None else LanguageModel._wrap(spec.lm),
        "vocabulary": spec.vocabulary
        if spec.given_vocabulary is None
        else spec.given_vocabulary,
        "vocabulary_allows": tuple(
            x for x in _ALLOWANCES if getattr(spec, f"allows_{x}")
        ),
        "lexicon": None if spec.lexicon is None else _lexicon.Lexicon(spec.lexicon),
        "pattern": None if spec.pattern is None else spec.pattern.source,
        "hotwords": _read_hotwords(spec.given_hotwords or spec.hotwords),
        "hotword_weight": "auto"
        if spec.hotword_weight is None
        else spec.hotword_weight,
        **{name: getattr(spec, name) for name in _REALS + _INTEGERS},
        **{name: getattr(spec, name).name for name in _CHOICES},
    }
