"""Finds the one language that a model's files name."""

import os
import re
from typing import Any

from tensorflow_addons_like.ctc.io import _configs, _lines
from tensorflow_addons_like.ctc.spoken import _languages

CARD = "README.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.S)
_KEYS = ("target_lang", "language", "lang")


def in_settings(settings: Any) -> str | None:
    """None unless they name just one, and its numbers have rules."""
    named = map(settings.get, _KEYS) if isinstance(settings, dict) else ()
    value = next(filter(None, named), None)
    names = value if isinstance(value, list) else [value]
    rules = {_languages.rules_for(x) if isinstance(x, str) else None for x in names}
    return str(names[0]) if len(rules) == 1 and None not in rules else None


def in_card(folder: str) -> str | None:
    """A card that cannot be read does not tell."""
    path = os.path.join(folder, CARD)
    try:
        front = os.path.isfile(path) and _FRONT_MATTER.match(_lines.read_text(path))
        return in_settings(_configs.parse(path, front[1])) if front else None
    except (OSError, ValueError):
        return None
